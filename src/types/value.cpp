#include "types/value.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "types/calendar.h"
#include "types/coercion.h"

namespace tufa::core {
namespace {

constexpr auto powers_of_ten = [] {
  std::array<Int128, max_precision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

template <class T>
int order(const T& a, const T& b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

int digit_count(Int128 number) {
  const Int128 magnitude = number < 0 ? -number : number;
  return static_cast<int>(std::ranges::upper_bound(powers_of_ten, magnitude) - powers_of_ten.begin());
}

Type decimal_type_of(const Value& value) {
  Type type = Type::decimal(std::max(digit_count(value.exact), value.scale + 1), value.scale);
  type.is_huge_integer = !value.has_point;
  return type;
}

std::optional<Value> parse_floating(std::string_view digits, bool negative) {
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return Value::of_floating(negative ? -number : number);
}

std::string exact_to_string(const Value& value) {
  if (const auto small = static_cast<int64_t>(value.exact); value.scale == 0 && small == value.exact)
    return std::to_string(small);
  std::string digits = format("{:0{}}", value.exact < 0 ? -value.exact : value.exact, value.scale + 1);
  if (value.scale > 0) digits.insert(digits.size() - value.scale, ".");
  return value.exact < 0 ? "-" + digits : digits;
}

int compare_items(List<Value> a, List<Value> b) {
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (const int first_difference = compare(a[i], b[i])) return first_difference;
  }
  return order(a.size(), b.size());
}

Type common_item_type(List<Value> items) {
  Type common;
  for (const Value& item : items) common = common_type(common, natural_type(item), Purpose::Compare).value_or(common);
  return common;
}

Type row_type_of(List<Value> values) {
  Vec<Field> fields;
  for (const Value& value : values) fields.push_back({unnamed_field(fields.size()), natural_type(value)});
  return Type::row(fields.list());
}

std::string items_to_string(List<Value> items, Type type) {
  size_t position = 0;
  return join(items, ", ", [&](const Value& item) {
    const std::string text = to_string(item, type.child(position++));
    return item.kind == Value::Kind::Text ? quote(text, '\'') : text;
  });
}

}  // namespace

Value Value::of_decimal(Int128 unscaled, int scale) {
  Value value = of_integer(unscaled);
  value.scale = static_cast<uint8_t>(scale);
  value.has_point = true;
  return value;
}

Value Value::of_floating(double number) {
  Value value = of(Kind::Floating, 0);
  value.floating = number;
  return value;
}

Value Value::of_text(std::string_view text) {
  Value value = of(Kind::Text, 0);
  std::construct_at(&value.text, text);
  return value;
}

Value Value::of_interval(Interval interval) {
  Value value = of(Kind::Interval, 0);
  value.interval = interval;
  return value;
}

Value Value::of_array(List<Value> items) {
  Value value = of(Kind::Array, 0);
  std::construct_at(&value.items, items);
  return value;
}

Value Value::of_row(List<Value> fields) {
  Value value = of_array(fields);
  value.kind = Kind::Row;
  return value;
}

double Value::to_double() const {
  return kind == Kind::Floating ? floating : static_cast<double>(exact) / static_cast<double>(power_of_ten(scale));
}

Int128 power_of_ten(int exponent) { return powers_of_ten[static_cast<size_t>(exponent)]; }

bool identical(const Value& a, const Value& b) {
  if (a.kind != b.kind) return false;
  switch (a.kind) {
    case Value::Kind::Floating: return std::bit_cast<uint64_t>(a.floating) == std::bit_cast<uint64_t>(b.floating);
    case Value::Kind::Text: return a.text == b.text;
    case Value::Kind::Interval: return a.interval == b.interval;
    case Value::Kind::Array:
    case Value::Kind::Row: return std::ranges::equal(a.items, b.items, identical);
    default: return a.exact == b.exact && a.scale == b.scale;
  }
}

int compare(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return order(a.is_null(), b.is_null());
  if (a.is_nested()) return compare_items(a.items, b.items);
  if (a.kind == Value::Kind::Floating) return order(a.floating, b.floating);
  return a.kind == Value::Kind::Text ? order(a.text, b.text) : order(a.exact, b.exact);
}

Type natural_type(const Value& value) {
  switch (value.kind) {
    case Value::Kind::Exact:
      if (!value.has_point) {
        if (value.exact >= INT32_MIN && value.exact <= INT32_MAX) return TypeId::Integer;
        if (value.exact >= INT64_MIN && value.exact <= INT64_MAX) return TypeId::BigInt;
      }
      return decimal_type_of(value);
    case Value::Kind::Floating: return TypeId::Double;
    case Value::Kind::Text: return TypeId::Varchar;
    case Value::Kind::Boolean: return TypeId::Boolean;
    case Value::Kind::Date: return TypeId::Date;
    case Value::Kind::Time: return TypeId::Time;
    case Value::Kind::Timestamp: return TypeId::Timestamp;
    case Value::Kind::Interval: return Type::interval(value.interval.micros != 0);
    case Value::Kind::Null: return TypeId::Null;
    case Value::Kind::Array: return common_item_type(value.items).array();
    case Value::Kind::Row: return row_type_of(value.items);
  }
  return {};
}

std::optional<Value> parse_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text == "." || !(is_digit(text[0]) || text[0] == '.')) return std::nullopt;
  Value value;
  for (const char c : text) {
    if (c == '.' && !value.has_point) {
      value.has_point = true;
    } else if (is_digit(c) && value.exact < powers_of_ten[max_precision - 1] && value.scale < max_precision) {
      value.exact = value.exact * 10 + (c - '0');
      if (value.has_point) ++value.scale;
    } else {
      return parse_floating(text, negative);
    }
  }
  if (negative) value.exact = -value.exact;
  return value;
}

std::string to_string(const Value& value, Type type) {
  switch (value.kind) {
    case Value::Kind::Exact: return exact_to_string(value);
    case Value::Kind::Floating:
      return type.is(TypeId::Real) ? format("{}", static_cast<float>(value.floating)) : format("{}", value.floating);
    case Value::Kind::Text: return std::string(value.text);
    case Value::Kind::Boolean: return value.exact != 0 ? "true" : "false";
    case Value::Kind::Date: return format_date(static_cast<int64_t>(value.exact));
    case Value::Kind::Time: return format_time(static_cast<int64_t>(value.exact));
    case Value::Kind::Timestamp:
      return format_timestamp(static_cast<int64_t>(value.exact)) + (type.is(TypeId::TimestampTz) ? "+00" : "");
    case Value::Kind::Interval: return format_interval(value.interval);
    case Value::Kind::Null: return "NULL";
    case Value::Kind::Array: return format("[{}]", items_to_string(value.items, type));
    case Value::Kind::Row: return format("({})", items_to_string(value.items, type));
  }
  return {};
}

}  // namespace tufa::core
