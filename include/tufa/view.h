#pragma once

#include <tufa/api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

// The physical plan, typed, for an engine to walk: `plan.view()`. It reads the plan where it lies, allocates nothing,
// and has no text to parse. All that it gives is valid for as long as the tufa::Plan, or a copy of it, lives.
// docs/plan.md says what each operator does.
//
// Later releases add members and enumerators. A query gets a new operator, join type or kind of expression only if it
// could not be planned before, or the catalog says that the engine has it.
namespace tufa {
namespace core {
struct ViewAccess;
}

namespace view {

// Where something is in a plan. Its members are tufa's own.
struct Position {
  const void* plan = nullptr;
  const void* node = nullptr;
  const void* item = nullptr;
};

// A list whose items are made when they are asked for.
template <class T>
class Items {
 public:
  class Iterator;

  Items() = default;

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T operator[](size_t index) const { return at_(first_, index); }
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, size_}; }

 private:
  friend struct core::ViewAccess;

  Position first_;
  size_t size_ = 0;
  T (*at_)(const Position&, size_t) = nullptr;
};

template <class T>
class Items<T>::Iterator {
 public:
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::input_iterator_tag;
  using reference = T;
  using pointer = void;

  Iterator() = default;
  Iterator(const Items& items, size_t index) : items_(items), index_(index) {}

  T operator*() const { return items_[index_]; }
  Iterator& operator++() {
    ++index_;
    return *this;
  }
  Iterator operator++(int) { return {items_, index_++}; }
  bool operator==(const Iterator& other) const { return index_ == other.index_; }

 private:
  Items items_;
  size_t index_ = 0;
};

using Ordinals = std::span<const uint32_t>;

// Types.

enum class TypeKind {
  Boolean,
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  Decimal,
  Real,
  Double,
  Varchar,
  Varbinary,
  Date,
  Time,
  Timestamp,
  Interval,
  Array,
  Row,
  Map,
  TimestampTz,  // Its values are a Timestamp in UTC.
  Json,
  Uuid,
  Enum,
  Opaque,  // The engine's own. to_string gives its name.
};

struct Field;

class TUFA_API Type {
 public:
  TypeKind kind() const;
  // Of a DECIMAL.
  int precision() const;
  int scale() const;
  // Of text in characters, or of bytes, where one is declared.
  std::optional<uint32_t> length() const;
  // Of an array.
  Type element() const;
  // Of a row. A map has two: its key and its value.
  Items<Field> fields() const;
  // Of an enum, in their order.
  Items<std::string_view> labels() const;
  // Of text that does not compare by its bytes. Empty for any other.
  std::string_view collation() const;
  // As SQL and the JSON plan write it.
  std::string to_string() const;

 private:
  friend struct core::ViewAccess;

  alignas(8) std::array<std::byte, 16> bytes_{};
};

struct Field {
  std::string_view name;
  Type type;
};

struct Column {
  std::string_view name;
  Type type;
  bool nullable = true;
};

// Values.

struct Decimal {
  __extension__ __int128 unscaled;  // The number times ten to the power of `scale`.
  int scale;
};
struct Date {
  int32_t days;  // Since 1970.
};
struct Time {
  int64_t micros;  // Since midnight.
};
struct Timestamp {
  int64_t micros;  // Since 1970.
};
struct Interval {
  int32_t months;
  int32_t days;
  int64_t micros;
};
using Bytes = Items<std::byte>;

// NULL is std::monostate. Every integer type is int64_t, and REAL is double. Items are an array's, or a row's fields.
struct Value : std::variant<std::monostate, bool, int64_t, Decimal, double, std::string_view, Bytes, Date, Time,
                            Timestamp, Interval, Items<Value>> {
  using variant::variant;
};

// Expressions.

// A function as it is resolved for one call. The arguments already have the types of the parameters.
struct Signature {
  std::string_view name;  // Canonical, and in upper case.
  Items<Type> parameters;
  Type result;
  bool is_volatile = false;
  bool is_declared = false;  // By the engine, with Catalog::add_function.
};

enum class ExprKind {
  Column,
  Parameter,
  Literal,
  Call,
  And,
  Or,
  Not,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  IsNotDistinctFrom,
  IsNull,
  IsNotNull,
  IsTrue,
  IsFalse,
  In,     // A value, then the candidates.
  InSet,  // A value, then one literal whose items are the candidates.
  Like,   // A third argument is the escape.
  ILike,
  Add,  // These six take two or more operands, from the left.
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Concat,
  Negate,
  Cast,
  Case,  // Conditions and results by turns, then the default.
  Coalesce,
  Array,
  Row,
  Item,       // An array, and a position from 1.
  SingleRow,  // A value and a count: the value, or an error if the count is above 1.
  Lambda,     // Its Variables, then its body.
  Variable,
};

class TUFA_API Expr {
 public:
  ExprKind kind = ExprKind::Literal;
  Type type;
  Items<Expr> args;
  // A column's ordinal among the node's inputs, laid side by side; a parameter's number, from 1; or a variable's.
  uint32_t index = 0;

  // Of a literal; NULL for anything else.
  Value value() const;
  // Of a call; nothing for anything else.
  std::optional<Signature> function() const;

 private:
  friend struct core::ViewAccess;

  Position at_;
};

struct SortKey {
  Expr value;
  bool descending = false;
  bool nulls_first = false;
};

// Calls of aggregate and window functions.

struct Sketch {
  int64_t size = 0;
  int64_t threshold = 0;  // Up to this many values, the answer is exact. Zero: no such stage.
  double expected_error = 0;
  std::string_view error_kind;
};

enum class FrameUnit { Rows, Range, Groups };
enum class FrameEdge { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
enum class FrameExclusion { NoOthers, CurrentRow, Group, Ties };

struct Frame {
  FrameUnit unit = FrameUnit::Range;
  FrameEdge start = FrameEdge::UnboundedPreceding;
  std::optional<Expr> start_offset;
  FrameEdge end = FrameEdge::CurrentRow;
  std::optional<Expr> end_offset;
  FrameExclusion exclusion = FrameExclusion::NoOthers;
};

struct Call {
  Signature function;  // From rows to the result, also in a LEAF and a FINAL.
  Type type;           // Of the call's own column. In a LEAF, that is the intermediate value.
  Items<Expr> args;    // In a FINAL, the intermediate value and any constants.
  bool distinct = false;
  std::optional<Expr> filter;
  Items<SortKey> within_group;
  std::string_view params;        // The parameter string of a sketch, as given.
  std::string_view intermediate;  // The name of the format between a LEAF and a FINAL.
  std::optional<Sketch> sketch;
  std::optional<int64_t> max_value_bytes;
};

struct WindowCall : Call {
  bool ignore_nulls = false;
  Items<SortKey> order_by;
  std::optional<Frame> frame;  // Nothing for a function that reads none.
};

// Operators.

enum class Op {
  Scan,
  Values,
  Receive,
  Filter,
  Project,
  Aggregate,
  Window,
  Sort,
  Unnest,
  Join,
  SetOp,
  Recursion,
  WorkingScan,
  Write,
  Custom,
  ConnectorScan,
};

struct Scan {
  struct FieldPath {
    uint32_t column = 0;  // An ordinal into the output.
    Items<std::string_view> path;
  };

  Items<std::string_view> table;  // Any schema, then its own name.
  Ordinals columns;               // For each column of the output, its place in the table.
  Items<std::string_view> names;  // And its name there.
  Items<Expr> conjuncts;          // Over those columns.
  std::optional<Expr> limit;
  Items<FieldPath> fields;  // Of a STRUCT that has any here, the other fields may be left NULL.
  std::optional<Items<std::string_view>> partitions = {};  // The only ones to read, where its connector chose.
};

struct Values {
  Items<Items<Expr>> rows;
};

enum class Distribution { Hash, Broadcast, Random, Local, Singleton };

struct Receive {
  uint32_t stage = 0;  // The id of the producer.
  Distribution distribution = Distribution::Singleton;
  Ordinals keys;
  Items<SortKey> merge_by = {};  // Each sender's rows come in this order, and are to be merged.
};

struct Filter {
  Items<Expr> conjuncts;
};

struct Project {
  Items<Expr> values;
};

enum class AggregateMode { Direct, Leaf, Final };

struct Aggregate {
  AggregateMode mode = AggregateMode::Direct;
  Ordinals keys;
  Items<Ordinals> grouping_sets;  // None stands for the one set of all keys.
  Items<Call> calls;
  int64_t most_groups = 0;
  std::optional<int64_t> memory_bound;
  std::optional<int64_t> max_key_bytes;
};

struct Window {
  Ordinals partition_by;
  Items<WindowCall> calls;
};

struct Sort {
  Items<SortKey> keys;
  std::optional<Expr> limit;
  std::optional<Expr> offset;
};

struct Unnest {
  Items<Expr> arrays;
  bool ordinality = false;
};

// Those with Right in their name need the engine feature rightJoins.
enum class JoinType { Inner, Left, Full, Semi, Anti, Right, RightSemi, RightAnti };
enum class Side { Left, Right };

struct Join {
  struct Key {
    uint32_t left = 0;  // Each an ordinal into its own side.
    uint32_t right = 0;
    bool nulls_match = false;
  };

  JoinType type = JoinType::Inner;
  Side build = Side::Right;  // The smaller one, by the estimates. Either gives the same rows.
  Items<Key> keys;
  Items<Expr> conjuncts;                           // The rest of the condition.
  std::optional<int64_t> bloom_filter_bytes = {};  // A filter of this size may stand for the right side.
};

enum class SetOpType { Union, Intersect, Except };

struct SetOp {
  SetOpType type = SetOpType::Union;
  bool all = true;
  Items<Ordinals> sources;  // For each input, its ordinal for each column.
};

// Its inputs are the first rows and the step, which is run on the rows that were added last until it adds none.
struct Recursion {
  std::string_view name;    // Of its working table, which holds those rows.
  bool all = true;          // Otherwise a row is added only once.
  Items<Ordinals> sources;  // For each input, its ordinal for each column.
};

// Reads the working table of the nearest Recursion above that has this name.
struct WorkingScan {
  std::string_view name;
  Ordinals columns;  // For each column of the output, its place among the Recursion's.
};

enum class WriteMode { Insert, Create, CreateOrReplace, CreateIfNotExists };

// Stores its input's rows, and yields one row with their number. It is the root of its stage.
struct Write {
  Items<std::string_view> table;  // Any schema, then its own name.
  WriteMode mode = WriteMode::Insert;
  bool temporary = false;
  Ordinals columns;  // For each column of the input, its place in the table. The table's others get their defaults.
  Items<Column> declared;  // And its name, type and nullability there.
};

struct Option {
  std::string_view name;
  std::string_view value;
};

class TUFA_API Node {
 public:
  Op op = Op::Values;
  Items<Node> inputs;
  Items<Column> output;
  Items<Option> hints;        // Those that are for the engine to act on.
  bool sorted_input = false;  // Its rows come in the order that it needs. docs/plan.md says what that spares.

  // The struct that is named like `op`. For any other it throws std::bad_variant_access.
  template <class Operator>
  Operator as() const;

 private:
  friend struct core::ViewAccess;

  Position at_;
};

// An operator that a rule or a builder made, or a table function. Its own columns are the last of its output.
struct Custom {
  std::string_view name;
  Items<Expr> args;
  std::string_view payload;
  bool passes_input = false;  // The columns of its first input come before its own.
  bool is_table_function = false;
};

// The rows that a connector computes. In a parallel stage, each worker reads its share.
struct ConnectorScan {
  std::string_view connector;
  std::string_view name;  // Of the table that the stage's SQL reads it as.
  Node pushed;            // What the connector does. It has the same columns, and its Scans have the connector's paths.
  std::string_view handle;
  std::string_view sql;  // The same as a query, if the connector has a dialect.
};

template <>
TUFA_API Scan Node::as<Scan>() const;
template <>
TUFA_API Values Node::as<Values>() const;
template <>
TUFA_API Receive Node::as<Receive>() const;
template <>
TUFA_API Filter Node::as<Filter>() const;
template <>
TUFA_API Project Node::as<Project>() const;
template <>
TUFA_API Aggregate Node::as<Aggregate>() const;
template <>
TUFA_API Window Node::as<Window>() const;
template <>
TUFA_API Sort Node::as<Sort>() const;
template <>
TUFA_API Unnest Node::as<Unnest>() const;
template <>
TUFA_API Join Node::as<Join>() const;
template <>
TUFA_API SetOp Node::as<SetOp>() const;
template <>
TUFA_API Recursion Node::as<Recursion>() const;
template <>
TUFA_API WorkingScan Node::as<WorkingScan>() const;
template <>
TUFA_API Write Node::as<Write>() const;
template <>
TUFA_API Custom Node::as<Custom>() const;
template <>
TUFA_API ConnectorScan Node::as<ConnectorScan>() const;

struct Stage {
  uint32_t id = 0;
  bool parallel = false;
  Items<Receive> inputs;
  Node root;
  std::optional<double> estimated_rows;  // With the setting includeEstimates.
};

// What the engine must enforce, for the memory bound to hold.
struct Limits {
  int64_t num_groups_limit = 0;
  bool error_on_num_groups_limit = true;
  int64_t max_value_bytes = 0;
  std::optional<int64_t> max_aggregation_bytes;
};

struct Plan {
  Items<Stage> stages;  // Producers first. The last has id 0, and yields the result.
  Items<Column> result_schema;
  Items<Type> parameters;
  Items<Option> options;  // Those of the query that tufa does not know.
  Limits limits;
  Items<std::string_view> parameter_names;  // For each parameter, if the query names them.
};

}  // namespace view
}  // namespace tufa
