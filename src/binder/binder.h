#pragma once

#include "catalog/catalog.h"
#include "parser/parser.h"
#include "plan/query.h"

namespace tufa::core {

// Resolves names and types, and sets the query's plan, result and order. Subqueries become Apply nodes.
void bind(const Parsed& parsed, const Catalog& catalog, Query& query);

}  // namespace tufa::core
