#pragma once

#include "catalog/catalog.h"
#include "catalog/ddl/cursor.h"

namespace tufa::core {

// Where the name of a type is looked up.
struct TypeScope {
  const Catalog& catalog;
  List<Name> search_path = {};
};

// Whether a type that tufa or the catalog knows starts here.
bool at_known_type(const DdlCursor& in, const TypeScope& scope, size_t ahead = 0);

// Reads a column's type, as the standard, PostgreSQL, MySQL or DuckDB writes it. A type that tufa has no
// counterpart for is opaque.
void read_column_type(DdlCursor& in, const TypeScope& scope, TableColumn& column);

// What follows AS in CREATE TYPE or CREATE DOMAIN.
TableColumn read_type_definition(DdlCursor& in, const TypeScope& scope, const Name& name);

// Reads COLLATE or one of MySQL's CHARACTER SET clauses, if one is here, and sets the collation that it gives.
bool take_collation(DdlCursor& in, std::string_view& collation);

// That of a character set or a table that states none. None of MySQL's defaults compares bytes.
inline constexpr std::string_view mysql_default_collation = "mysql_default";

}  // namespace tufa::core
