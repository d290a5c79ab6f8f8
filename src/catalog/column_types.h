#pragma once

#include "catalog/catalog.h"
#include "catalog/ddl_cursor.h"

namespace tufa::core {

// Reads a column's type, as the standard, PostgreSQL, MySQL or DuckDB writes it. A type that tufa has no
// counterpart for leaves the column in the table, and is refused only if a query reads it.
void read_column_type(DdlCursor& in, const Catalog& catalog, TableColumn& column);

}  // namespace tufa::core
