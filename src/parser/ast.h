#pragma once

#include "base/name.h"
#include "types/literals.h"
#include "types/op.h"
#include "types/window_frame.h"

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
  std::string_view words;
  List<Slot> sizes;
  int dimensions = 0;
  Span span;
};

struct SortItem {
  const Expr* value = nullptr;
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
    Name,        // path
    Star,        // path, which may be empty
    Literal,     // slot
    One,         // the count of FETCH FIRST ROW ONLY
    Bytes,       // slot, with hexadecimal digits
    Typed,       // type and slot, as in DATE '2020-01-01'
    Interval,    // args: the count. path: no unit, one or two
    Parameter,   // slot is its number, from 1
    Operator,    // op and args; also NULL, TRUE and FALSE
    Chain,       // args, with one of ops between each two: arithmetic of one precedence
    Between,     // args
    InSet,       // args: the value. slot: the list. type: that of its items, unless they are numbers
    Quantified,  // op ANY or op ALL. args: the value, then the candidates unless there is a query
    Exists,      // query
    Subquery,    // query
    Case,        // args: the subject or null, then WHEN and THEN by turns, then ELSE or null
    Cast,        // args and type
    Call,        // call and args
  };

  Kind kind = Kind::Name;
  Op op = Op::Null;
  bool all = false;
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

struct Source {
  enum class Kind : uint8_t { Table, Subquery, Function, Join };

  Kind kind = Kind::Table;
  JoinType join = JoinType::Inner;
  bool natural = false;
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
  List<Identifier> using_columns;
};

struct SelectItem {
  const Expr* value = nullptr;
  Identifier alias;
};

struct NamedWindow {
  Identifier name;
  const Window* window = nullptr;
};

struct Select {
  List<Hint> hints;
  bool distinct = false;
  bool group_by_all = false;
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
};

struct Query {
  // Nested is a parenthesized query with clauses of its own around it: its one operand.
  enum class Kind : uint8_t { Select, Values, Union, Intersect, Except, Nested };

  Kind kind = Kind::Select;
  bool all = false;
  Span span;
  List<With> with;
  const Select* select = nullptr;
  Exprs rows;
  Vec<const Query*> operands;
  List<SortItem> order;
  const Expr* limit = nullptr;
  const Expr* offset = nullptr;
};

}  // namespace tufa::core::ast
