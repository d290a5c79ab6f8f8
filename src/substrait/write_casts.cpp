#include "substrait/expressions.h"

namespace tufa::core::substrait {
namespace {

// Whether an engine's own cast gives tufa's value or an error.
bool engines_cast_alike(Type from, Type to) {
  // A DECIMAL with no whole digit has no zero before its point.
  if (to.is(TypeId::Varchar)) {
    return from.is_integer() || from.is(TypeId::Boolean) || from.is(TypeId::Date) ||
           (from.is(TypeId::Decimal) && from.precision > from.scale);
  }
  if (from.is(TypeId::Varchar)) return to.is_number() || to.is(TypeId::Boolean) || to.has_date();
  if (from.is(TypeId::Boolean)) return to.is_integer() || to.is_floating();
  if (to.is(TypeId::Boolean)) return from.is_integer();
  return (from.is_number() && to.is_number()) || (from.has_date() && to.has_date());
}

}  // namespace

// An engine rounds a decimal as tufa does, or not at all. In a comparison it may drop the cast, but not this sum.
Term Expressions::with_fewer_decimals(const Term& value, Type to) {
  if (!target.rounds_decimals) target.cannot_say("rounding a DECIMAL");
  const Type rounded =
      Type::decimal(std::min(value.type.precision - value.type.scale + to.scale + 1, max_precision), to.scale);
  return convert(arithmetic(Op::Add, forced_cast(value, rounded), integer(0, rounded)), to);
}

Term Expressions::rounded_to_even(const Term& value) {
  const auto round = [&](const Term& each) { return call("ROUND", TypeId::Double, {each}); };
  const Term distance = call("ABS", TypeId::Double, {arithmetic(Op::Subtract, round(value), value)});
  const Term even = arithmetic(Op::Multiply, round(arithmetic(Op::Divide, value, real(2))), real(2));
  return pick({test("EQUALS", {distance, real(0.5)}), even, round(value)});
}

Term Expressions::convert(const Term& value, Type to) {
  const Type from = value.type;
  if (!has_type(to)) target.cannot_say(format("the type {}", excerpt(to_string(to))));
  if (from.is(TypeId::Null) || (value.constant != nullptr && value.constant->is_null())) return null(to);
  if (to.is(TypeId::Varchar) && to.length > 0) {
    if (from.is(TypeId::Varchar) && from.length > 0 && from.length <= to.length) return value;
    return call("SUBSTRING forward", to, {convert(value, TypeId::Varchar), integer(1), integer(to.length)});
  }
  // A type here has no lengths and no names within it.
  if (to.is_nested() && from != to) {
    const auto has_details = [](Type each) { return each.is_struct() || (each.is_string() && each.length > 0); };
    if (to.contains(has_details)) target.cannot_say(format("a CAST to {}", excerpt(to_string(to))));
  }
  if (target.is_specification || same_representation(from, to)) return cast(value, to);
  if (!engines_cast_alike(from, to))
    target.cannot_say(format("a CAST of {} to {}", excerpt(to_string(from)), excerpt(to_string(to))));
  if (from.is(TypeId::Decimal) && to.is_exact() && to.scale < from.scale) return with_fewer_decimals(value, to);
  if (from.is_floating() && to.is_integer()) return cast(rounded_to_even(cast(value, TypeId::Double)), to);
  if (from.is_integer() && to.is(TypeId::Decimal) && target.limits_decimals)
    return cast(cast(value, from.as_decimal()), to);
  return cast(value, to);
}

}  // namespace tufa::core::substrait
