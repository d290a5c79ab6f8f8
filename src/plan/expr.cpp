#include "plan/expr.h"

#include <algorithm>

#include "plan/guards.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

uint32_t mix(uint32_t hash, uint32_t more) { return (std::rotl(hash, 5) ^ more) * 0x9E3779B1U; }

int64_t probe_truth(List<Value> values, Type /*type*/, const void* /*subject*/) { return values[0].exact != 0 ? 1 : 0; }

const Expr* connect(Op op, Exprs operands) {
  if (operands.empty()) return make_truth(op == Op::And);
  return operands.size() == 1 ? operands[0] : make_expr(op, TypeId::Boolean, operands);
}

// Columns whose NULL makes `expr` NULL.
ColumnSet strict_columns(const Expr& expr) {
  if (expr.is_column()) return expr.columns;
  ColumnSet columns;
  if (expr.op == Op::In) return strict_columns(expr.arg(0));
  if (!propagates_null(expr)) return columns;
  Workspace::check_stack();
  for (const Expr* arg : expr.args) columns |= strict_columns(*arg);
  return columns;
}

}  // namespace

const Expr* make_leaf(Op op, Type type, uint32_t id) {
  Expr* leaf = make<Expr>(Expr{.op = op, .simplified = true, .id = id, .type = type});
  leaf->shape = mix(static_cast<uint32_t>(op), op == Op::Literal ? 0 : id);
  if (op == Op::Column) leaf->columns.add(id);
  if (op == Op::Variable) leaf->free_variables = 1U << id;
  return leaf;
}

const Expr* make_expr(Op op, Type type, Exprs args, const Function* function) {
  Expr* expr = make<Expr>(Expr{.op = op, .type = type, .function = function, .args = args});
  expr->is_volatile = function != nullptr && function->is_volatile;
  expr->checks_rows = op == Op::SingleRow;
  expr->needs_guard = fails_for_some_values(*expr);
  expr->shape = static_cast<uint32_t>(op);
  uint64_t size = 1;
  for (const Expr* arg : args) {
    expr->is_volatile |= arg->is_volatile;
    expr->checks_rows |= arg->checks_rows;
    expr->needs_guard |= arg->needs_guard;
    expr->shape = mix(expr->shape, arg->shape);
    expr->columns |= arg->columns;
    expr->free_variables |= arg->free_variables;
    size += arg->size;
  }
  if (op == Op::Lambda) {
    for (const Expr* variable : args.first(args.size() - 1)) expr->free_variables &= ~variable->free_variables;
  }
  expr->size = static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX));
  return expr;
}

const Expr* make_expr(Op op, Type type, std::initializer_list<const Expr*> args) {
  return make_expr(op, type, keep(args));
}

const Expr* make_test(Op op, std::initializer_list<const Expr*> args) { return make_expr(op, TypeId::Boolean, args); }
const Expr* make_null(Type type) { return make_leaf(Op::Null, type); }
const Expr* make_truth(bool truth) { return make_leaf(truth ? Op::True : Op::False, TypeId::Boolean); }
const Expr* make_constant(Type type, Slot slot, Literals& literals) {
  if (!type.is(TypeId::Boolean)) return make_leaf(Op::Literal, type, slot);
  return make_truth(literals.observe(probe_truth, {&slot, 1}, "whether it is true") != 0);
}

const Expr* make_cast(const Expr* value, Type type) {
  return same_representation(value->type, type) ? value : make_expr(Op::Cast, type, {value});
}

const Expr* make_not(const Expr* condition) { return make_test(Op::Not, {condition}); }
const Expr* make_and(Exprs conjuncts) { return connect(Op::And, conjuncts); }
const Expr* make_or(Exprs disjuncts) { return connect(Op::Or, disjuncts); }

const Expr* with_args(const Expr& expr, Exprs args) {
  return unchanged(expr.args, args) ? &expr : make_expr(expr.op, expr.type, args, expr.function);
}

const Expr* with_redundancy(const Expr& conjunct, Redundancy redundancy) {
  Expr* copy = make<Expr>(conjunct);
  copy->redundancy = redundancy;
  return copy;
}

void add_conjuncts(Vec<const Expr*>& conjuncts, const Expr* condition) {
  if (condition->op == Op::And) {
    Workspace::check_stack();
    for (const Expr* arg : condition->args) add_conjuncts(conjuncts, arg);
  } else if (condition->op != Op::True) {
    conjuncts.push_back(condition);
  }
}

Exprs conjuncts_of(const Expr* condition) {
  Vec<const Expr*> conjuncts;
  add_conjuncts(conjuncts, condition);
  return conjuncts.list();
}

ColumnSet columns_of(Exprs exprs) {
  ColumnSet columns;
  for (const Expr* expr : exprs) columns |= expr->columns;
  return columns;
}

bool all_movable(Exprs exprs) { return std::ranges::all_of(exprs, &Expr::is_movable); }

bool same_expr(const Expr& a, const Expr& b, Literals& literals) {
  if (&a == &b) return true;
  if (a.shape != b.shape || a.op != b.op || a.function != b.function || a.args.size() != b.args.size() ||
      a.is_volatile || !same_representation(a.type, b.type) || (a.op == Op::Cast && a.type != b.type)) {
    return false;
  }
  if (a.op == Op::Literal) return literals.equal(a.id, b.id);
  Workspace::check_stack();
  return a.id == b.id && same_exprs(a.args, b.args, literals);
}

bool same_exprs(Exprs a, Exprs b, Literals& literals) {
  return std::ranges::equal(a, b, [&](const Expr* x, const Expr* y) { return same_expr(*x, *y, literals); });
}

bool same_optional_expr(const Expr* a, const Expr* b, Literals& literals) {
  return a == nullptr || b == nullptr ? a == b : same_expr(*a, *b, literals);
}

const Expr* substitute(const Expr* expr, const ColumnSet& columns, FunctionRef<const Expr*(ColumnId)> replacement) {
  if (!expr->columns.intersects(columns)) return expr;
  if (expr->is_column()) return replacement(expr->id);
  Workspace::check_stack();
  return with_args(*expr, map_list(expr->args, [&](const Expr* arg) { return substitute(arg, columns, replacement); }));
}

bool is_widening(const Expr& expr) {
  if (expr.op != Op::Cast) return false;
  const Type from = expr.arg(0).type;
  const Type to = expr.type;
  // In a plan, a cast to or from an instant means UTC.
  if (to.is(TypeId::TimestampTz)) return from.has_date();
  if (from.is(TypeId::TimestampTz)) return to.is(TypeId::Timestamp);
  if (!from.is_exact() || !to.is_exact()) return from.is(TypeId::Date) && to.is(TypeId::Timestamp);
  if (to.is_integer()) return from.is_integer() && from.bits() <= to.bits();
  const Type digits = from.as_decimal();
  return digits.scale <= to.scale && digits.precision - digits.scale <= to.precision - to.scale;
}

bool is_field_access(const Expr& expr) {
  static const Function& extract = builtin("STRUCT_EXTRACT");
  return expr.function == &extract;
}

bool cannot_fail(const Expr& expr) {
  if (is_leaf(expr.op)) return true;
  Workspace::check_stack();
  const bool is_safe =
      never_fails(expr.op) || is_widening(expr) || is_field_access(expr) || (is_like(expr.op) && expr.args.size() == 2);
  return is_safe && std::ranges::all_of(expr.args, [](const Expr* arg) { return cannot_fail(*arg); });
}

bool propagates_null(const Expr& expr) {
  if (expr.op == Op::Call)
    return expr.function->nulls == Nulls::Propagate || expr.function->nulls == Nulls::PropagateOrProduce;
  return is_strict(expr.op);
}

bool may_be_null(const Expr& expr, const ColumnSet& not_null) {
  Workspace::check_stack();
  const auto nullable = [&](const Expr* arg) { return may_be_null(*arg, not_null); };
  switch (expr.op) {
    case Op::Column: return !not_null.contains(expr.id);
    // What division by zero gives is the engine's affair.
    case Op::Divide:
    case Op::Modulo:
    case Op::Subscript:
    case Op::Parameter:
    case Op::Variable:
    case Op::Null: return true;
    case Op::Same:
    case Op::IsNull:
    case Op::IsNotNull:
    case Op::IsTrue:
    case Op::IsFalse:
    case Op::Lambda:
    case Op::Array:
    case Op::Row: return false;
    // JSON's null is NULL in any other type but text.
    case Op::Cast:
      return (expr.arg(0).type.is(TypeId::Json) && !expr.type.is(TypeId::Varchar)) || nullable(expr.args[0]);
    case Op::Coalesce: return std::ranges::all_of(expr.args, nullable);
    case Op::Case:
      for (size_t i = 1; i < expr.args.size(); i += 2) {
        if (nullable(expr.args[i])) return true;
      }
      return nullable(expr.args.back());
    case Op::Call:
      if (expr.function->nulls == Nulls::Skip) return std::ranges::all_of(expr.args, nullable);
      if (expr.function->nulls != Nulls::Propagate) return expr.function->nulls != Nulls::Never;
      [[fallthrough]];
    default: return std::ranges::any_of(expr.args, nullable);
  }
}

ColumnSet null_rejected_by(const Expr& condition) {
  Workspace::check_stack();
  switch (condition.op) {
    case Op::And: return null_rejected_by(condition.args);
    case Op::Or: {
      ColumnSet common = null_rejected_by(condition.arg(0));
      for (size_t i = 1; i < condition.args.size() && !common.empty(); ++i)
        common &= null_rejected_by(condition.arg(i));
      return common;
    }
    case Op::IsTrue: return null_rejected_by(condition.arg(0));
    case Op::IsFalse:
    case Op::IsNotNull: return strict_columns(condition.arg(0));
    default: return strict_columns(condition);
  }
}

ColumnSet null_rejected_by(Exprs conjuncts) {
  ColumnSet columns;
  for (const Expr* conjunct : conjuncts) columns |= null_rejected_by(*conjunct);
  return columns;
}

}  // namespace tufa::core
