#pragma once

#include "parser/ast.h"

namespace tufa::core {

// Whether a FROM anywhere in the query has this name, where no WITH of the query's own defines it.
bool mentions_table(const ast::Query& query, const Name& name);

}  // namespace tufa::core
