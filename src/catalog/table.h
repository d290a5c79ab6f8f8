#pragma once

#include <array>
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
  bool is_unsigned = false;   // It is or holds an unsigned integer, for which a wider signed one stands in a plan.
  bool is_invisible = false;  // MySQL leaves it out of *.
  // For writes.
  bool is_generated = false;  // The engine computes it from other columns.
  bool rounds_time = false;   // It keeps fewer than 6 digits of a second, as TIMESTAMP(3) does.
  // For later DDL.
  bool is_inherited = false;   // Its table has it only because a parent does.
  uint32_t id = 0;             // See Table::column_id.
  uint32_t declared_type = 0;  // The id of its domain or enum, or of its items'.
};

// A table declared without a schema is in the one that PostgreSQL, DuckDB and Pinot each start in.
inline constexpr std::array<std::string_view, 3> default_schemas{"public", "main", "default"};
inline bool is_default_schema(const Name& schema) {
  return std::ranges::any_of(default_schemas, [&](std::string_view each) { return schema.is(each); });
}

// What the engine's scan of a table does by itself.
struct ScanCapabilities {
  List<std::string_view> filters;  // Operators and functions, as the JSON plan names them.
  bool selects_columns = true;
  bool limits = false;
  bool selects_fields = false;  // Of a STRUCT.
};

// A table keeps its id under any name, and no other table of its catalog ever gets it.
using TableId = uint32_t;

struct Table;
struct TableDeclaration;

// A name in a view's FROM, and what it meant when the view was made.
struct ViewSource {
  List<Name> path;
  const Table* original;
  List<TableColumn> view_columns = {};  // Those that it had, where it is a view that has been replaced since.
};

// Each row that has no NULL in these columns agrees on them with a row of the parent.
struct ForeignKey {
  List<uint32_t> columns;  // Their ids, as for the parent's.
  TableId parent = 0;
  List<uint32_t> parent_columns;
  uint32_t parent_version = 0;  // It ends when the parent's Table::key_version moves on.
};

// A cube or a materialized view has all its rows whose `column` is before `time`. Others must come from the facts.
struct Completeness {
  Name column;
  std::string_view time;
};

struct Table {
  List<Name> path;  // Any schema, then the table's own name.
  List<TableColumn> columns;
  List<NamePosition> column_index;
  List<List<uint32_t>> keys;  // No two rows agree on all of these columns, unless one of them is NULL.
  std::optional<double> rows;
  List<uint32_t> partitioned_by;
  List<uint32_t> sorted_by;  // A scan yields its worker's rows in ascending order of these columns, with NULL last.
  List<ForeignKey> foreign_keys;
  uint32_t key_version = 0;
  bool replicated = false;
  std::optional<bool> use_approximate_function;
  ScanCapabilities scan;

  // A view has the text of its query, and columns only if it renames them.
  std::string_view view;
  List<ViewSource> view_sources;
  bool is_materialized = false;
  bool is_of_cube = false;
  List<const Table*>
      made_from;  // For a materialized view: the tables and views under it, as they were when it was made.
  const Table* stored = nullptr;  // What JSON has said of the table in which a materialized view is stored.
  const Completeness* complete_until = nullptr;

  TableId id = 0;
  Name implied_schema;                            // By USE or search_path, where its DDL wrote none.
  const TableDeclaration* declaration = nullptr;  // What later DDL needs, where DDL made it.
  std::string_view why_unusable;                  // Set where DDL that concerns it could not be read.
  bool nulls_follow_config = false;               // Pinot's table config says whether its columns hold NULL.

  // Empty for the default one.
  Name schema() const {
    const Name& written = path.size() > 1 ? path[path.size() - 2] : implied_schema;
    return is_default_schema(written) ? Name() : written;
  }
  const ViewSource* find_source(List<Name> named) const {
    const auto found = std::ranges::find_if(
        view_sources, [&](const ViewSource& each) { return std::ranges::equal(each.path, named); });
    return found == view_sources.end() ? nullptr : &*found;
  }
  // It stays the same when the column is renamed or moved.
  uint32_t column_id(uint32_t ordinal) const { return declaration != nullptr ? columns[ordinal].id : ordinal + 1; }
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
