#pragma once

#include "catalog/catalog.h"
#include "parser/parser.h"
#include "plan/query.h"

namespace tufa::core {

// Resolves names and types, and sets the query's plan, result and order. Subqueries become Apply nodes.
void bind(const Parsed& parsed, const Catalog& catalog, Query& query);

// The table or view of the catalog that a CREATE of this name would meet, or null.
const Table* find_namesake(List<Name> path, const Catalog& catalog, Span span);

}  // namespace tufa::core
