#pragma once

#include <limits>

#include "catalog/table.h"
#include "plan/expr.h"
#include "types/window_frame.h"

// The operators. Each yields a bag of rows in no order: only the result has one, and the Query holds it.
// Nodes are immutable and live in the arena.
namespace tufa::core {

// A new kind needs its entry in plan/traits.h. No switch on a Kind has a default, so the compiler names the rest.
enum class Kind : uint8_t {
  Scan,
  Values,
  SharedScan,
  Receive,
  Filter,
  Project,
  Aggregate,
  Window,
  Sort,
  Unnest,
  Join,
  Apply,
  SetOp,
  Recursion,
  WorkingScan,
  Barrier,
  Custom,
  ConnectorScan,
};

std::string_view name_of(Kind kind);

using KindMask = uint32_t;
constexpr KindMask all_kinds = std::numeric_limits<KindMask>::max();
constexpr size_t most_kinds = std::numeric_limits<KindMask>::digits;

template <class... Kinds>
constexpr KindMask mask_of(Kinds... kinds) {
  return ((1U << static_cast<unsigned>(kinds)) | ...);
}

struct Hints;
struct Node;
struct Properties;
using Nodes = List<const Node*>;
using Columns = List<ColumnId>;

// The column must be among them.
size_t position_in(Columns columns, ColumnId column);

struct Node {
  Kind kind;
  mutable uint8_t settled_phases = 0;  // The phases in which no rule applies to this subtree any more.
  bool has_sorted_input = false;       // Once it is placed: its rows come in the order that it needs.
  KindMask kinds = 0;                  // Of this node and all below it.
  uint32_t depth = 1;
  Nodes inputs;
  const Hints* hints = nullptr;
  mutable Properties* properties = nullptr;

  template <class T>
  const T* as() const {
    return kind == T::tag ? static_cast<const T*>(this) : nullptr;
  }
  template <class T>
  const T& to() const {
    return static_cast<const T&>(*this);
  }
  const Node* input() const { return inputs[0]; }
  const Node* left() const { return inputs[0]; }
  const Node* right() const { return inputs[1]; }
  bool contains(Kind other) const { return (kinds & mask_of(other)) != 0; }
};

template <Kind K>
struct NodeOf : Node {
  static_assert(static_cast<size_t>(K) < most_kinds, "KindMask needs a wider type");
  static constexpr Kind tag = K;
};

// A field of a scanned STRUCT, or of one within it.
struct FieldPath {
  uint32_t column;  // Its position in the scan.
  List<std::string_view> names;
};

class Connector;

// A table as its connector knows it.
struct ConnectorTable {
  const Connector* connector;
  List<Name> path;
  std::optional<List<std::string_view>> partitions = {};  // The only ones to read.
};

// The binder adds a column when the query first names it, so ids do not depend on the columns that it ignores.
struct Scan : NodeOf<Kind::Scan> {
  const Table* table = nullptr;
  const ConnectorTable* remote = nullptr;
  std::string_view alias;
  Columns columns;
  List<uint32_t> ordinals;  // For each, its place in the table.
  // In a physical plan, what the engine's scan does by itself.
  Exprs conjuncts;
  const Expr* limit = nullptr;
  List<FieldPath> fields;  // Of a column that has any here, nothing else is read.
};

// Rows of expressions that read no column.
struct Values : NodeOf<Kind::Values> {
  Columns columns;
  List<Exprs> rows;
};

// A plan that is computed once and read in several places. The driver rewrites each as a tree of its own.
struct Shared {
  const Node* root;
  std::string_view name;
  Columns columns;
  ColumnSet not_null;
  ColumnSet needed;       // The columns that its readers need. Pruning sets it.
  BitSet working_tables;  // Those that it reads. With any, its rows differ from round to round.
  uint32_t readers = 0;
  uint32_t mark = 0;               // For Query::shared_plans, to tell whether it has been visited.
  uint32_t stage = 0;              // Its position among the stages, once it has one.
  bool is_behind_barrier = false;  // See plan/barriers.h.
};

// One reader may have the Shared's own ids; the others have fresh ones.
struct SharedScan : NodeOf<Kind::SharedScan> {
  Shared* shared = nullptr;
  Columns columns;
  Columns sources;  // For each, the Shared's column.
};

struct Filter : NodeOf<Kind::Filter> {
  Exprs conjuncts;
};

struct Computed {
  ColumnId id;
  const Expr* value;

  bool operator==(const Computed&) const = default;
};

// Adds columns to its input's, so rules need not track which ones pass. Only a physical plan drops any.
struct Project : NodeOf<Kind::Project> {
  List<Computed> computed;
  std::optional<Columns> selected;
};

struct SortKey {
  const Expr* value;  // A column, except within a call.
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
};

struct Frame {
  FrameUnit unit;
  FrameEdge start;
  FrameEdge end;
  FrameExclusion exclusion;
};

struct Approximation;

// A call of an aggregate or a window function.
struct Call {
  const Function* function = nullptr;
  ColumnId output = 0;
  bool distinct = false;
  // An ANY_VALUE of a column that was a group key. The other keys determine it, so grouping by it changes nothing.
  bool stands_for_key = false;
  Exprs args;
  const Expr* filter = nullptr;
  List<SortKey> order;
  Span span;

  std::string_view params;  // The parameter string, as given.
  Tuning tuning;
  const Approximation* approximation = nullptr;  // Where the rewrite made this call.

  List<SortKey> window_order;
  const Frame* frame = nullptr;  // Null for the default.
  const Expr* frame_start = nullptr;
  const Expr* frame_end = nullptr;
  bool ignore_nulls = false;

  bool operator==(const Call& other) const;
  bool is_grouping() const { return function->is_grouping; }
};

// For all workers together. INT64_MAX where nothing is proven.
struct ProvenBounds {
  int64_t rows = INT64_MAX;  // Each counts once for each grouping set.
  int64_t groups = INT64_MAX;
};

struct Aggregate : NodeOf<Kind::Aggregate> {
  enum class Mode : uint8_t { Direct, Leaf, Final };

  Mode mode = Mode::Direct;
  bool partial = false;  // A group may come out as several rows, since an aggregate above merges them.
  Columns keys;          // They keep their ids, and are NULL in the rows of a set that lacks them.
  List<ColumnSet> sets;  // The grouping sets, all different. Empty for a plain GROUP BY.
  List<Call> calls;
  ProvenBounds bounds;     // Once it is placed.
  List<Call> whole_calls;  // In a LEAF or a FINAL: each of the calls as it was before it was split.

  // The keys that every set has.
  ColumnSet common_keys() const;
  List<Call> unsplit_calls() const { return mode == Mode::Direct ? calls : whole_calls; }
  // Whether it yields a row even for no input.
  bool has_empty_set() const;
};

struct Window : NodeOf<Kind::Window> {
  Columns partition;
  List<Call> calls;
};

// Keeps `limit` rows after the first `offset`, in the order of `keys`. Either count may be null.
struct Sort : NodeOf<Kind::Sort> {
  List<SortKey> keys;
  const Expr* limit = nullptr;
  const Expr* offset = nullptr;
  bool partial = false;  // It may keep more rows, since a Sort above makes the cut.
};

// Repeats each row once for each position in its arrays; a shorter array gives NULL.
struct Unnest : NodeOf<Kind::Unnest> {
  List<Computed> items;  // The column for an item, and the array.
  std::optional<ColumnId> ordinality;
};

// Semi and Anti yield the left rows that have, or lack, a match. RIGHT JOIN is Left with its inputs exchanged.
enum class JoinType : uint8_t { Inner, Left, Full, Semi, Anti, Mark };

// The other types only test whether a left row has a match.
constexpr bool yields_right_columns(JoinType type) {
  switch (type) {
    case JoinType::Inner:
    case JoinType::Left:
    case JoinType::Full: return true;
    case JoinType::Semi:
    case JoinType::Anti:
    case JoinType::Mark: break;
  }
  return false;
}

constexpr bool keeps_unmatched_left_rows(JoinType type) {
  switch (type) {
    case JoinType::Left:
    case JoinType::Full:
    case JoinType::Anti:
    case JoinType::Mark: return true;
    case JoinType::Inner:
    case JoinType::Semi: break;
  }
  return false;
}

struct Join : NodeOf<Kind::Join> {
  JoinType type = JoinType::Inner;
  Exprs conjuncts;
  bool builds_left = false;  // Once it is placed: the left input is the one to hold in memory.
  // Once it is ordered: the share of all pairs that an inner join yields, or another's rows for each left row.
  // Otherwise 0.
  double selectivity = 0;
  // A key to hash by even where that is not the cheapest for this join, since a later one gains more.
  std::optional<ColumnId> hashed_by;
  bool is_measured = false;        // It was ordered among many others, all by statistics.
  bool only_filters = false;       // A semi-join that the placing of exchanges has added. Its right side is broadcast.
  int64_t bloom_filter_bytes = 0;  // If not 0, such a join needs only a filter of this size in place of those rows.
};

// A join whose right input may read the left row. None is left after BASIC, and only these can be of type Mark,
// which adds to each left row the three-valued OR of the condition over the right rows.
struct Apply : NodeOf<Kind::Apply> {
  JoinType type = JoinType::Inner;
  Exprs conjuncts;
  Columns marks;  // One column for type Mark, and none for the others.
};

// UNION is an Aggregate over UNION ALL.
struct SetOp : NodeOf<Kind::SetOp> {
  enum class Type : uint8_t { Union, Intersect, Except };

  Type type = Type::Union;
  bool all = true;
  Columns columns;
  List<Columns> sources;  // For each input, its column for each of the above.

  ColumnId source_of(ColumnId column, size_t input) const { return sources[input][position_in(columns, column)]; }
};

// Yields the rows of its first input. Then it evaluates its second, the step, over the rows that it yielded last,
// again and again until that adds none.
struct Recursion : NodeOf<Kind::Recursion> {
  uint32_t working_table = 0;  // The number by which the step reads those rows.
  bool all = true;             // Otherwise a row that it has yielded before is dropped.
  Columns columns;
  List<Columns> sources;  // For each input, its column for each of the above.

  const Node* step() const { return inputs[1]; }
};

// In a step: the rows that the nearest Recursion above with this working table yielded last.
struct WorkingScan : NodeOf<Kind::WorkingScan> {
  uint32_t working_table = 0;
  Columns columns;
  List<uint32_t> ordinals;  // For each, its place among the Recursion's columns.
};

// Stands over a table's row filter and masks, and yields only what the user may see. See plan/barriers.h.
struct Barrier : NodeOf<Kind::Barrier> {
  const Table* table = nullptr;
  bool hides_rows = false;
  Columns columns;
  ColumnSet unmasked;  // A conjunct over these may move behind it.
};

// What a Custom operator says of itself. tufa/builder.h explains each.
struct CustomTraits {
  enum class Needs : uint8_t { OnePlace, Anywhere, Hashed };

  std::string_view name;
  std::string_view payload = {};
  bool passes_input = false;
  bool passes_limits = false;
  bool is_table_function = false;  // So it treats each row of any input by itself.
  bool is_volatile = false;
  Needs needs = Needs::OnePlace;
  std::optional<double> rows = {};
  double rows_per_input_row = 1;
  std::optional<int64_t> memory_bytes = {};
  BitSet not_null = {};  // Positions among its own columns.
};

// An operator of the engine's own.
struct Custom : NodeOf<Kind::Custom> {
  const CustomTraits* traits = nullptr;
  Columns columns;
  Exprs args;
  List<Columns> keys;    // For each input, if it needs them hashed.
  ColumnSet filterable;  // A conjunct over these may move to its first input.
};

// The rows of a plan that a connector runs. That is a tree of its own, which no rule changes.
struct ConnectorScan : NodeOf<Kind::ConnectorScan> {
  const Connector* connector = nullptr;
  const Node* pushed = nullptr;
  Columns columns;
  Columns sources;          // For each, the pushed plan's column.
  std::string_view handle;  // Once it is placed.
};

enum class Distribution : uint8_t { Hash, Broadcast, Random, Local, Singleton };

struct Stage;

// The receiving end of an exchange.
struct Receive : NodeOf<Kind::Receive> {
  const Stage* from = nullptr;
  Distribution distribution = Distribution::Singleton;
  Columns columns;  // One for each of the stage's.
  Columns keys;
  List<SortKey> merge_keys;        // Each sender's rows are in this order, and it merges them.
  int64_t bloom_filter_bytes = 0;  // That of the join which reads it.
};

}  // namespace tufa::core
