#pragma once

#include <variant>

#include "plan/query.h"

// The plan as it leaves the planner. Ordinals, schemas, names and memory are worked out here once, and every output
// is made from this: the JSON, the structs, the typed view, the SQL, the text and the pictures. It is never changed,
// so threads share it, and it holds literals as slots, so the plan cache does too.
//
// Expressions are the planner's own, and name columns by id. Node::ordinal_of says where each is.
namespace tufa::core::lowered {

using Ordinals = List<uint32_t>;

struct Column {
  ColumnId id;
  bool nullable;
};

struct Stage;

struct Call {
  const core::Call* applied;  // Its function and operands as this operator has them.
  const core::Call* whole;    // The same over rows, before it was split into a LEAF and a FINAL.
  AggregateStep step = AggregateStep::Whole;
  Type type;                           // Of what this step yields.
  std::string_view intermediate = {};  // The format between the steps, if it is split.
  int64_t max_value_bytes = 0;

  // Of a window's call, with the default spelled out. Nothing for a function that reads no frame.
  std::optional<Frame> frame() const;
};

struct Scan {
  const Table* table;
  std::string_view alias;
  Ordinals stored;  // For each column, its place in the table.
  Exprs conjuncts;
  const Expr* limit;
  List<FieldPath> fields;
  const ConnectorTable* remote;  // Within what a connector runs.

  List<Name> path() const { return remote != nullptr ? remote->path : table->path; }
};

struct Values {
  List<Exprs> rows;
};

struct Receive {
  const Stage* from;
  std::string_view name;  // Of the table that the stage's SQL reads it as.
  Distribution distribution;
  Ordinals keys;
  List<SortKey> merge_keys;
};

struct Filter {
  Exprs conjuncts;
};

struct Project {
  Exprs values;                      // For each column.
  List<Computed> computed;           // Those that are no column of the input.
  bool keeps_input;                  // It only adds columns.
  const Table* policy_of = nullptr;  // Where it is a barrier.
  bool needs_fence = false;          // A barrier under an expression that could fail on the rows that it hides.
};

struct AggregateMemory {
  bool is_bounded = true;
  int64_t groups = 0;
  int64_t bytes_per_group = 0;
  int64_t bytes = 0;
  int64_t max_key_bytes = 0;
};

struct Aggregate {
  core::Aggregate::Mode mode;
  bool is_partial;  // An aggregate further up merges its groups.
  Ordinals keys;
  List<Ordinals> sets;  // None stands for the one set of all keys.
  List<Call> calls;
  AggregateMemory memory;
};

struct Window {
  Ordinals partition;
  List<Call> calls;
};

struct Sort {
  List<SortKey> keys;
  const Expr* limit;
  const Expr* offset;
};

struct Unnest {
  Exprs arrays;
  bool has_ordinality;
};

enum class JoinKind : uint8_t { Inner, Left, Right, Full, Semi, Anti, RightSemi, RightAnti };

struct Join {
  struct Key {
    uint32_t left;  // Each an ordinal into its own side.
    uint32_t right;
    bool nulls_match;
  };

  JoinKind kind;
  bool builds_left;
  Exprs conjuncts;  // The whole condition, which in a stage is also given as the two below.
  List<Key> keys;
  Exprs rest;
  bool keeps_order = false;  // In SQL, the joins below it are to be made first.
  int64_t bloom_filter_bytes = 0;
};

struct SetOp {
  core::SetOp::Type type;
  bool all;
  List<Ordinals> sources;  // For each input, its ordinal for each column.
};

struct Recursion {
  std::string_view name;  // Of its working table. No stored table has it.
  bool all;
  List<Ordinals> sources;  // For each input, its ordinal for each column.
  bool is_linear;
};

struct WorkingScan {
  std::string_view name;
  Ordinals columns;  // Of its Recursion.
};

// Only at the root of a stage. It yields one row, with the number of rows that it stored.
struct Write {
  const WriteTarget* target;
  List<ResultColumn> values;  // The column of its input for each that is written. In a stage, those are all it has.
  List<SortKey> order;        // In which they are stored. In a stage, a Sort below has seen to it.
};

struct Custom {
  const CustomTraits* traits;
  Exprs args;
  size_t own_columns;  // The last of its output.
};

struct Node;

struct ConnectorScan {
  const Connector* connector;
  std::string_view name;  // Of the table that the stage's SQL reads it as.
  const Node* pushed;     // It has as many columns, in the same order.
  std::string_view handle;
  uint32_t position;  // Among the plan's.
};

// The last two are found only in a plan without stages.
struct SharedScan {
  const Stage* from;
  Columns sources;
};

struct Apply {
  JoinType type;
  Exprs conjuncts;
};

template <class T>
concept LogicalOnly = std::same_as<T, SharedScan> || std::same_as<T, Apply>;

using Operator = std::variant<Scan, Values, Receive, Filter, Project, Aggregate, Window, Sort, Unnest, Join, SetOp,
                              Recursion, WorkingScan, Write, Custom, ConnectorScan, SharedScan, Apply>;

struct Node {
  struct Place {
    ColumnId column;
    uint32_t ordinal;
  };

  Operator op;
  List<const Node*> inputs = {};
  List<Column> output = {};
  ColumnSet reads = {};     // What it computes with, apart from the columns that it only passes on.
  List<Place> places = {};  // Of the columns in its expressions, by id.
  List<std::pair<std::string_view, std::string_view>> hints = {};  // For the engine.
  std::string_view hint_text = {};                                 // For SQL.
  bool has_sorted_input = false;
  bool may_drop_rows = false;                 // It, or an operator under it.
  std::optional<double> estimated_rows = {};  // If the planner had reason to estimate them.
  std::optional<double> estimated_cost = {};  // If it was asked for.

  // Among its inputs' columns, laid side by side. For a Scan, among its own.
  uint32_t ordinal_of(ColumnId column) const;
  // The columns of its first input at these ordinals.
  Columns input_columns(Ordinals ordinals, size_t input = 0) const;
  Columns output_columns() const;
};

// A stage; or in a plan without stages, a shared subplan or the query itself.
struct Stage {
  uint32_t id = 0;
  bool parallel = false;
  const Node* root = nullptr;
  Columns columns;              // What its readers get.
  List<const Receive*> inputs;  // In the order of the tree.
  std::string_view shared_name;
  std::string_view table_name;  // Of a shared subplan, in SQL.
  bool must_run_once = false;   // A shared subplan with several readers, whose rows may differ from run to run.
  double estimated_rows = 0;
  std::optional<int64_t> memory_bytes = {};  // Its part of the plan's bound. Nothing if it has none.
};

struct Declared {
  std::string_view name;
  Type type;
  ColumnId labelled_as;  // Columns that differ in this have names that differ in more than letter case.
};

struct Unbounded {
  const core::Call* call;  // Null for an operator of the engine's own.
  std::string_view remedy;
  std::string_view operator_name = {};
};

struct Plan {
  bool has_stages = false;
  List<Stage> stages;      // Producers first. The last yields the result.
  List<Declared> columns;  // By id.
  List<ResultColumn> result;
  List<SortKey> order;
  List<Type> parameters;
  List<Name> parameter_names;
  List<const core::Call*> approximated;  // What the approximate rewrite made.
  int64_t memory_bytes = 0;              // A bound only if nothing is unbounded.
  List<Unbounded> unbounded;
  List<const ConnectorScan*> connector_scans;
  List<std::string_view> warnings;
  List<std::string_view> view_notes;
  const Options* options = nullptr;
};

}  // namespace tufa::core::lowered
