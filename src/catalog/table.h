#pragma once

#include <optional>

#include "base/name.h"
#include "catalog/statistics.h"
#include "types/type.h"

// What planning knows of tables. All of it lives in the catalog's arena.
namespace tufa::core {

struct TableColumn {
  Name name;
  Type type;
  bool not_null = false;
  ColumnStatistics statistics;
  // What PostgreSQL makes of it, and DuckDB does not.
  bool is_padded = false;  // CHAR(n), whose trailing spaces do not count.
  bool is_unsized_numeric = false;
  bool is_unsigned = false;  // It is or holds an unsigned integer, for which a wider signed one stands in a plan.
};

// A table declared without a schema is in the one that PostgreSQL, DuckDB and Pinot each start in.
inline bool is_default_schema(const Name& schema) {
  return schema.is("public") || schema.is("main") || schema.is("default");
}

// What the engine's scan of a table does by itself.
struct ScanCapabilities {
  List<std::string_view> filters;  // Operators and functions, as the JSON plan names them.
  bool selects_columns = true;
  bool limits = false;
  bool selects_fields = false;  // Of a STRUCT.
};

struct Table {
  List<Name> path;  // Any schema, then the table's own name.
  List<TableColumn> columns;
  List<NamePosition> column_index;
  List<List<uint32_t>> keys;  // No two rows agree on all of these columns, unless one of them is NULL.
  std::optional<double> rows;
  List<uint32_t> partitioned_by;
  bool replicated = false;
  std::optional<bool> use_approximate_function;
  ScanCapabilities scan;
  bool has_children = false;  // By INHERITS. Queries then read their rows too, which its keys do not cover.

  // A view has the text of its query, and columns only if it renames them.
  std::string_view view;

  std::string_view name() const { return path.back().text; }
  std::string full_name() const {
    return join(path, ".", [](const Name& part) { return part.text; });
  }
  std::optional<uint32_t> find_column(const Name& column) const {
    for (const NamePosition& entry : candidates(column_index, column)) {
      if (columns[entry.position].name == column) return entry.position;
    }
    return std::nullopt;
  }
};

}  // namespace tufa::core
