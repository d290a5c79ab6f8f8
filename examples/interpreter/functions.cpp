// The commonest scalar functions.
#include <algorithm>
#include <cctype>
#include <cmath>

#include "interpreter.h"

namespace interpreter {
namespace {

// GREATEST and LEAST pass over NULLs.
Value extreme(const Row& args, std::weak_ordering wanted) {
  Value best;
  for (const Value& arg : args) {
    if (!arg.is_null() && (best.is_null() || compare(arg, best) == wanted)) best = arg;
  }
  return best;
}

Value floor_of(const Value& number) {
  if (number.is<double>()) return std::floor(number.as<double>());
  if (number.is<int64_t>()) return number;
  const auto [unscaled, scale] = number.as<Decimal>();
  return Decimal{unscaled / power_of_ten(scale) - (unscaled % power_of_ten(scale) < 0 ? 1 : 0), 0};
}

Value rounded(const Value& number, int64_t digits) {
  if (digits < 0) refuse("ROUND to tens");
  if (number.is<int64_t>()) return number;
  if (number.is<Decimal>())
    return rescale(number.as<Decimal>(), static_cast<int>(std::min<int64_t>(digits, number.as<Decimal>().scale)));
  const double factor = std::pow(10, digits);
  return std::round(number.as<double>() * factor) / factor;
}

size_t count_of(const Value& count) {
  if (count.as<int64_t>() < 0) refuse("negative positions and lengths");
  return count.as<int64_t>();
}

Value mapped(std::string text, int (*map)(int)) {
  for (char& letter : text) letter = static_cast<char>(map(letter));
  return text;
}

Value substring(const Row& args) {
  const std::string& text = ascii(args[0]);
  const size_t first = count_of(args[1]), skipped = std::min(std::max<size_t>(first, 1) - 1, text.size());
  if (args.size() == 2) return text.substr(skipped);
  return text.substr(0, std::max<size_t>(first + count_of(args[2]), 1) - 1).substr(skipped);
}

Value padded_left(const std::string& text, size_t length, const std::string& filler) {
  if (length <= text.size()) return text.substr(0, length);
  if (filler.empty()) fail("LPAD has nothing to pad with");
  std::string padding;
  while (padding.size() + text.size() < length) padding += filler[padding.size() % filler.size()];
  return padding + text;
}

Value trimmed(const Row& args, bool left, bool right) {
  std::string text = ascii(args[0]);
  const std::string unwanted = args.size() > 1 ? ascii(args[1]) : " ";
  if (right) text.erase(text.find_last_not_of(unwanted) + 1);
  return left ? text.erase(0, text.find_first_not_of(unwanted)) : text;
}

// A NULL among the items is no match, and does not make the answer unknown.
Value array_contains(const Row& args) {
  return std::ranges::any_of(args[0].as<Row>(), [&](const Value& item) { return std::is_eq(compare(item, args[1])); });
}

// A unit comes in any letter case, singular or plural.
std::string unit_in(const Value& literal) {
  std::string unit = mapped(ascii(literal), std::tolower).as<std::string>();
  if (unit.ends_with('s')) unit.pop_back();
  return unit;
}

Instant instant_in(const Value& moment) {
  if (moment.is<Date>()) return instant_of({moment.as<Date>().days * micros_per_day});
  if (!moment.is<Timestamp>()) refuse("fields of a TIME or an INTERVAL");
  return instant_of(moment.as<Timestamp>());
}

Value extract(const std::string& field, const Value& moment) {
  const std::chrono::sys_days day = std::chrono::floor<std::chrono::days>(instant_in(moment));
  const std::chrono::year_month_day date(day);
  if (field == "year") return int64_t{static_cast<int>(date.year())};
  if (field == "month") return int64_t{static_cast<unsigned>(date.month())};
  if (field == "day") return int64_t{static_cast<unsigned>(date.day())};
  if (field == "dow") return int64_t{std::chrono::weekday(day).c_encoding()};
  if (field == "epoch") return std::chrono::duration<double>(instant_in(moment).time_since_epoch()).count();
  refuse("EXTRACT of " + field);
}

Value truncated(const std::string& unit, const Value& moment) {
  const std::chrono::sys_days day = std::chrono::floor<std::chrono::days>(instant_in(moment));
  const std::chrono::year_month_day date(day);
  if (unit == "year") return timestamp_of(std::chrono::sys_days(date.year() / 1 / 1));
  if (unit == "month") return timestamp_of(std::chrono::sys_days(date.year() / date.month() / 1));
  if (unit == "day") return timestamp_of(day);
  refuse("DATE_TRUNC to " + unit);
}

}  // namespace

// Where characters are counted or change case, each must be one byte.
const std::string& ascii(const Value& text) {
  if (std::ranges::any_of(text.as<std::string>(), [](unsigned char byte) { return byte > 127; }))
    refuse("text beyond ASCII");
  return text.as<std::string>();
}

Value call_function(const view::Signature& function, const Row& args) {
  const std::string_view name = function.name;
  if (name == "GREATEST") return extreme(args, std::weak_ordering::greater);
  if (name == "LEAST") return extreme(args, std::weak_ordering::less);
  if (name == "NULLIF") return std::is_eq(compare(args[0], args[1])) ? Value() : args[0];

  // These give NULL if any argument is NULL.
  static const std::map<std::string_view, Value (*)(const Row&)> strict{
      {"ABS", [](const Row& it) { return std::signbit(to_double(it[0])) ? negate(it[0]) : it[0]; }},
      {"FLOOR", [](const Row& it) { return floor_of(it[0]); }},
      {"CEIL", [](const Row& it) { return negate(floor_of(negate(it[0]))); }},
      {"ROUND", [](const Row& it) { return rounded(it[0], it.size() > 1 ? it[1].as<int64_t>() : 0); }},
      {"MOD", [](const Row& it) { return arithmetic(view::ExprKind::Modulo, it[0], it[1]); }},
      {"LENGTH", [](const Row& it) { return Value(std::ssize(ascii(it[0]))); }},
      {"LOWER", [](const Row& it) { return mapped(ascii(it[0]), std::tolower); }},
      {"UPPER", [](const Row& it) { return mapped(ascii(it[0]), std::toupper); }},
      {"LEFT", [](const Row& it) { return Value(ascii(it[0]).substr(0, count_of(it[1]))); }},
      {"SUBSTRING", substring},
      {"POSITION", [](const Row& it) { return Value(static_cast<int64_t>(ascii(it[1]).find(ascii(it[0])) + 1)); }},
      {"LPAD", [](const Row& it) { return padded_left(ascii(it[0]), count_of(it[1]), ascii(it[2])); }},
      {"LTRIM", [](const Row& it) { return trimmed(it, true, false); }},
      {"RTRIM", [](const Row& it) { return trimmed(it, false, true); }},
      {"TRIM", [](const Row& it) { return trimmed(it, true, true); }},
      {"CARDINALITY", [](const Row& it) { return Value(std::ssize(it[0].as<Row>())); }},
      {"ARRAY_CONTAINS", array_contains},
      {"EXTRACT", [](const Row& it) { return extract(unit_in(it[0]), it[1]); }},
      {"YEAR", [](const Row& it) { return extract("year", it[0]); }},
      {"MONTH", [](const Row& it) { return extract("month", it[0]); }},
      {"DAY", [](const Row& it) { return extract("day", it[0]); }},
      {"DATE_TRUNC", [](const Row& it) { return truncated(unit_in(it[0]), it[1]); }},
  };
  if (!strict.contains(name)) refuse(name);
  return std::ranges::any_of(args, &Value::is_null) ? Value() : strict.at(name)(args);
}

}  // namespace interpreter
