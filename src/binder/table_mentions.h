#pragma once

#include "base/function_ref.h"
#include "parser/ast.h"

namespace tufa::core {

// Whether a FROM anywhere in the query has this name, where no WITH of the query's own defines it.
bool mentions_table(const ast::Query& query, const Name& name);
// Visits each name in a FROM that no WITH of the query's own defines.
void for_each_table_mention(const ast::Query& query, FunctionRef<void(const ast::Source&)> visit);

}  // namespace tufa::core
