#pragma once

#include "base/name.h"
#include "types/literals.h"
#include "types/op.h"
#include "types/window_frame.h"
#include "types/write_mode.h"

// The syntax tree. It lives in the arena, and holds no literal's value, only its slot.
namespace tufa::core::ast {

struct Expr;
struct Query;
using Exprs = List<const Expr*>;

struct Identifier {
  Name name;
  Span span;

  bool empty() const { return name.empty(); }
};

struct TypeName {
  struct Member {
    Identifier name;  // Empty for the key and the value of a MAP.
    const TypeName* type = nullptr;
  };

  std::string_view words;
  List<Slot> sizes;
  Vec<Slot> labels;  // Of an ENUM.
  Vec<Member> members;
  int dimensions = 0;
  Span span;
  std::string_view schema;
};

struct SortItem {
  const Expr* value = nullptr;  // A Star for ORDER BY ALL.
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  FrameEdge edge = FrameEdge::CurrentRow;
  const Expr* offset = nullptr;
};

struct Frame {
  FrameUnit unit = FrameUnit::Range;
  FrameBound start;
  FrameBound end;
  FrameExclusion exclusion = FrameExclusion::None;
  Span span;
};

struct Window {
  Identifier base;
  Exprs partition;
  List<SortItem> order;
  const Frame* frame = nullptr;
  Span span;
};

struct Call {
  Identifier name;
  List<Identifier> schema;
  bool is_operator = false;  // Then its name is a symbol such as ->, or one of SIMILAR TO, AT TIME ZONE and IN.
  bool is_built_in = false;  // The binder has found that none of the engine's overloads is meant.
  bool distinct = false;
  bool within_group = false;
  bool ignore_nulls = false;
  bool approximate = false;
  bool has_from = false;  // As in SUBSTRING(s FROM 2).
  bool has_for = false;
  Identifier trim_side;
  List<SortItem> order;
  const Expr* filter = nullptr;
  const Window* over = nullptr;
};

struct Expr {
  enum class Kind : uint8_t {
    Name,           // path
    Star,           // path, which may be empty. Or args: the row whose fields it stands for
    Literal,        // slot
    One,            // the count of FETCH FIRST ROW ONLY
    Bytes,          // slot, with hexadecimal digits
    Typed,          // type and slot, as in DATE '2020-01-01'
    Interval,       // args: the count. path: no unit, one or two
    Parameter,      // slot is its number, from 1
    Operator,       // op and args; also NULL, TRUE and FALSE
    Chain,          // args, with one of ops between each two: arithmetic of one precedence
    Between,        // args, and symmetric
    InSet,          // args: the value. slot: the list. type: that of its items, unless they are numbers
    Quantified,     // op ANY or op ALL. args: the value, then the candidates unless there is a query
    Exists,         // query
    Subquery,       // query
    Case,           // args: the subject or null, then WHEN and THEN by turns, then ELSE or null
    Cast,           // args and type
    Call,           // call and args
    TryCast,        // args and type
    Collate,        // args, and path: the collation
    Slice,          // args: the value, the first position, the last, and perhaps a step. A position may be null
    Field,          // args: the row. path: the field
    Struct,         // args: a Name or a Literal and its value, by turns
    Map,            // args: key and value by turns
    ArraySubquery,  // query
    Lambda,         // path: its parameters. args: its body
    Named,          // An argument as in a := 1. path and args
  };

  Kind kind = Kind::Name;
  Op op = Op::Null;
  bool all = false;
  bool symmetric = false;
  bool in_parentheses = false;
  Slot slot = 0;
  Span span;
  Exprs args;
  List<Identifier> path;
  List<Op> ops;
  const TypeName* type = nullptr;
  const Call* call = nullptr;
  const Query* query = nullptr;
};

struct Alias {
  Identifier name;
  List<Identifier> columns;
};

struct Hint {
  Name name;
  List<std::pair<Name, std::string_view>> options;
};

enum class JoinType : uint8_t { Cross, Inner, Left, Right, Full, Semi, Anti };

struct PivotItem {
  const Expr* value = nullptr;
  Identifier alias;
  const Expr* label = nullptr;  // A literal in place of the alias.
};

// FOR names IN (...).
struct PivotColumn {
  List<Identifier> names;
  List<PivotItem> items;
  const Expr* list = nullptr;  // In place of the items where all are literals of one kind: an InSet with no args.
};

struct Pivot {
  bool is_unpivot = false;
  bool keeps_nulls = false;
  List<PivotItem> values;        // PIVOT's aggregates.
  List<Identifier> value_names;  // UNPIVOT's columns of values.
  Vec<PivotColumn> columns;
  Exprs group_by;
};

struct Source {
  enum class Kind : uint8_t { Table, Subquery, Function, Join, Pivot };

  Kind kind = Kind::Table;
  JoinType join = JoinType::Inner;
  bool natural = false;
  bool asof = false;
  bool lateral = false;
  bool ordinality = false;
  Span span;
  Alias alias;
  List<Identifier> path;
  List<Hint> hints;
  Exprs args;
  const Query* query = nullptr;
  const Source* left = nullptr;
  const Source* right = nullptr;
  const Expr* on = nullptr;
  const Expr* match_condition = nullptr;  // The inequality of an ASOF JOIN, where it is not in ON.
  List<Identifier> using_columns;
  const Pivot* pivot = nullptr;  // Of `left`.
};

struct StarChanges;

struct SelectItem {
  const Expr* value = nullptr;
  Identifier alias;
  const StarChanges* changes = nullptr;
};

// What follows a * as EXCLUDE, REPLACE and RENAME.
struct StarChanges {
  struct Renamed {
    List<Identifier> path;
    Identifier name;
  };

  Vec<List<Identifier>> excluded;
  Vec<SelectItem> replaced;
  Vec<Renamed> renamed;
};

struct NamedWindow {
  Identifier name;
  const Window* window = nullptr;
};

struct Select {
  List<Hint> hints;
  bool distinct = false;
  bool group_by_all = false;
  Exprs distinct_on;
  Vec<SelectItem> items;
  Vec<const Source*> from;
  const Expr* where = nullptr;
  Exprs group_by;
  const Expr* having = nullptr;
  Vec<NamedWindow> windows;
  const Expr* qualify = nullptr;
};

struct With {
  Alias alias;
  const Query* query = nullptr;
  bool recursive = false;  // It stands under WITH RECURSIVE, and so may read itself.
};

struct Query {
  // Nested is a parenthesized query with clauses of its own around it: its one operand. For Built, see binder/built.h.
  enum class Kind : uint8_t { Select, Values, Union, Intersect, Except, Nested, Built };

  Kind kind = Kind::Select;
  bool all = false;
  bool by_name = false;
  bool with_ties = false;
  Span span;
  List<With> with;
  const Select* select = nullptr;
  Exprs rows;
  Vec<const Query*> operands;
  List<SortItem> order;
  const Expr* limit = nullptr;
  const Expr* offset = nullptr;
};

// INSERT or CREATE TABLE AS.
struct Write {
  WriteMode mode = WriteMode::Insert;
  bool temporary = false;
  bool by_name = false;
  bool with_data = true;
  Vec<Identifier> table;
  List<Identifier> columns;
  const Query* query = nullptr;  // With any WITH that stands before INSERT.

  Span table_span() const { return table[0].span.through(table.list().back().span); }
};

}  // namespace tufa::core::ast
