#include <cmath>
#include <functional>

#include "types/fold_functions.h"

namespace tufa::core {
namespace {

// Whether `compare` orders these as any engine does, and equal ones are the same. Bytes are held as hexadecimal text.
bool has_plain_order(List<Value> values, Type type) {
  const auto is_a_zero = [](const Value& value) { return value.kind == Value::Kind::Floating && value.floating == 0; };
  return type.is_primitive() && !type.is(TypeId::Varbinary) && !type.is(TypeId::Uuid) &&
         std::ranges::none_of(values, is_a_zero);
}

std::optional<Value> extreme_of(List<Value> values, Type type, int direction) {
  if (!has_plain_order(values, type)) return std::nullopt;
  std::optional<Value> best;
  for (const Value& value : values) {
    if (!value.is_null() && (!best || compare(value, *best) * direction > 0)) best = value;
  }
  return best;
}

enum class Rounding : uint8_t { HalfAwayFromZero, TowardsZero, Down, Up };

double to_whole(double number, Rounding rounding) {
  switch (rounding) {
    case Rounding::HalfAwayFromZero: return std::round(number);
    case Rounding::TowardsZero: return std::trunc(number);
    case Rounding::Down: return std::floor(number);
    case Rounding::Up: return std::ceil(number);
  }
  return number;
}

Int128 rounded_quotient(Int128 dividend, Int128 divisor, Rounding rounding) {
  const Int128 quotient = dividend / divisor;
  const Int128 rest = dividend % divisor;
  switch (rounding) {
    case Rounding::HalfAwayFromZero: return quotient + rest / ((divisor + 1) / 2);
    case Rounding::TowardsZero: return quotient;
    case Rounding::Down: return rest < 0 ? quotient - 1 : quotient;
    case Rounding::Up: return rest > 0 ? quotient + 1 : quotient;
  }
  return quotient;
}

std::optional<Value> round_to_digits(List<Value> arguments, Type result, Rounding rounding) {
  if (any_is_null(arguments)) return std::nullopt;
  const Value& number = arguments[0];
  const Int128 digits = arguments.size() > 1 ? arguments[1].exact : 0;
  // Engines scale a floating number in different ways, and each way has its own error.
  if (number.kind == Value::Kind::Floating)
    return digits == 0 ? convert(Value::of_floating(to_whole(number.floating, rounding)), result) : std::nullopt;
  if (digits >= number.scale) return convert(number, result);
  if (digits < 0) return std::nullopt;
  const int scale = static_cast<int>(digits);
  const Int128 unscaled = rounded_quotient(number.exact, power_of_ten(number.scale - scale), rounding);
  return convert(Value::of_decimal(unscaled, scale), result);
}

template <class Combine>
std::optional<Value> combine_bits(List<Value> arguments, Combine combine) {
  if (any_is_null(arguments)) return std::nullopt;
  return Value::of_integer(combine(arguments[0].exact, arguments[1].exact));
}

// Engines differ on shifting a negative number, and on shifting by its width or more.
bool is_plain_shift(List<Value> arguments, Type type) {
  return !any_is_null(arguments) && arguments[0].exact >= 0 && arguments[1].exact >= 0 &&
         arguments[1].exact < type.bits() - 1;
}

}  // namespace

std::optional<Value> fold_greatest(List<Value> arguments, Type result) { return extreme_of(arguments, result, 1); }
std::optional<Value> fold_least(List<Value> arguments, Type result) { return extreme_of(arguments, result, -1); }

std::optional<Value> fold_null_if(List<Value> arguments, Type result) {
  if (any_is_null(arguments) || arguments[0].kind != arguments[1].kind || arguments[0].scale != arguments[1].scale ||
      !has_plain_order(arguments, result) || compare(arguments[0], arguments[1]) == 0)
    return std::nullopt;
  return convert(arguments[0], result);
}

std::optional<Value> fold_round(List<Value> arguments, Type result) {
  return round_to_digits(arguments, result, Rounding::HalfAwayFromZero);
}
std::optional<Value> fold_trunc(List<Value> arguments, Type result) {
  return round_to_digits(arguments, result, Rounding::TowardsZero);
}
std::optional<Value> fold_floor(List<Value> arguments, Type result) {
  return round_to_digits(arguments, result, Rounding::Down);
}
std::optional<Value> fold_ceil(List<Value> arguments, Type result) {
  return round_to_digits(arguments, result, Rounding::Up);
}

std::optional<Value> fold_sign(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments)) return std::nullopt;
  const double number = arguments[0].to_double();
  return Value::of_integer(number > 0 ? 1 : number < 0 ? -1 : 0);
}

// Only where the result is a whole number that a DOUBLE holds exactly: libraries round any other differently.
std::optional<Value> fold_power(List<Value> arguments, Type /*result*/) {
  constexpr double first_inexact = 9'007'199'254'740'992;
  constexpr double largest_exponent = 53;
  if (any_is_null(arguments)) return std::nullopt;
  const double base = arguments[0].floating;
  const double exponent = arguments[1].floating;
  if (base != std::trunc(base) || exponent != std::trunc(exponent) || exponent < 0 || exponent > largest_exponent)
    return std::nullopt;
  double power = 1;
  for (int i = 0; i < static_cast<int>(exponent); ++i) power *= base;
  return std::abs(power) < first_inexact ? std::optional(Value::of_floating(power)) : std::nullopt;
}

// IEEE 754 says how a square root is rounded.
std::optional<Value> fold_sqrt(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments) || std::signbit(arguments[0].floating)) return std::nullopt;
  return Value::of_floating(std::sqrt(arguments[0].floating));
}

std::optional<Value> fold_bitwise_and(List<Value> arguments, Type /*result*/) {
  return combine_bits(arguments, std::bit_and());
}
std::optional<Value> fold_bitwise_or(List<Value> arguments, Type /*result*/) {
  return combine_bits(arguments, std::bit_or());
}
std::optional<Value> fold_bitwise_xor(List<Value> arguments, Type /*result*/) {
  return combine_bits(arguments, std::bit_xor());
}
std::optional<Value> fold_bitwise_not(List<Value> arguments, Type /*result*/) {
  return any_is_null(arguments) ? std::nullopt : std::optional(Value::of_integer(~arguments[0].exact));
}

std::optional<Value> fold_shift_left(List<Value> arguments, Type result) {
  if (!is_plain_shift(arguments, result)) return std::nullopt;
  return convert(Value::of_integer(arguments[0].exact << arguments[1].exact), result);
}

std::optional<Value> fold_shift_right(List<Value> arguments, Type result) {
  if (!is_plain_shift(arguments, result)) return std::nullopt;
  return Value::of_integer(arguments[0].exact >> arguments[1].exact);
}

}  // namespace tufa::core
