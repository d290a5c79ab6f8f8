// Arithmetic and casts. The plan gives operands one kind of type, but two decimals may differ in scale.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "interpreter.h"

namespace interpreter {
namespace {

using view::ExprKind;

Int128 exact(ExprKind kind, Int128 a, Int128 b) {
  if (kind == ExprKind::Divide) return a / b;
  if (kind == ExprKind::Modulo) return a % b;
  Int128 result = 0;
  if (kind == ExprKind::Add        ? __builtin_add_overflow(a, b, &result)
      : kind == ExprKind::Subtract ? __builtin_sub_overflow(a, b, &result)
                                   : __builtin_mul_overflow(a, b, &result))
    fail("overflow");
  return result;
}

template <class Integer>
Integer narrow(Int128 number) {
  if (static_cast<Integer>(number) != number) fail("overflow");
  return static_cast<Integer>(number);
}

double floating(ExprKind kind, double a, double b) {
  if (kind == ExprKind::Add) return a + b;
  if (kind == ExprKind::Subtract) return a - b;
  if (kind == ExprKind::Multiply) return a * b;
  return kind == ExprKind::Divide ? a / b : std::fmod(a, b);
}

Decimal decimal(ExprKind kind, Decimal a, Decimal b) {
  if (kind == ExprKind::Multiply) return {exact(kind, a.unscaled, b.unscaled), a.scale + b.scale};
  const int scale = std::max(a.scale, b.scale);
  return {exact(kind, rescale(a, scale).unscaled, rescale(b, scale).unscaled), scale};
}

Timestamp midnight_of(Date date) { return {narrow<int64_t>(Int128{date.days} * micros_per_day)}; }

Date date_of(Timestamp timestamp) {
  return {narrow<int32_t>(std::chrono::floor<std::chrono::days>(instant_of(timestamp)).time_since_epoch().count())};
}

// Months come first, and a day that the new month lacks becomes its last.
Timestamp shifted(Timestamp timestamp, Interval by) {
  using namespace std::chrono;
  const sys_days old_day = floor<days>(instant_of(timestamp));
  const year_month_day moved = year_month_day(old_day) + months(by.months);
  const sys_days new_day = moved.ok() ? sys_days(moved) : sys_days(moved.year() / moved.month() / last);
  return {
      narrow<int64_t>(Int128{(new_day - old_day).count() + by.days} * micros_per_day + timestamp.micros + by.micros)};
}

Value calendar(ExprKind kind, const Value& a, const Value& b) {
  if (a.is<Date>() && b.is<Date>()) return int64_t{a.as<Date>().days} - b.as<Date>().days;
  if (a.is<Timestamp>() && b.is<Timestamp>()) {
    const auto micros = narrow<int64_t>(Int128{a.as<Timestamp>().micros} - b.as<Timestamp>().micros);
    return Interval{0, narrow<int32_t>(micros / micros_per_day), micros % micros_per_day};
  }
  const Value step = kind == ExprKind::Subtract ? negate(b) : b;
  if (a.is<Date>() && b.is<int64_t>()) return Date{narrow<int32_t>(Int128{a.as<Date>().days} + step.as<int64_t>())};
  if (a.is<Date>() && b.is<Interval>()) return date_of(shifted(midnight_of(a.as<Date>()), step.as<Interval>()));
  if (a.is<Timestamp>() && b.is<Interval>()) return shifted(a.as<Timestamp>(), step.as<Interval>());
  refuse("arithmetic on " + to_text(a) + " and " + to_text(b));
}

// Of a truth value, an integer or a decimal.
Decimal to_decimal(const Value& number) {
  if (number.is<Decimal>()) return number.as<Decimal>();
  return {number.is<bool>() ? int64_t{number.as<bool>()} : number.as<int64_t>(), 0};
}

template <class T>
T parse(const std::string& text, const view::Type& type) {
  T value{};
  std::istringstream in(text);
  if (!(in >> std::boolalpha >> value) || !(in >> std::ws).eof())
    fail("cannot read " + text + " as " + type.to_string());
  return value;
}

}  // namespace

// Division by zero is the engine's affair. Here it gives NULL, unless the numbers are floating.
Value arithmetic(ExprKind kind, const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return {};
  if (a.is<std::string>()) return a.as<std::string>() + b.as<std::string>();
  if (a.is<double>()) return floating(kind, a.as<double>(), b.as<double>());
  if (a.index() != b.index() || !(a.is<int64_t>() || a.is<Decimal>())) return calendar(kind, a, b);
  if ((kind == ExprKind::Divide || kind == ExprKind::Modulo) && to_decimal(b).unscaled == 0) return {};
  if (a.is<Decimal>()) return decimal(kind, a.as<Decimal>(), b.as<Decimal>());
  return narrow<int64_t>(exact(kind, a.as<int64_t>(), b.as<int64_t>()));
}

Value negate(const Value& value) {
  if (value.is<double>()) return -value.as<double>();
  if (value.is<Decimal>()) return Decimal{-value.as<Decimal>().unscaled, value.as<Decimal>().scale};
  if (value.is<int64_t>()) return narrow<int64_t>(-Int128{value.as<int64_t>()});
  const auto& [months, days, micros] = value.as<Interval>();
  return Interval{narrow<int32_t>(-Int128{months}), narrow<int32_t>(-Int128{days}), narrow<int64_t>(-Int128{micros})};
}

// Halves round away from zero.
Decimal rescale(Decimal number, int scale) {
  const Int128 factor = power_of_ten(std::abs(scale - number.scale));
  if (scale >= number.scale) return {exact(ExprKind::Multiply, number.unscaled, factor), scale};
  return {(number.unscaled + (number.unscaled < 0 ? -factor : factor) / 2) / factor, scale};
}

double to_double(const Value& number) {
  if (number.is<double>()) return number.as<double>();
  const auto [unscaled, scale] = to_decimal(number);
  return static_cast<double>(unscaled) / static_cast<double>(power_of_ten(scale));
}

Value cast(const Value& value, const view::Type& type) {
  if (value.is_null()) return {};
  const bool is_text = value.is<std::string>(),
             is_exact = value.is<bool>() || value.is<int64_t>() || value.is<Decimal>();
  switch (type.kind()) {
    case TypeKind::Boolean: return is_text ? parse<bool>(to_text(value), type) : to_double(value) != 0;
    case TypeKind::TinyInt:
    case TypeKind::SmallInt:
    case TypeKind::Integer:
    case TypeKind::BigInt:
      if (is_text) return parse<int64_t>(to_text(value), type);
      if (is_exact) return narrow<int64_t>(rescale(to_decimal(value), 0).unscaled);
      break;
    case TypeKind::Decimal:
      if (is_exact) return rescale(to_decimal(value), type.scale());
      break;
    case TypeKind::Real:
      return double{is_text ? parse<float>(to_text(value), type) : static_cast<float>(to_double(value))};
    case TypeKind::Double: return is_text ? parse<double>(to_text(value), type) : to_double(value);
    case TypeKind::Varchar:
      if (!is_text && !is_exact && !value.is<Date>()) break;
      if (const std::optional<uint32_t> length = type.length()) return ascii(to_text(value)).substr(0, *length);
      return to_text(value);
    case TypeKind::Date:
      if (value.is<Timestamp>()) return date_of(value.as<Timestamp>());
      if (value.is<Date>()) return value;
      break;
    case TypeKind::Timestamp:
      if (value.is<Date>()) return midnight_of(value.as<Date>());
      if (value.is<Timestamp>()) return value;
      break;
    case TypeKind::Array: {
      Row items = value.as<Row>();
      for (Value& item : items) item = cast(item, type.element());
      return items;
    }
    default: break;
  }
  refuse("CAST of " + to_text(value) + " to " + type.to_string());
}

}  // namespace interpreter
