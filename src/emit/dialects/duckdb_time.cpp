#include "emit/dialects/duckdb_time.h"

#include "types/pinot_time.h"

namespace tufa::core::duckdb_time {
namespace {

using namespace pinot_time;

// Truncates towards zero, as Java's TimeUnit does.
std::string rescale(std::string_view count, int64_t from, int64_t to) {
  if (from == to) return std::string(count);
  return from > to ? format("({} * {})", count, from / to) : format("({} // {})", count, to / from);
}

// A user's text inside a pattern, where $ has a meaning.
std::string pattern_string(std::string_view text) {
  std::string escaped;
  for (const char c : quote(text, '\'')) escaped.append(c == '$' ? 2 : 1, c);
  return escaped;
}

std::string local_time(std::string_view millis, std::string_view zone) {
  if (zone == "UTC") return format("epoch_ms({})", millis);
  return format("timezone({}, timezone('UTC', epoch_ms({})))", pattern_string(zone), millis);
}

std::string millis_of(std::string_view local, std::string_view zone) {
  if (zone == "UTC") return format("epoch_ms({})", local);
  return format("epoch_ms(timezone({}, {}))", pattern_string(zone), local);
}

std::string_view strftime_code(DateField field) {
  switch (field) {
    case DateField::Year: return "%Y";
    case DateField::TwoDigitYear: return "%y";
    case DateField::MonthName: return "%B";
    case DateField::ShortMonthName: return "%b";
    case DateField::PaddedMonth: return "%m";
    case DateField::Month: return "%-m";
    case DateField::PaddedDay: return "%d";
    case DateField::Day: return "%-d";
    case DateField::DayOfYear: return "%j";
    case DateField::PaddedHour: return "%H";
    case DateField::Hour: return "%-H";
    case DateField::PaddedHourOfHalfDay: return "%I";
    case DateField::HourOfHalfDay: return "%-I";
    case DateField::Minute: return "%M";
    case DateField::Second: return "%S";
    case DateField::Millisecond: return "%g";
    case DateField::HalfDay: return "%p";
    case DateField::WeekdayName: return "%A";
    case DateField::ShortWeekdayName: return "%a";
  }
  return {};
}

std::string strftime_pattern(const TimeFormat& time) {
  std::string pattern;
  for (const auto& part : time.pattern) {
    if (const char* c = std::get_if<char>(&part)) {
      pattern.append(*c == '%' ? 2 : 1, *c);
    } else {
      pattern += strftime_code(std::get<DateField>(part));
    }
  }
  return pattern_string(pattern);
}

std::string as_text(std::string_view millis, const TimeFormat& time) {
  return format("strftime({}, {})", local_time(millis, time.zone), strftime_pattern(time));
}

// The first argument of DATETIMECONVERT in milliseconds.
std::string input_millis(Type type, const TimeFormat& in) {
  if (in.is_text) return millis_of(format("strptime(CAST($1 AS VARCHAR), {})", strftime_pattern(in)), in.zone);
  const std::string count = type.has_date() ? "epoch_ms($1)" : "CAST($1 AS BIGINT)";
  return rescale(rescale(count, in.count, 1), in.unit, millisecond);
}

}  // namespace

std::string date_trunc(const CallArguments& call) {
  const DateTrunc trunc = read_date_trunc(call);
  const std::string local = local_time(rescale("$2", trunc.in_unit, millisecond), trunc.zone);
  const std::string start = format("date_trunc('{}', {})", trunc.calendar_unit, local);
  return rescale(millis_of(start, trunc.zone), millisecond, trunc.out_unit);
}

std::string date_time_convert(const CallArguments& call) {
  const auto [in, out, width, zone] = read_date_time_convert(call);
  const std::string millis = input_millis(call.types[0], in);
  const std::string start =
      zone ? millis_of(format("time_bucket(to_milliseconds({}), {})", width, local_time(millis, *zone)), *zone)
           : format("({} // {} * {})", millis, width, width);
  return out.is_text ? as_text(start, out) : rescale(rescale(start, millisecond, out.unit), 1, out.count);
}

std::string time_convert(const CallArguments& call) {
  const TimeConvert units = read_time_convert(call);
  if (units.calendar_unit.empty()) return rescale("$1", units.in_unit, units.out_unit);
  return format("date_sub('{}', epoch_ms(0), epoch_ms({}))", units.calendar_unit,
                rescale("$1", units.in_unit, millisecond));
}

std::string date_bin(const CallArguments& call) {
  return format("time_bucket(to_milliseconds({}), CAST($2 AS TIMESTAMP), CAST($3 AS TIMESTAMP))",
                read_bin_millis(call));
}

std::string to_date_time(const CallArguments& call) { return as_text("$1", read_text_format(call)); }

std::string from_date_time(const CallArguments& call) {
  const TimeFormat time = read_text_format(call);
  if (call.types.size() < 4) return millis_of(format("strptime($1, {})", strftime_pattern(time)), time.zone);
  return format("CASE WHEN $1 IS NOT NULL THEN coalesce({}, $4) END",
                millis_of(format("try_strptime($1, {})", strftime_pattern(time)), time.zone));
}

std::string timestamp_add(const CallArguments& call) {
  const std::string step = format("$2 * INTERVAL '1 {}'", read_calendar_unit(call));
  return call.types[2].has_date() ? format("($3 + {})", step) : format("epoch_ms(epoch_ms($3) + {})", step);
}

std::string timestamp_diff(const CallArguments& call) {
  if (call.types[1].has_date()) return format("date_sub('{}', $2, $3)", read_calendar_unit(call));
  return format("date_sub('{}', epoch_ms($2), epoch_ms($3))", read_calendar_unit(call));
}

std::string ago(const CallArguments& call) { return format("(epoch_ms(now()) - {})", read_period_millis(call)); }

}  // namespace tufa::core::duckdb_time
