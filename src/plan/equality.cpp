#include "plan/equality.h"

#include <algorithm>

#include "plan/traverse.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

// Whether equal operands give equal results.
bool keeps_equal_values_equal(const Expr& expr) {
  switch (expr.op) {
    case Op::Same:
    case Op::IsNull:
    case Op::IsNotNull:
    case Op::In:
    case Op::InSet:
    case Op::Case:
    case Op::Coalesce:
    case Op::Array:
    case Op::Row:
    case Op::Subscript:
    case Op::SingleRow: return true;
    // The sign of a zero changes only the sign of a zero here. A quotient could be either infinity.
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Negate:
    case Op::Cast: return expr.type.is_number();
    default: return is_comparison(expr.op);
  }
}

}  // namespace

Equivalence equivalence_of(const Expr& expr, const ColumnSet& merged) {
  if (!expr.columns.intersects(merged)) return Equivalence::Identical;
  Workspace::check_stack();
  bool operands_differ = expr.is_column();
  for (const Expr* arg : expr.args) {
    const Equivalence equivalence = equivalence_of(*arg, merged);
    if (equivalence == Equivalence::Unknown) return equivalence;
    operands_differ |= equivalence == Equivalence::Equal;
  }
  if (!operands_differ) return Equivalence::Identical;
  if (!expr.is_column() && !keeps_equal_values_equal(expr)) return Equivalence::Unknown;
  return equal_means_identical(expr.type) ? Equivalence::Identical : Equivalence::Equal;
}

bool respects_equality(Exprs exprs, const ColumnSet& merged) {
  return std::ranges::all_of(exprs, [&](const Expr* expr) { return respects_equality(*expr, merged); });
}

bool respects_equality(const Call& call, const ColumnSet& merged) {
  bool respects = true;
  for_each_expr(call, [&](const Expr& expr) { respects = respects && respects_equality(expr, merged); });
  return respects;
}

const Expr* make_discriminator(const Expr* value, Literals& literals) {
  // A cast would leave text its collation.
  if (value->type.is_collated()) {
    const Expr* binary = make_leaf(Op::Literal, TypeId::Varchar, literals.constant(Value::of_text("binary")));
    return make_expr(Op::Call, TypeId::Varchar, keep({value, binary}), &builtin("COLLATE"));
  }
  if (!value->type.is_floating()) return make_expr(Op::Cast, TypeId::Varchar, {value});
  // Engines differ on the text of a floating number, but all have ATAN2, which is negative for -0.0.
  const auto number = [&](double constant) {
    return make_leaf(Op::Literal, TypeId::Double, literals.constant(Value::of_floating(constant)));
  };
  const Expr* wide = make_cast(value, TypeId::Double);
  const Expr* angle = make_expr(Op::Call, TypeId::Double, keep({wide, number(-1)}), &builtin("ATAN2"));
  return make_test(Op::Less, {angle, number(0)});
}

}  // namespace tufa::core
