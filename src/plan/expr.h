#pragma once

#include "base/bit_set.h"
#include "base/function_ref.h"
#include "types/function.h"
#include "types/literals.h"
#include "types/op.h"

namespace tufa::core {

// Unique in a query. Names and types are in the Query's table of columns.
using ColumnId = uint32_t;
using ColumnSet = BitSet;

struct Expr;
using Exprs = List<const Expr*>;

// Marks a conjunct that overlaps another one, so that estimates do not count their selectivity twice.
enum class Redundancy : uint8_t {
  None,
  Transitive,  // It was inferred through a join's equality, from a predicate on the other side.
  PushedDown,  // It is a join's OR, and what it implies for each table is already applied below the join.
  Relaxed,     // It is an OR that a condition further up implies, and nearly always its first operand decides.
};

// A Variable belongs to the nearest Lambda around it that lists its number. So an expression without free variables
// can be put into any lambda's body, or taken out of it, as it is.
constexpr uint32_t most_variables = 32;

// Immutable, and shared freely. Operands already have the types that their operator needs.
struct Expr {
  Op op;
  bool is_volatile = false;
  // It holds a SingleRow, whose error must be raised for exactly the rows that the query as written evaluates.
  bool checks_rows = false;
  bool needs_guard = false;  // A part of it fails for some values. See guards.h.
  mutable bool simplified = false;
  Redundancy redundancy = Redundancy::None;
  uint32_t id = 0;     // A column, a literal's slot, or the number of a parameter or a variable.
  uint32_t shape = 0;  // A hash of everything but the literals.
  uint32_t size = 1;   // The number of nodes, counting a shared operand each time it occurs.
  // A bit for each Variable in it whose Lambda is outside it. With any, it has no value outside that Lambda.
  uint32_t free_variables = 0;
  Type type;
  const Function* function = nullptr;
  Exprs args;
  ColumnSet columns;

  // Whether it may be evaluated more or less often, or on other rows.
  bool is_movable() const { return !is_volatile && !checks_rows; }
  bool is_column() const { return op == Op::Column; }
  bool is_constant() const { return core::is_constant(op); }
  // Whether it reads a column or a lambda's item, and so may differ from one to the next.
  bool reads_data() const { return !columns.empty() || free_variables != 0; }
  const Expr& arg(size_t index) const { return *args[index]; }
};

// As the JSON plan writes it: the operator's name, or for a call the function's.
inline std::string_view name_of(const Expr& expr) {
  return expr.op == Op::Call ? expr.function->name : name_of(expr.op);
}

const Expr* make_leaf(Op op, Type type, uint32_t id = 0);
const Expr* make_expr(Op op, Type type, Exprs args, const Function* function = nullptr);
// These copy their arguments, so a braced list will do.
const Expr* make_expr(Op op, Type type, std::initializer_list<const Expr*> args);
const Expr* make_test(Op op, std::initializer_list<const Expr*> args);
const Expr* make_null(Type type);
const Expr* make_truth(bool truth);
// A folded value. A BOOLEAN becomes Op::True or Op::False, never an Op::Literal.
const Expr* make_constant(Type type, Slot slot, Literals& literals);
// Returns `value` itself if it has that type already.
const Expr* make_cast(const Expr* value, Type type);
const Expr* make_not(const Expr* condition);
// A single operand is returned as it is. With no operands, AND is TRUE and OR is FALSE.
const Expr* make_and(Exprs conjuncts);
const Expr* make_or(Exprs disjuncts);
const Expr* with_args(const Expr& expr, Exprs args);

const Expr* with_redundancy(const Expr& conjunct, Redundancy redundancy);

// Appends the operands of nested ANDs, leaving out TRUE.
void add_conjuncts(Vec<const Expr*>& conjuncts, const Expr* condition);
Exprs conjuncts_of(const Expr* condition);
ColumnSet columns_of(Exprs exprs);
bool all_movable(Exprs exprs);

// Whether both have the same value on every row. Comparing two literals records a guard for the plan cache.
bool same_expr(const Expr& a, const Expr& b, Literals& literals);
bool same_exprs(Exprs a, Exprs b, Literals& literals);
// For an expression that may be absent, such as a call's filter. Two null pointers are the same.
bool same_optional_expr(const Expr* a, const Expr* b, Literals& literals);

// Replaces each of `columns` by what `replacement` gives for it.
const Expr* substitute(const Expr* expr, const ColumnSet& columns, FunctionRef<const Expr*(ColumnId)> replacement);

// Whether it is a cast that keeps all values apart and in order.
bool is_widening(const Expr& expr);
// Whether it is a STRUCT_EXTRACT. Its second argument is a constant, the field's name.
bool is_field_access(const Expr& expr);
// Whether it raises no error on any row, and so may be evaluated on rows that a condition would have kept from it.
bool cannot_fail(const Expr& expr);

// Whether the operator gives NULL wherever one of its operands is.
bool propagates_null(const Expr& expr);
bool may_be_null(const Expr& expr, const ColumnSet& not_null);
// Columns that cannot be NULL where `condition` is true.
ColumnSet null_rejected_by(const Expr& condition);
ColumnSet null_rejected_by(Exprs conjuncts);

}  // namespace tufa::core
