#include "planner/api/constants.h"

#include <charconv>
#include <cmath>

#include "parser/scanner.h"
#include "types/calendar.h"
#include "types/fold.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

using Bytes = std::vector<std::byte>;
using Items = std::vector<Constant>;

// The years 1 to 9999, which every dialect can write.
constexpr int64_t first_day = -719'162;
constexpr int64_t last_day = 2'932'896;

struct ToValue {
  static void require(bool holds, std::string_view what) {
    if (!holds) fail(Code::BadLiteral, {}, format("this {} is out of range", what));
  }

  Value operator()(std::monostate /*null*/) const { return Value::null(); }
  Value operator()(bool truth) const { return Value::of_boolean(truth); }
  Value operator()(int64_t number) const { return Value::of_integer(number); }
  Value operator()(double number) const {
    if (std::isfinite(number)) return Value::of_floating(number);
    return Value::of_text(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
  }
  Value operator()(view::Decimal number) const {
    const Int128 bound = power_of_ten(max_precision);
    require(number.scale >= 0 && number.scale <= max_precision && number.unscaled > -bound && number.unscaled < bound,
            "DECIMAL");
    return Value::of_decimal(number.unscaled, number.scale);
  }
  Value operator()(const std::string& text) const {
    check_utf8(text);
    return Value::of_text(keep(text));
  }
  Value operator()(const Bytes& bytes) const {
    return Value::of_text(
        keep(join(bytes, "", [](std::byte byte) { return format("{:02X}", static_cast<int>(byte)); })));
  }
  Value operator()(view::Date date) const {
    require(date.days >= first_day && date.days <= last_day, "DATE");
    return Value::of(Value::Kind::Date, date.days);
  }
  Value operator()(view::Time time) const {
    require(time.micros >= 0 && time.micros < micros_per_day, "TIME");
    return Value::of(Value::Kind::Time, time.micros);
  }
  Value operator()(view::Timestamp moment) const {
    require(moment.micros >= first_day * micros_per_day && moment.micros < (last_day + 1) * micros_per_day,
            "TIMESTAMP");
    return Value::of(Value::Kind::Timestamp, moment.micros);
  }
  Value operator()(view::Interval interval) const {
    return Value::of_interval({interval.months, interval.days, interval.micros});
  }
  Value operator()(const Items& items) const {
    Workspace::check_stack();
    Vec<Value> values;
    for (const Constant& item : items) values.push_back(to_value(item));
    return Value::of_array(values.list());
  }
};

// `convert` does what CAST would, which for some pairs of types changes the value.
std::optional<Value> convert_exactly(const Value& value, Type type, const Options& options) {
  using Kind = Value::Kind;
  if (value.kind == Kind::Text) {
    if (type.is(TypeId::Varchar) || type.is(TypeId::Json)) return value;
    const std::optional<Instant> instant =
        type.is(TypeId::TimestampTz) ? parse_instant(trim(value.text)) : std::nullopt;
    if (instant && !instant->has_offset && !is_utc(options.time_zone))
      refuse({}, "text without an offset as a TIMESTAMP WITH TIME ZONE outside UTC",
             "add the offset, or give a Timestamp");
  }
  if (value.kind == Kind::Floating && type.is_exact()) {
    const std::optional<Value> digits = parse_number(format("{}", value.floating));
    return digits ? convert(*digits, type) : std::nullopt;
  }
  if (value.kind == Kind::Exact && type.is_floating()) return convert(Value::of_text(keep(to_string(value, {}))), type);
  if (value.kind == Kind::Boolean && !type.is(TypeId::Boolean)) return std::nullopt;
  if (value.kind == Kind::Timestamp && type.is(TypeId::Date) && value.exact % micros_per_day != 0) return std::nullopt;
  if (value.kind == Kind::Date && type.is(TypeId::TimestampTz) && !is_utc(options.time_zone)) return std::nullopt;
  return convert(value, type);
}

}  // namespace

Value to_value(const Constant& constant) {
  return std::visit(ToValue(), static_cast<const Constant::variant&>(constant));
}

Value to_value(const Constant& constant, Type type, const Options& options) {
  const auto* items = std::get_if<Items>(&constant);
  if (items != nullptr && (type.is_array() || (type.is(TypeId::Row) && type.fields().size() == items->size()))) {
    Vec<Value> values;
    for (const Constant& item : *items) values.push_back(to_value(item, type.child(values.size()), options));
    return type.is_array() ? Value::of_array(values.list()) : Value::of_row(values.list());
  }
  const Value value = to_value(constant);
  std::optional<Value> converted;
  if (std::holds_alternative<Bytes>(constant)) {
    if (type.is(TypeId::Varbinary)) converted = value;
  } else if (std::holds_alternative<double>(constant) && value.kind == Value::Kind::Text) {
    if (type.is_floating()) converted = value;
  } else if (items == nullptr) {
    converted = convert_exactly(value, type, options);
  }
  if (converted) return *converted;
  const std::string shown = items != nullptr ? "this list" : excerpt(to_string(value, {}));
  fail(Code::BadLiteral, {},
       format("{} is not a value of type {}", value.kind == Value::Kind::Text ? quote(shown, '\'') : shown,
              excerpt(to_string(type))));
}

Constant to_constant(const Value& value, Type type) {
  const auto count = static_cast<int64_t>(value.exact);
  switch (value.kind) {
    case Value::Kind::Exact:
      if (type.is(TypeId::Decimal))
        return view::Decimal{value.exact * power_of_ten(type.scale - value.scale), type.scale};
      return count;
    case Value::Kind::Floating: return value.floating;
    case Value::Kind::Text: {
      if (!type.is(TypeId::Varbinary)) return std::string(value.text);
      Bytes bytes(value.text.size() / 2);
      for (size_t i = 0; i < bytes.size(); ++i)
        std::from_chars(&value.text[2 * i], &value.text[2 * i] + 2, reinterpret_cast<uint8_t&>(bytes[i]), 16);
      return bytes;
    }
    case Value::Kind::Boolean: return count != 0;
    case Value::Kind::Date: return view::Date{static_cast<int32_t>(count)};
    case Value::Kind::Time: return view::Time{count};
    case Value::Kind::Timestamp: return view::Timestamp{count};
    case Value::Kind::Interval:
      return view::Interval{value.interval.months, value.interval.days, value.interval.micros};
    case Value::Kind::Null: return {};
    case Value::Kind::Array:
    case Value::Kind::Row: break;
  }
  Items items;
  for (const Value& item : value.items) items.push_back(to_constant(item, type.child(items.size())));
  return items;
}

}  // namespace tufa::core
