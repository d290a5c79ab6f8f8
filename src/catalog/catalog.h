#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "catalog/cube.h"
#include "catalog/table_provider.h"
#include "types/engine_features.h"
#include "types/function.h"

namespace tufa::core {

// Tables are immutable and copies share them, so a loader works on a copy and a failure loses nothing.
class Catalog {
 public:
  // A name without its schema finds the one table of that name. Null where there is none.
  const Table* find(List<Name> path, Span span) const;
  // As `find`, but fails with the nearest name.
  const Table& get(List<Name> path, Span span) const;
  const Table* find_exactly(List<Name> path) const;
  const std::vector<const Table*>& tables() const { return tables_; }
  // The engine's own overloads of that name, or else the built-in functions.
  List<const Function*> functions_named(std::string_view name) const;
  // For the names of stages' inputs, which must not hide a table.
  std::string_view unused_prefix() const { return unused_prefix_; }

  // The arena for what the next file adds.
  Arena& begin_file();
  // Adds a table, or replaces the one with its path.
  void put(const Table& table);
  void remove(const Table& table);
  void add_function(const Function* function);

  std::shared_ptr<TableProvider> provider;
  std::vector<StoredCube> cubes;
  // By CREATE TYPE and CREATE DOMAIN, each as a column of that type.
  std::unordered_map<Name, TableColumn, NameHash> declared_types;
  // The canonical names of the aggregates that workers can run. Absent where they can run all.
  std::optional<List<std::string_view>> worker_aggregates;
  EngineFeatures engine;
  // Statements of the DDL files that do not concern a planner.
  size_t skipped_statements = 0;

 private:
  std::vector<std::shared_ptr<Arena>> arenas_;
  std::vector<const Table*> tables_;
  std::vector<const Function*> functions_;
  std::string unused_prefix_ = "stage_";
  std::unordered_multimap<Name, size_t, NameHash> by_name_;
};

// Builds `column_index`, and refuses two columns of one name.
void index_columns(Table& table, Span span);
uint32_t get_column(const Table& table, const Name& name, Span span);

// A type as DDL writes it.
Type parse_type(std::string_view text);

// Each adds a file's text to the catalog, or fails with a span in that text.
void load_ddl(Catalog& catalog, std::string_view dump);
void load_json(Catalog& catalog, std::string_view text);

}  // namespace tufa::core
