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

// Where Arrow's C++ library writes a decimal with an exponent.
constexpr int most_plain_decimals = 6;

Int128 greatest_of(Type type) {
  return type.is_integer() ? (Int128{1} << (type.bits() - 1)) - 1 : power_of_ten(type.precision) - 1;
}

}  // namespace

// Of exact numbers, to a type with as many digits after the point.
Term Expressions::checked_cast(const Term& value, Type to) {
  if (!target.casts_unchecked) return cast(value, to);
  const Int128 greatest = greatest_of(to) / power_of_ten(to.scale - value.type.scale);
  if (greatest >= greatest_of(value.type)) return cast(value, to);
  const auto bound = [&](Int128 unscaled) {
    return literal(Value::of_decimal(unscaled, value.type.scale), value.type);
  };
  const Term is_outside = either(test("GREATER_THAN", {value, bound(greatest)}),
                                 test("LESS_THAN", {value, bound(-greatest - (to.is_integer() ? 1 : 0))}));
  return unless_error(is_outside, "a number is out of range", cast(value, to));
}

// The consumer multiplies by the inverse of the scale, which misses the nearest double. So its digits are found again,
// where a double can hold them, and divided.
Term Expressions::decimal_as_double(const Term& value) {
  const Term scale = real(static_cast<double>(power_of_ten(value.type.scale)));
  const auto apply = [&](std::string_view name, TermList args) { return call(name, TypeId::Double, args); };
  const Term digits =
      apply("FLOOR", {apply("PLUS", {apply("TIMES", {cast(value, TypeId::Double), scale}), real(0.5)})});
  return apply("DIVIDE", {digits, scale});
}

// tufa ignores an offset in the text, and the consumer would apply it.
Term Expressions::text_as_moment(const Term& value, Type to) {
  if (!has("LIKE", value.type)) return cast(value, to);
  const Term has_offset = either(test("LIKE", {value, text("%:%+%")}), test("LIKE", {value, text("%:%-%")}));
  return unless_error(has_offset, "the text of a timestamp has an offset", cast(value, to));
}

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
  if (from.is(TypeId::Null) || (value.constant != nullptr && value.constant.is_null())) return null(to);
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
  const bool would_round = to.is(TypeId::Decimal) && !from.is_exact();
  const bool has_exponent = to.is(TypeId::Varchar) && from.scale > most_plain_decimals;
  if (!engines_cast_alike(from, to) || (!target.rounds_decimals && (would_round || has_exponent)))
    target.cannot_say(format("a CAST of {} to {}", excerpt(to_string(from)), excerpt(to_string(to))));
  if (from.is(TypeId::Decimal) && to.is_exact() && to.scale < from.scale) return with_fewer_decimals(value, to);
  if (from.is_floating() && to.is_integer()) return cast(rounded_to_even(cast(value, TypeId::Double)), to);
  if (from.is(TypeId::Varchar) && to.has_date()) return text_as_moment(value, to);
  if (from.scale > 0 && to.is_floating() && !target.rounds_decimals) return cast(decimal_as_double(value), to);
  if (from.is_integer() && to.is(TypeId::Decimal) && target.limits_decimals)
    return checked_cast(cast(value, from.as_decimal()), to);
  return from.is_exact() && to.is_exact() ? checked_cast(value, to) : cast(value, to);
}

}  // namespace tufa::core::substrait
