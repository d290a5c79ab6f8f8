#include "types/fold.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "types/calendar.h"
#include "types/op.h"

namespace tufa::core {
namespace {

using Kind = Value::Kind;
using Folded = std::optional<Value>;

Folded fit_exact(Int128 unscaled, int scale, Type type) {
  if (scale > type.scale) {
    const Int128 divisor = power_of_ten(scale - type.scale);
    if (unscaled % divisor != 0) return std::nullopt;
    unscaled /= divisor;
  } else if (scale < type.scale && __builtin_mul_overflow(unscaled, power_of_ten(type.scale - scale), &unscaled)) {
    return std::nullopt;
  }
  if (type.is(TypeId::Decimal)) {
    const Int128 bound = power_of_ten(type.precision);
    return unscaled > -bound && unscaled < bound ? Folded(Value::of_decimal(unscaled, type.scale)) : std::nullopt;
  }
  const Int128 bound = Int128{1} << (type.bits() - 1);
  return unscaled >= -bound && unscaled < bound ? Folded(Value::of_integer(unscaled)) : std::nullopt;
}

Folded fit_floating(double number, Type type) {
  constexpr double largest_real = 3.4e38;
  if (!std::isfinite(number) || (type.is(TypeId::Real) && std::abs(number) > largest_real)) return std::nullopt;
  return Value::of_floating(type.is(TypeId::Real) ? static_cast<float>(number) : number);
}

// Digits and power of ten must both be exact in the target, so that one division rounds as every engine's does.
Folded exact_to_floating(const Value& value, Type type) {
  const bool real = type.is(TypeId::Real);
  const Int128 bound = Int128{1} << (real ? 24 : 53);
  if (value.exact > bound || value.exact < -bound || value.scale > (real ? 10 : 22)) return std::nullopt;
  return fit_floating(value.to_double(), type);
}

Folded timestamp_as(std::optional<int64_t> timestamp, Type type) {
  if (!timestamp) return std::nullopt;
  if (type.is(TypeId::Date)) return Value::of(Kind::Date, day_of(*timestamp));
  return type.is(TypeId::Timestamp) || type.is(TypeId::TimestampTz) ? Folded(Value::of(Kind::Timestamp, *timestamp))
                                                                    : std::nullopt;
}

int64_t timestamp_of(const Value& value) {
  return static_cast<int64_t>(value.exact) * (value.kind == Kind::Date ? micros_per_day : 1);
}

Folded read_boolean(std::string_view text) {
  for (const std::string_view word : {"true", "t", "yes", "y", "1"}) {
    if (equal_ignoring_case(text, word)) return Value::of_boolean(true);
  }
  for (const std::string_view word : {"false", "f", "no", "n", "0"}) {
    if (equal_ignoring_case(text, word)) return Value::of_boolean(false);
  }
  return std::nullopt;
}

// Not by way of an exact number or a wider type, which would lose the sign of zero or round twice.
template <class Floating>
Folded read_floating(std::string_view text, Type type) {
  if (!parse_number(text)) return std::nullopt;
  if (text.starts_with('+')) text.remove_prefix(1);
  Floating number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? fit_floating(number, type) : std::nullopt;
}

// In lower case and with the usual hyphens, so that equal UUIDs are equal text, and sort as it does.
Folded read_uuid(std::string_view text) {
  constexpr size_t length = 36;
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  std::string uuid;
  for (const char c : text) {
    if (c == '-') continue;
    if (!is_digit(c) && (to_lower(c) < 'a' || to_lower(c) > 'f')) return std::nullopt;
    if (uuid.size() == 8 || uuid.size() == 13 || uuid.size() == 18 || uuid.size() == 23) uuid += '-';
    uuid += to_lower(c);
  }
  return uuid.size() == length ? Folded(Value::of_text(keep(uuid))) : std::nullopt;
}

Folded read_text(std::string_view text, Type type) {
  if (type.is(TypeId::Varchar)) {
    return type.length == 0 || text.size() <= type.length ? Folded(Value::of_text(text)) : std::nullopt;
  }
  if (type.is(TypeId::Uuid)) return read_uuid(text);
  if (type.is(TypeId::Enum)) {
    const bool is_label = std::ranges::find(type.labels(), text, &Field::name) != type.labels().end();
    return is_label ? Folded(Value::of_text(text)) : std::nullopt;
  }
  text = trim(text);
  if (type.is(TypeId::TimestampTz)) {
    const std::optional<Instant> instant = parse_instant(text);
    return instant ? Folded(Value::of(Kind::Timestamp, instant->micros)) : std::nullopt;
  }
  if (type.has_date()) return timestamp_as(parse_timestamp(text), type);
  if (type.is(TypeId::Boolean)) return read_boolean(text);
  if (type.is(TypeId::Time)) {
    const auto time = parse_time(text);
    return time ? Folded(Value::of(Kind::Time, *time)) : std::nullopt;
  }
  if (type.is(TypeId::Interval)) {
    const auto interval = parse_interval(text);
    return interval ? Folded(Value::of_interval(*interval)) : std::nullopt;
  }
  if (type.is_floating())
    return type.is(TypeId::Real) ? read_floating<float>(text, type) : read_floating<double>(text, type);
  const Folded number = type.is_exact() ? parse_number(text) : std::nullopt;
  return number ? convert(*number, type) : std::nullopt;
}

Folded convert_items(const Value& nested, Type type) {
  const bool is_row = nested.kind == Kind::Row;
  if (is_row ? type.fields().size() != nested.items.size() : !type.is_array()) return std::nullopt;
  Vec<Value> converted;
  converted.reserve(nested.items.size());
  for (const Value& item : nested.items) {
    const Folded value = convert(item, type.child(converted.size()));
    if (!value) return std::nullopt;
    converted.push_back(*value);
  }
  return is_row ? Value::of_row(converted.list()) : Value::of_array(converted.list());
}

Folded exact_arithmetic(Op op, const Value& a, const Value& b, Type type) {
  Int128 result = 0;
  if (op == Op::Multiply) {
    if (__builtin_mul_overflow(a.exact, b.exact, &result)) return std::nullopt;
    return fit_exact(result, a.scale + b.scale, type);
  }
  const Folded left = fit_exact(a.exact, a.scale, type);
  const Folded right = fit_exact(b.exact, b.scale, type);
  if (!left || !right) return std::nullopt;
  if (op == Op::Add || op == Op::Subtract) {
    if (__builtin_add_overflow(left->exact, op == Op::Add ? right->exact : -right->exact, &result)) return std::nullopt;
  } else {
    if (right->exact == 0) return std::nullopt;
    result = op == Op::Divide ? left->exact / right->exact : left->exact % right->exact;
  }
  return fit_exact(result, type.scale, type);
}

Folded floating_arithmetic(Op op, double a, double b, Type type) {
  switch (op) {
    case Op::Add: return fit_floating(a + b, type);
    case Op::Subtract: return fit_floating(a - b, type);
    case Op::Multiply: return fit_floating(a * b, type);
    default: return b == 0 ? std::nullopt : fit_floating(op == Op::Divide ? a / b : std::fmod(a, b), type);
  }
}

std::optional<Interval> times(Interval interval, Int128 factor) {
  Interval result{};
  if (__builtin_mul_overflow(interval.months, factor, &result.months) ||
      __builtin_mul_overflow(interval.days, factor, &result.days) ||
      __builtin_mul_overflow(interval.micros, factor, &result.micros)) {
    return std::nullopt;
  }
  return result;
}

Folded temporal_arithmetic(Op op, const Value& a, const Value& b, Type type) {
  if (op == Op::Multiply && a.kind == Kind::Interval && b.kind == Kind::Exact) {
    const auto product = times(a.interval, b.exact);
    return product ? Folded(Value::of_interval(*product)) : std::nullopt;
  }
  if (a.kind != Kind::Date && a.kind != Kind::Timestamp) return std::nullopt;
  if (a.kind == Kind::Date && b.kind == Kind::Date) return Value::of_integer(a.exact - b.exact);
  if (b.kind != Kind::Interval && b.kind != Kind::Exact) return std::nullopt;
  const int sign = op == Op::Add ? 1 : -1;
  const auto step = b.kind == Kind::Interval ? times(b.interval, sign) : times({0, sign, 0}, b.exact);
  return step ? timestamp_as(add_interval(timestamp_of(a), *step), type) : std::nullopt;
}

Folded arithmetic(Op op, List<Value> operands, Type type) {
  Folded total = operands[0];
  for (const Value& next : operands.subspan(1)) {
    if (total->kind == Kind::Exact && next.kind == Kind::Exact && type.is_exact()) {
      total = exact_arithmetic(op, *total, next, type);
    } else if (total->kind == Kind::Floating && next.kind == Kind::Floating) {
      total = floating_arithmetic(op, total->floating, next.floating, type);
    } else {
      total = temporal_arithmetic(op, *total, next, type);
    }
    if (!total) break;
  }
  return total;
}

bool has_interval(const Value& value) {
  return value.kind == Kind::Interval || (value.is_nested() && std::ranges::any_of(value.items, has_interval));
}

// Engines disagree on the case of other letters.
bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

}  // namespace

Folded convert(const Value& value, Type type) {
  switch (value.kind) {
    case Kind::Exact:
      if (type.is_exact()) return fit_exact(value.exact, value.scale, type);
      return type.is_floating() ? exact_to_floating(value, type) : std::nullopt;
    case Kind::Floating: return type.is_floating() ? fit_floating(value.floating, type) : std::nullopt;
    case Kind::Text: return read_text(value.text, type);
    case Kind::Boolean:
      if (type.is(TypeId::Boolean)) return value;
      return type.is_integer() ? Folded(Value::of_integer(value.exact)) : std::nullopt;
    case Kind::Date:
    case Kind::Timestamp: return timestamp_as(timestamp_of(value), type);
    case Kind::Time:
    case Kind::Interval: return type.is(natural_type(value).id) ? Folded(value) : std::nullopt;
    case Kind::Null: return value;
    case Kind::Array:
    case Kind::Row: return convert_items(value, type);
  }
  return std::nullopt;
}

Folded fold_cast(List<Value> arguments, Type result) { return convert(arguments[0], result); }

Folded fold_exact_cast(List<Value> arguments, Type result) {
  const List<Value> items = arguments[0].kind == Kind::Array ? arguments[0].items : arguments;
  const auto is_exact = [](const Value& item) { return item.kind == Kind::Exact; };
  if (!std::ranges::all_of(items, is_exact)) return std::nullopt;
  const auto is_ready = [&](const Value& item) {
    return !item.has_point && item.exact >= INT32_MIN && item.exact <= INT32_MAX;
  };
  // The commonest literals of all need no copy.
  const bool wants_integers = result.element().is(TypeId::Integer) || result.element().is(TypeId::BigInt);
  return wants_integers && std::ranges::all_of(items, is_ready) ? arguments[0] : convert(arguments[0], result);
}

Folded fold_nearest(List<Value> arguments, Type result) {
  Vec<Value> items;
  for (const Value& item : arguments[0].items) {
    const Folded number = item.kind == Kind::Floating ? item : parse_number(to_string(item, {}) + "e0");
    items.push_back(number.value_or(item));
  }
  return convert(Value::of_array(items.list()), result);
}

Folded fold_add(List<Value> arguments, Type result) { return arithmetic(Op::Add, arguments, result); }
Folded fold_subtract(List<Value> arguments, Type result) { return arithmetic(Op::Subtract, arguments, result); }
Folded fold_multiply(List<Value> arguments, Type result) { return arithmetic(Op::Multiply, arguments, result); }
Folded fold_divide(List<Value> arguments, Type result) { return arithmetic(Op::Divide, arguments, result); }
Folded fold_modulo(List<Value> arguments, Type result) { return arithmetic(Op::Modulo, arguments, result); }

Folded fold_negate(List<Value> arguments, Type result) {
  const Value& value = arguments[0];
  if (value.kind == Kind::Floating) return Value::of_floating(-value.floating);
  if (value.kind == Kind::Exact) return fit_exact(-value.exact, value.scale, result);
  return temporal_arithmetic(Op::Multiply, value, Value::of_integer(-1), result);
}

Folded fold_abs(List<Value> arguments, Type result) {
  return std::signbit(arguments[0].to_double()) ? fold_negate(arguments, result) : arguments[0];
}

Folded fold_concat(List<Value> arguments, Type /*result*/) {
  // Repeated doubling through nested projections must not build a giant at planning time.
  constexpr size_t longest = 4096;
  std::string text;
  for (const Value& argument : arguments) {
    if (argument.kind != Kind::Text || text.size() + argument.text.size() > longest) return std::nullopt;
    text += argument.text;
  }
  return Value::of_text(keep(text));
}

Folded fold_upper(List<Value> arguments, Type /*result*/) {
  return is_ascii(arguments[0].text) ? Folded(Value::of_text(keep(upper(arguments[0].text)))) : std::nullopt;
}

Folded fold_lower(List<Value> arguments, Type /*result*/) {
  return is_ascii(arguments[0].text) ? Folded(Value::of_text(keep(lower(arguments[0].text)))) : std::nullopt;
}

Folded fold_array(List<Value> arguments, Type /*result*/) { return Value::of_array(keep(arguments)); }
Folded fold_row(List<Value> arguments, Type /*result*/) { return Value::of_row(keep(arguments)); }

Folded fold_array_contains(List<Value> arguments, Type /*result*/) {
  if (has_interval(arguments[1])) return std::nullopt;
  const auto is_wanted = [&](const Value& item) { return compare(item, arguments[1]) == 0; };
  return Value::of_boolean(std::ranges::any_of(arguments[0].items, is_wanted));
}

Folded fold_list(List<Value> arguments, Type /*result*/) {
  Vec<Value> items;
  for (const Value& argument : arguments) {
    items.append(argument.kind == Kind::Array ? argument.items : List<Value>(&argument, 1));
  }
  return Value::of_array(items.list());
}

Folded fold_interval(List<Value> arguments, Type /*result*/) {
  const auto interval = parse_interval(to_string(arguments[0], {}), static_cast<IntervalUnit>(arguments[1].exact),
                                       static_cast<IntervalUnit>(arguments[2].exact));
  return interval ? Folded(Value::of_interval(*interval)) : std::nullopt;
}

}  // namespace tufa::core
