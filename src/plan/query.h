#pragma once

#include "plan/node.h"
#include "plan/options.h"
#include "plan/stages.h"
#include "plan/write_target.h"
#include "types/engine_features.h"

namespace tufa::core {

class Catalog;
class ClauseObserver;
class Query;
class Requester;
struct References;

struct Column {
  std::string_view name;
  Type type;
  std::string_view qualifier;
  // The stored column that its values come from, if any. For estimates only.
  const Table* table = nullptr;
  const TableColumn* source = nullptr;
  const Expr* reference = nullptr;
  ColumnId labelled_as = 0;  // The column whose label it has in the output: usually itself.
};

struct ResultColumn {
  std::string_view name;
  ColumnId id;
  Type type;
  bool nullable = true;
};

// Why a call was made approximate.
struct Approximation {
  Call original;
  SettingLevel level;
};

// The catalog's cubes and materialized views, as one query may use them. src/views implements it.
class StoredViews {
 public:
  struct Rows {
    const Node* plan;
    Columns columns;
  };
  struct Allowed {
    bool cubes;
    bool views;
    bool foreign_keys;
  };

  // For a materialized view that the query names. Nothing if it must be computed as any other view is.
  virtual std::optional<Rows> read(const Table& view) = 0;
  // Replaces what they can answer, and gives the query its view_notes. True if the plan has changed.
  virtual bool answer(const Allowed& allowed) = 0;

  Vec<const Table*> tables_read;

 protected:
  ~StoredViews() = default;
};

// One query on its way through the planner: its columns, its literals, and its plan so far.
class Query {
 public:
  explicit Query(const Options& settings) : options(settings) {}

  // Another query with the same columns, literals and settings, and no plan yet.
  Query* without_plan() const;

  ColumnId add_column(const Column& column);
  // A new id for the same values.
  ColumnId copy_column(ColumnId original) { return add_column(columns_[original]); }
  // The same, and plans show it under the original's label. So the two must never be in one operator's output.
  ColumnId copy_column_with_label(ColumnId original);
  const Column& column(ColumnId id) const { return columns_[id]; }
  void rename_column(ColumnId id, std::string_view name, std::string_view qualifier = {}) {
    columns_[id].name = name;
    columns_[id].qualifier = qualifier;
  }
  size_t column_count() const { return columns_.size(); }
  const Expr* reference(ColumnId id) const { return columns_[id].reference; }

  const Expr* integer(int64_t value, Type type = TypeId::BigInt);
  const Expr* text(std::string_view value) {
    return make_leaf(Op::Literal, TypeId::Varchar, literals.constant(Value::of_text(value)));
  }
  // A call of a built-in aggregate or window function, with a new column for its result.
  Call call(std::string_view function, Type type, std::initializer_list<const Expr*> args = {});

  Shared* share(const Node* plan, Columns columns, std::string_view name);
  // Reads all the columns under their own ids, which only one reader may do.
  static const Node* read_shared(Shared* shared);
  // Reads `sources` under new ids.
  const SharedScan* read_shared(Shared* shared, Columns sources);
  // The shared plans in use, each after the ones that it reads itself. It also counts their readers.
  List<Shared*> shared_plans() { return root->contains(Kind::SharedScan) ? find_shared_plans() : List<Shared*>(); }

  List<const Stage*> stages() const { return staged != nullptr ? staged->stages : List<const Stage*>(); }

  bool workers_support(const Function& aggregate) const;
  void warn(std::string_view message);

  Options options;
  const Catalog* catalog = nullptr;  // For the binder, and for the rules of users.
  Requester* requester = nullptr;    // Null where there is neither a context nor a policy.
  Literals literals;
  const Node* root = nullptr;
  List<ResultColumn> result;
  List<SortKey> order;
  const WriteTarget* write = nullptr;  // Null for a plain query.
  Vec<Type> parameter_types;
  List<Name> parameter_names;  // Empty unless they are named.
  Vec<std::string_view> warnings;
  ClauseObserver* clause_observer = nullptr;  // For the binder.
  std::optional<List<std::string_view>> worker_aggregates;
  Vec<const Table*> tables;             // One for each mention.
  Vec<const Table*> views;              // Likewise.
  StoredViews* stored_views = nullptr;  // Null if the catalog has none that it may use.
  Vec<std::string_view> view_notes;     // Which of those answers, or why none does.
  bool has_shared = false;
  bool has_barriers = false;
  bool has_connectors = false;
  uint32_t working_tables = 0;  // How many there are. They are numbered from 1.
  EngineFeatures engine;
  StagedPlan* staged = nullptr;      // Once the last phase has run.
  References* references = nullptr;  // If set, the binder notes there what the text names.

 private:
  List<Shared*> find_shared_plans();

  Vec<Column> columns_;
  uint32_t last_mark_ = 0;
  // What find_shared_plans gave last, and the roots for which that holds: theirs, and then the query's.
  List<Shared*> known_shared_;
  Nodes known_roots_;
};

Columns result_ids(const Query& query);
// The root's columns that the result yields or is sorted by.
ColumnSet result_columns(const Query& query);

// The root, under a Sort if it is not in the result's order already. A Project keeps the order of its input.
const Node* sort_result(const Query& query);
// `root` with the result's columns and no others.
const Node* select_result(const Query& query, const Node* root);

}  // namespace tufa::core
