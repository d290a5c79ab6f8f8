#pragma once

#include "check/outline.h"
#include "planner/engine.h"

// The statements of a script that are no queries. Each function fails with a span in the statement's text.
namespace tufa::core {

// Plans a query, an INSERT or a CREATE TABLE AS; of a CREATE VIEW, its query.
std::shared_ptr<const CompiledPlan> compile_statement(std::string_view statement, const Outline& outline,
                                                      const Catalog& catalog, const Snapshot& snapshot,
                                                      const CompileMode& mode);

// If it fails, a part of the change may have been made. `hidden` are tables that have just been taken out of the
// catalog to make room for a temporary one, whose query still reads them.
void apply_definition(Catalog& catalog, std::string_view statement, const Outline& outline, const Snapshot& snapshot,
                      List<const Table*> hidden = {});

// Passing over a statement that lacks its semicolon would lose the next one.
void check_passed_over(std::string_view statement, const Outline& outline, const Snapshot& snapshot);

}  // namespace tufa::core
