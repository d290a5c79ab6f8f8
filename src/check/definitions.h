#pragma once

#include "check/outline.h"
#include "parser/request.h"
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

// Plans a view as a query that reads it would. `statement` is the one that made it.
void check_stored_view(const Catalog& catalog, const Table& view, std::string_view statement, const Outline& outline,
                       const Snapshot& snapshot);

// A DROP with fewer names. The others keep their offsets.
std::string without_dropped_names(std::string statement, const Outline& outline,
                                  FunctionRef<bool(const ObjectName&)> is_left_out);

// Its SETs, in the current workspace.
List<QueryOption> options_of(std::string_view statement, const Outline& outline);

// Checks its SETs and its tokens, and that it does not run into the next statement.
void check_non_query(std::string_view statement, const Outline& outline, const Snapshot& snapshot);

}  // namespace tufa::core
