#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "catalog/cube.h"
#include "catalog/derived.h"
#include "catalog/table_index.h"
#include "catalog/table_provider.h"
#include "types/engine_features.h"
#include "types/function.h"

namespace tufa::core {

class Connector;
class TableFunction;

// By CREATE TYPE or CREATE DOMAIN.
struct DeclaredType {
  Name schema;  // Empty for the default one.
  uint32_t id = 0;
  TableColumn like;  // A column of that type, with the type's name.
};

// A statement of a DDL file that was not applied.
struct SkippedDdl {
  std::string_view file;
  size_t line = 0;
  std::string_view start;
  std::string_view reason;
  std::string_view table;  // The one that is unusable for it, if any.
};

// Tables are immutable and copies share them, so a loader works on a copy and a failure loses nothing.
class Catalog {
 public:
  // A name without its schema finds the one table of that name. Null where there is none; fails if it is unusable.
  const Table* find(List<Name> path, Span span) const;
  // As `find`, but fails with the nearest name.
  const Table& get(List<Name> path, Span span) const;
  // As `find`, but a bare name is sought only in these schemas, and then in the default one.
  const Table* find_along(List<Name> search_path, const Name& name, Span span) const;
  // As `find`, for a name in the text of a view.
  const Table* follow(const ViewSource& source, bool is_postgres, Span span) const;
  // For loaders: these also give an unusable table.
  const Table* find_declared(List<Name> path, Span span) const;
  const Table* find_exactly(List<Name> path) const;
  const Table* find_by_id(TableId id) const { return tables_[id].table; }
  std::vector<const Table*> tables_named(const Name& name, size_t most = SIZE_MAX) const;
  // Those whose path ends in both. For an empty schema, those whose path is the name alone.
  std::vector<const Table*> tables_at(const Name& schema, const Name& name) const;
  // `schema` is as Table::schema gives it.
  const Table* find_in_schema(const Name& schema, const Name& name) const;
  std::vector<const Table*> tables() const;
  // A name without its schema is looked for along `search_path`, in the default schema, and then in any.
  const DeclaredType* find_type(List<Name> path, List<Name> search_path, Span span) const;
  // The engine's own overloads of that name, or else the built-in functions.
  List<const Function*> functions_named(std::string_view name) const;
  // For the names of stages' inputs, which must not hide a table.
  std::string_view unused_prefix() const { return unused_prefix_; }

  // The sorted hashes of the names under which the two have different tables. Nothing if they differ in more.
  std::optional<std::vector<uint32_t>> names_changed_since(const Catalog& old) const;

  // The arena for what the next file adds.
  Arena& begin_file();
  // Adds a table, or replaces the one with its path. Returns it with its id.
  const Table& put(const Table& table);
  // Replaces a table by one that differs only in what JSON can say of it, which is copied. Unlike `put`, this frees
  // the earlier figures along with the last catalog that has them.
  void put_facts(const Table& table);
  TableId reserve_id();
  // Puts it in the place of its id. Its name may have changed.
  void update(const Table& table);
  void remove(TableId id);
  void add_function(const Function* function);

  std::shared_ptr<TableProvider> provider;
  std::vector<std::shared_ptr<const Connector>> connectors;
  std::vector<std::shared_ptr<const TableFunction>> table_functions;
  std::vector<std::shared_ptr<const Declaration::Typer>> typers;  // Those that its functions point to.
  std::vector<StoredCube> cubes;
  size_t materialized_views = 0;  // How many of its tables are.
  DerivedOnce derived;
  std::unordered_multimap<Name, DeclaredType, NameHash> declared_types;
  uint32_t last_type_id = 0;
  // The canonical names of the aggregates that workers can run. Absent where they can run all.
  std::optional<List<std::string_view>> worker_aggregates;
  EngineFeatures engine;
  // A list for each DDL file that has any.
  std::vector<List<SkippedDdl>> skipped;
  // Its DDL has run code or read files that tufa did not follow. What looks like a mistake may then be none.
  bool has_unseen_changes = false;

 private:
  void store(const Table& table, TableId id);

  struct Place {
    const Table* table = nullptr;  // Null where one was dropped.
    // After put_facts, these hold the table and its columns.
    std::shared_ptr<Arena> facts = {};
    std::shared_ptr<Arena> columns = {};
  };

  ChunkedVector<std::shared_ptr<Arena>> arenas_;
  ChunkedVector<Place> tables_;  // By id.
  bool has_own_facts_ = false;   // Whether any place has an arena.
  std::vector<const Function*> functions_;
  std::string unused_prefix_ = "stage_";
  TableIndex by_name_;
};

// Whether two versions of a table have the same columns, under the same names.
bool has_same_columns(const Table& a, const Table& b);

// A copy in the current workspace.
const Completeness* keep(const Completeness* completeness);

// Builds `column_index`, and refuses two columns of one name.
void index_columns(Table& table, Span span);
uint32_t get_column(const Table& table, const Name& name, Span span);

// As a value of its column, which has that type. Fails if it is none.
Value time_of(const Completeness& completeness, Type type);

// A type as DDL writes it.
Type parse_type(std::string_view text);

// A column of that type. One that tufa does not know, or cannot read, is opaque.
TableColumn column_of_type(std::string_view name, std::string_view type);

// A table's name as a message shows it.
std::string dotted(List<Name> path);

// The columns that the text of a view would have, made in the current workspace.
using DescribeView = FunctionRef<List<TableColumn>(const Catalog&, const Table& view)>;

// It adds a file's text to the catalog, or fails with a span in that text.
void load_json(Catalog& catalog, std::string_view text, std::string_view file, DescribeView describe);

}  // namespace tufa::core
