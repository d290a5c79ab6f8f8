#include "substrait/expressions.h"
#include "types/coercion.h"

namespace tufa::core::substrait {
namespace {

// How many digits Substrait and its engines give a result, before they cut that to the most.
int digits_of_result(Op op, Type left, Type right) {
  if (op == Op::Multiply) return left.precision + right.precision + 1;
  return std::max(left.precision - left.scale, right.precision - right.scale) + std::max(left.scale, right.scale) + 1;
}

}  // namespace

Term Expressions::arithmetic(Op op, const Term& left, const Term& right) {
  const std::optional<Arithmetic> types = resolve_arithmetic(op, left.type, right.type);
  if (!types) target.cannot_say(format("{} of {}", name_of(op), excerpt(to_string(left.type))));
  const Term a = left.type.is(TypeId::Interval) ? left : convert(left, types->left);
  Term b = right.type.is(TypeId::Interval) ? right : convert(right, types->right);
  if (!a.type.is_number() || !b.type.is_number()) return temporal_arithmetic(op, a, b, types->result);
  // An engine may evaluate both branches of a CASE that keeps a zero away. So dividing by it gives NULL, as in DuckDB.
  if (is_division(op) && !target.is_specification &&
      (right.constant == nullptr ||
       right.constant.passes([](const Value& divisor) { return divisor.to_double() == 0; })))
    b = only_if(compare(Op::NotEqual, b, b.type.is_floating() ? real(0, b.type) : integer(0, b.type)), b);
  if (types->result.is_integer()) return integer_arithmetic(op, a, b);
  if (types->result.is(TypeId::Decimal) && op != Op::Modulo) return decimal_arithmetic(op, a, b, types->result);
  return call(name_of(op), types->result, {a, b});
}

Term Expressions::integer_arithmetic(Op op, const Term& left, const Term& right) {
  const Type result = left.type;
  if (target.is_specification) return call(name_of(op), result, {left, right});
  if (is_division(op)) {
    if (has(name_of(op), result)) return call(name_of(op), result, {left, right});
    return arithmetic(Op::Subtract, left, arithmetic(Op::Multiply, call("DIVIDE", result, {left, right}), right));
  }
  if (!target.wraps_integers) return call(name_of(op), result, {left, right});
  // The wider type holds any result, and the cast back fails on overflow.
  if (result.is(TypeId::BigInt)) return cast(arithmetic(op, cast(left, result.as_decimal()), right), result);
  return cast(call(name_of(op), TypeId::BigInt, {cast(left, TypeId::BigInt), cast(right, TypeId::BigInt)}), result);
}

Term Expressions::decimal_arithmetic(Op op, Term left, Term right, Type result) {
  // A value that does not fit the narrower type is an error.
  while (target.limits_decimals && digits_of_result(op, left.type, right.type) > max_precision) {
    Term& wider = left.type.precision - left.type.scale > right.type.precision - right.type.scale ? left : right;
    const int excess = digits_of_result(op, left.type, right.type) - max_precision;
    const int whole_digits = wider.type.precision - wider.type.scale;
    if (whole_digits <= 1) target.cannot_say(format("{} with so many digits after the point", name_of(op)));
    wider =
        checked_cast(wider, Type::decimal(wider.type.precision - std::min(excess, whole_digits / 2), wider.type.scale));
  }
  const int digits = digits_of_result(op, left.type, right.type);
  // Past the most digits, the standard functions give up all but six after the point.
  constexpr int least_standard_scale = 6;
  if (target.is_specification && digits > max_precision && result.scale > least_standard_scale)
    return own_call(name_of(op), result, {{left, right}});
  const Term value = call(name_of(op), Type::decimal(std::min(digits, max_precision), result.scale), {left, right});
  // An engine may leave out a product by 1.0, and its scale with it.
  return op == Op::Multiply && !target.is_specification ? forced_cast(value, result) : cast(value, result);
}

Term Expressions::plus_days(const Term& date, Op op, const Term& days) {
  return cast(arithmetic(op, days_since_epoch(date), convert(days, TypeId::Integer)), TypeId::Date);
}

Term Expressions::temporal_arithmetic(Op op, const Term& left, const Term& right, Type result) {
  if (target.is_specification) return own_call(name_of(op), result, {{left, right}});
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the two commute.
  if (op == Op::Add && !left.type.has_date() && right.type.has_date())
    return temporal_arithmetic(op, right, left, result);
  if (left.type.is(TypeId::Date) && right.type.is_integer()) return plus_days(left, op, right);
  if (left.type.is(TypeId::Date) && right.type.is(TypeId::Date))
    return cast(arithmetic(op, days_since_epoch(left), days_since_epoch(right)), result);
  if (!left.type.has_date() || !right.type.is(TypeId::Interval) || right.constant == nullptr)
    target.cannot_say(format("{} of {} and {}", name_of(op), to_string(left.type), to_string(right.type)));
  const Interval span = right.constant->interval;
  if (result.is(TypeId::Date) && span.months == 0) return plus_days(left, op, integer(span.days, TypeId::Integer));
  return call(name_of(op), result, {cast(left, result), right});
}

}  // namespace tufa::core::substrait
