#pragma once

#include "catalog/catalog.h"
#include "catalog/ddl_cursor.h"

namespace tufa::core {

// Reads a column's type, as the standard, PostgreSQL, MySQL or DuckDB writes it. A type that tufa has no
// counterpart for is opaque.
void read_column_type(DdlCursor& in, const Catalog& catalog, TableColumn& column);

// What follows AS in CREATE TYPE or CREATE DOMAIN.
TableColumn read_type_definition(DdlCursor& in, const Catalog& catalog, const Name& name);

// The name after COLLATE.
std::string_view read_collation(DdlCursor& in);

}  // namespace tufa::core
