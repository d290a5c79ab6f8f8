#include <array>
#include <cmath>
#include <string>

#include "types/calendar.h"
#include "types/date_part.h"
#include "types/fold_functions.h"

namespace tufa::core {
namespace {

// The year, the month, the day, the hour, the minute and the second.
using ClockFields = std::array<int64_t, 6>;
// Their codes in a format, after the %.
constexpr std::string_view field_codes = "YmdHMS";

// Of a date, a timestamp, or a time, which falls on the first day of 1970.
int64_t micros_of(const Value& moment) {
  return static_cast<int64_t>(moment.exact) * (moment.kind == Value::Kind::Date ? micros_per_day : 1);
}

int64_t floor_quotient(int64_t dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

ClockFields fields_of(int64_t micros) {
  const int64_t day = day_of(micros);
  const CivilDate date = civil_date(day);
  const int64_t seconds = (micros - day * micros_per_day) / micros_per_second;
  return {date.year, date.month, date.day, seconds / 3600, seconds / 60 % 60, seconds % 60};
}

std::optional<Value> timestamp_from(const ClockFields& fields) {
  const auto [year, month, day, hour, minute, second] = fields;
  const std::optional<int64_t> days = days_since_epoch({year, month, day});
  if (!days || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) return std::nullopt;
  return Value::of(Value::Kind::Timestamp,
                   *days * micros_per_day + (hour * 3600 + minute * 60 + second) * micros_per_second);
}

std::optional<Value> timestamp_in_range(Int128 micros) {
  return is_in_calendar(micros) ? std::optional(Value::of(Value::Kind::Timestamp, micros)) : std::nullopt;
}

// 0 for a Monday. 1970 began on a Thursday.
int64_t days_since_monday(int64_t day) { return day + 3 - floor_quotient(day + 3, 7) * 7; }

int64_t day_of_year(int64_t day) { return day - days_since_epoch({civil_date(day).year, 1, 1}).value_or(day) + 1; }

int64_t months_since_year_zero(int64_t micros) {
  const CivilDate date = civil_date(day_of(micros));
  return date.year * 12 + date.month - 1;
}

std::optional<int64_t> whole_part(std::string_view part, int64_t micros) {
  const auto [year, month, day_of_month, hour, minute, second] = fields_of(micros);
  const int64_t day = day_of(micros);
  // A week belongs to the year of its Thursday.
  const int64_t thursday = day - days_since_monday(day) + 3;
  const int64_t micros_of_minute = (micros - day * micros_per_day) % (60 * micros_per_second);
  const auto parts = std::to_array<std::pair<std::string_view, int64_t>>({
      {"YEAR", year},
      {"QUARTER", (month + 2) / 3},
      {"MONTH", month},
      {"DAY", day_of_month},
      {"HOUR", hour},
      {"MINUTE", minute},
      {"SECOND", second},
      {"MILLISECOND", micros_of_minute / 1000},
      {"MICROSECOND", micros_of_minute},
      {"DAYOFYEAR", day_of_year(day)},
      {"DOW", (days_since_monday(day) + 1) % 7},
      {"ISODOW", days_since_monday(day) + 1},
      {"WEEK", (day_of_year(thursday) + 6) / 7},
      {"ISOYEAR", civil_date(thursday).year},
  });
  for (const auto& [name, value] : parts) {
    if (name == part) return value;
  }
  return std::nullopt;
}

// What the first argument names. Engines start decades and centuries in different years, and those have no unit.
std::optional<IntervalUnit> unit_argument(List<Value> arguments) {
  const std::optional<DatePart> part = any_is_null(arguments) ? std::nullopt : date_part_named(arguments[0].text);
  return part ? part->unit : std::nullopt;
}

// How many units have begun since some fixed one. Not for weeks.
int64_t units_begun(IntervalUnit unit, int64_t micros) {
  const Interval size = size_of(unit);
  if (size.months > 0) return months_since_year_zero(micros) / size.months;
  return floor_quotient(micros, size.days * micros_per_day + size.micros);
}

// The position in ClockFields of what the format's code at `percent` stands for.
std::optional<size_t> field_at(std::string_view pattern, size_t percent) {
  const size_t field = percent + 1 < pattern.size() ? field_codes.find(pattern[percent + 1]) : std::string_view::npos;
  return field == std::string_view::npos ? std::nullopt : std::optional(field);
}

size_t digits_of_field(size_t field) { return field == 0 ? 4 : 2; }

}  // namespace

std::optional<Value> fold_part(std::string_view part, const Value& moment) {
  if (moment.is_null() || moment.kind == Value::Kind::Interval) return std::nullopt;
  const int64_t micros = micros_of(moment);
  if (part == "EPOCH") {
    const int64_t seconds = micros / micros_per_second;
    return micros % micros_per_second == 0 ? convert(Value::of_integer(seconds), TypeId::Double) : std::nullopt;
  }
  const std::optional<int64_t> value = whole_part(part, micros);
  return value ? std::optional(Value::of_integer(*value)) : std::nullopt;
}

std::optional<Value> fold_extract(List<Value> arguments, Type /*result*/) {
  const std::optional<DatePart> part = any_is_null(arguments) ? std::nullopt : date_part_named(arguments[0].text);
  return part ? fold_part(part->name, arguments[1]) : std::nullopt;
}

std::optional<Value> fold_date_trunc(List<Value> arguments, Type /*result*/) {
  const std::optional<IntervalUnit> unit = unit_argument(arguments);
  if (!unit) return std::nullopt;
  const int64_t micros = micros_of(arguments[1]);
  if (*unit == IntervalUnit::Week)
    return timestamp_in_range(Int128{day_of(micros) - days_since_monday(day_of(micros))} * micros_per_day);
  const Interval size = size_of(*unit);
  const int64_t begun = units_begun(*unit, micros);
  if (size.months == 0) return timestamp_in_range(Int128{begun} * (size.days * micros_per_day + size.micros));
  return timestamp_from({begun * size.months / 12, begun * size.months % 12 + 1, 1, 0, 0, 0});
}

std::optional<Value> fold_date_diff(List<Value> arguments, Type /*result*/) {
  const std::optional<IntervalUnit> unit = unit_argument(arguments);
  if (!unit || *unit == IntervalUnit::Week) return std::nullopt;
  return Value::of_integer(units_begun(*unit, micros_of(arguments[2])) - units_begun(*unit, micros_of(arguments[1])));
}

std::optional<Value> fold_last_day(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments)) return std::nullopt;
  const int64_t next_month = months_since_year_zero(micros_of(arguments[0])) + 1;
  const std::optional<int64_t> first = days_since_epoch({next_month / 12, next_month % 12 + 1, 1});
  return first ? std::optional(Value::of(Value::Kind::Date, *first - 1)) : std::nullopt;
}

std::optional<Value> fold_make_date(List<Value> arguments, Type result) {
  const std::optional<Value> midnight = arguments.size() == 3 ? fold_make_timestamp(arguments, {}) : std::nullopt;
  return midnight ? convert(*midnight, result) : std::nullopt;
}

std::optional<Value> fold_make_timestamp(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments)) return std::nullopt;
  if (arguments.size() == 1) return timestamp_in_range(arguments[0].exact);
  ClockFields fields{};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const double number = arguments[i].to_double();
    if (number != std::trunc(number) || std::abs(number) > INT32_MAX) return std::nullopt;
    fields[i] = static_cast<int64_t>(number);
  }
  return timestamp_from(fields);
}

std::optional<Value> fold_epoch_millis(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments) || arguments[0].kind == Value::Kind::Interval || micros_of(arguments[0]) % 1000 != 0)
    return std::nullopt;
  return Value::of_integer(micros_of(arguments[0]) / 1000);
}

std::optional<Value> fold_from_epoch_millis(List<Value> arguments, Type /*result*/) {
  return any_is_null(arguments) ? std::nullopt : timestamp_in_range(arguments[0].exact * 1000);
}

std::optional<Value> fold_strftime(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments) || arguments[1].kind != Value::Kind::Text) return std::nullopt;
  const ClockFields fields = fields_of(micros_of(arguments[0]));
  const std::string_view pattern = arguments[1].text;
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      text += pattern[i];
      continue;
    }
    const std::optional<size_t> field = field_at(pattern, i++);
    if (!field) return std::nullopt;
    text += format("{:0{}}", fields[*field], digits_of_field(*field));
  }
  return Value::of_text(keep(text));
}

// Only for text that is just what STRFTIME would write, with a year and no field twice.
std::optional<Value> fold_strptime(List<Value> arguments, Type /*result*/) {
  if (any_is_null(arguments)) return std::nullopt;
  std::string_view rest = arguments[0].text;
  const std::string_view pattern = arguments[1].text;
  ClockFields fields{0, 1, 1, 0, 0, 0};
  std::array<bool, field_codes.size()> is_read{};
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      if (!rest.starts_with(pattern[i])) return std::nullopt;
      rest.remove_prefix(1);
      continue;
    }
    const std::optional<size_t> field = field_at(pattern, i++);
    if (!field || is_read[*field]) return std::nullopt;
    const std::string_view digits = rest.substr(0, digits_of_field(*field));
    if (digits.size() < digits_of_field(*field) || !std::ranges::all_of(digits, is_digit)) return std::nullopt;
    fields[*field] = parse_integer(digits).value_or(0);
    is_read[*field] = true;
    rest.remove_prefix(digits.size());
  }
  return rest.empty() ? timestamp_from(fields) : std::nullopt;
}

std::optional<Value> fold_units(const Value& count, Interval size) {
  if (count.is_null()) return std::nullopt;
  const double number = count.to_double();
  if (number != std::trunc(number) || std::abs(number) > INT32_MAX) return std::nullopt;
  const std::array operands{Value::of_interval(size), Value::of_integer(static_cast<int64_t>(number))};
  return fold_multiply(operands, Type::interval(true));
}

}  // namespace tufa::core
