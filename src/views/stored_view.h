#pragma once

#include "catalog/catalog.h"
#include "rules/joins/foreign_keys.h"
#include "views/select_project_join.h"

// A cube or a materialized view, bound once for its catalog and never changed. Its expressions have the columns and
// literals of a Query of its own, so they enter a user's query only through an Importer.
namespace tufa::core {

struct StoredSource {
  const Scan* scan;
  std::optional<Exprs> on;  // For the right side of a left join.
  // Its join neither adds a row nor drops one with a whole key, so a query need not have its table. It is a left join
  // on a unique key, or else `foreign_key` says which columns of the source `child` refer to it.
  bool is_optional = false;
  size_t child = 0;
  List<KeyColumns> foreign_key = {};
};

// The two aggregates of a column that holds sketches.
struct StoredSketches {
  const Function* reader;  // It merges them, and gives the estimate.
  const Function* writer;  // It makes one of values. Null if it is not needed.
  Type item;
  std::string_view accuracy;  // The reader's error bound, as text for explain.
};

struct StoredColumn {
  const Expr* value;                // Over the keys and the calls' results, or without those over the sources' columns.
  const Expr* dimension = nullptr;  // The same over the sources' columns, if all the facts of a row agree on it.
  const Call* call = nullptr;       // If it holds a call's result, or sketches of the call's first argument.
  const StoredSketches* sketches = nullptr;
};

struct StoredTable {
  const Table* table;
  List<StoredColumn> columns;  // In the table's order.
  List<Computed> keys = {};
  List<Call> calls = {};
  uint32_t time_column = 0;  // Where the view has a `complete_until`.
};

struct StoredView {
  std::string_view name;
  bool is_cube = false;
  Query* definition = nullptr;
  List<const Table*> reads;  // All the tables and views in its definition, and any that it is itself.
  List<StoredTable> tables;  // A materialized view has one.
  double rows = 0;
  std::optional<Value> complete_until;

  // If this is empty, it has the form below.
  std::string_view why_unmatchable;
  List<StoredSource> sources;
  Exprs conjuncts;
  bool is_grouped = false;
  Exprs having;
};

// Gives the view its sources and conjuncts. False if one of the sources is no table.
bool set_facts(StoredView& view, const SelectProjectJoin& facts);
// Whether a function in it, such as NOW(), has another value in each query.
bool reads_clock(const Node& plan);
// Estimates the rows of the view's definition. This optimizes that query, so it must come last.
double estimate_stored_rows(StoredView& view);
// Sets `complete_until`, or fails if the column is not a dimension of each table. `find_column` gives its ordinal.
void set_completeness(StoredView& view, const Completeness& completeness,
                      FunctionRef<std::optional<uint32_t>(size_t table)> find_column);

// In the current workspace. `options` say what its text means.
const StoredView* bind_materialized_view(const Table& declared, const Catalog& catalog, const Options& options);

}  // namespace tufa::core
