#include "types/pinot_time.h"

#include <algorithm>
#include <array>

#include "types/calendar.h"

namespace tufa::core::pinot_time {
namespace {

constexpr int64_t second = 1000 * millisecond;
constexpr int64_t minute = 60 * second;
constexpr int64_t hour = 60 * minute;
constexpr int64_t day = 24 * hour;

[[noreturn]] void fail_constant(const CallArguments& call, std::string_view text, std::string_view expected) {
  fail(Code::BadCall, call.span, format("'{}' is not {}", excerpt(text), expected));
}

int64_t nanos_in(const CallArguments& call, std::string_view unit) {
  static constexpr auto time_units = std::to_array<std::pair<std::string_view, int64_t>>({{"NANOSECONDS", 1},
                                                                                          {"MICROSECONDS", 1000},
                                                                                          {"MILLISECONDS", millisecond},
                                                                                          {"SECONDS", second},
                                                                                          {"MINUTES", minute},
                                                                                          {"HOURS", hour},
                                                                                          {"DAYS", day}});
  for (const auto& [name, nanos] : time_units) {
    if (equal_ignoring_case(name, unit)) return nanos;
  }
  fail_constant(call, unit, "a time unit from NANOSECONDS to DAYS");
}

constexpr auto joda_fields = std::to_array<std::pair<std::string_view, DateField>>({
    {"yyyy", DateField::Year},
    {"yy", DateField::TwoDigitYear},
    {"MMMM", DateField::MonthName},
    {"MMM", DateField::ShortMonthName},
    {"MM", DateField::PaddedMonth},
    {"M", DateField::Month},
    {"dd", DateField::PaddedDay},
    {"d", DateField::Day},
    {"DDD", DateField::DayOfYear},
    {"HH", DateField::PaddedHour},
    {"H", DateField::Hour},
    {"hh", DateField::PaddedHourOfHalfDay},
    {"h", DateField::HourOfHalfDay},
    {"mm", DateField::Minute},
    {"ss", DateField::Second},
    {"SSS", DateField::Millisecond},
    {"a", DateField::HalfDay},
    {"EEEE", DateField::WeekdayName},
    {"EEE", DateField::ShortWeekdayName},
});

DatePattern date_pattern(const CallArguments& call, std::string_view joda) {
  DatePattern pattern;
  bool quoted = false;
  while (!joda.empty()) {
    const char c = joda[0];
    size_t length = 1;
    if (joda.starts_with("''")) {
      pattern.emplace_back(c);
      length = 2;
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || to_lower(c) == to_upper(c)) {
      pattern.emplace_back(c);
    } else {
      const std::string_view run = joda.substr(0, joda.find_first_not_of(c));
      const auto* field = std::ranges::find_if(joda_fields, [&](const auto& entry) { return entry.first == run; });
      if (field == joda_fields.end()) refuse(call.span, format("'{}' in a date pattern", excerpt(run)));
      pattern.emplace_back(field->second);
      length = run.size();
    }
    joda.remove_prefix(length);
  }
  return pattern;
}

int64_t positive(const CallArguments& call, std::string_view text) {
  const std::optional<int64_t> count = parse_integer(text);
  if (!count || *count < 1 || *count > INT32_MAX) fail_constant(call, text, "a positive count");
  return *count;
}

// EPOCH|MINUTES|5, TIMESTAMP or SIMPLE_DATE_FORMAT|yyyyMMdd|Asia/Tokyo, where the last part may be left out.
TimeFormat format_with_bars(const CallArguments& call, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '|');
  const std::string kind = upper(parts[0]);
  if ((kind == "TIMESTAMP" || kind == "EPOCH") && parts.size() == 1) return {};
  if (parts.size() < 2 || parts.size() > 3 || (kind != "EPOCH" && kind != "SIMPLE_DATE_FORMAT"))
    fail_constant(call, text, "a format such as 1:HOURS:EPOCH");
  if (kind == "EPOCH")
    return {.count = parts.size() == 3 ? positive(call, parts[2]) : 1, .unit = nanos_in(call, parts[1])};
  return {.is_text = true, .pattern = date_pattern(call, parts[1]), .zone = parts.size() == 3 ? parts[2] : "UTC"};
}

TimeFormat time_format(const CallArguments& call, std::string_view text) {
  if (!text.empty() && !is_digit(text[0])) return format_with_bars(call, text);
  const std::vector<std::string_view> parts = split(text, ':');
  const std::string kind = parts.size() < 3 ? "" : upper(parts[2]);
  if (kind == "TIMESTAMP" && parts.size() == 3) return {};
  if (kind == "EPOCH" && parts.size() == 3)
    return {.count = positive(call, parts[0]), .unit = nanos_in(call, parts[1])};
  if (kind != "SIMPLE_DATE_FORMAT" || parts.size() < 4) fail_constant(call, text, "a format such as 1:HOURS:EPOCH");
  const std::string_view joda = text.substr(static_cast<size_t>(parts[3].data() - text.data()));
  const size_t zone = joda.ends_with(')') ? joda.find(" tz(") : std::string_view::npos;
  TimeFormat result{.is_text = true, .pattern = date_pattern(call, joda.substr(0, zone))};
  if (zone != std::string_view::npos) result.zone = trim(joda.substr(zone + 4, joda.size() - zone - 5));
  return result;
}

// Runs such as 1d12h, or the 1DT12H of an ISO 8601 duration.
int64_t duration_millis(const CallArguments& call, std::string_view text) {
  constexpr std::string_view expected = "a duration in days, hours, minutes and seconds";
  int64_t total = 0;
  std::string_view rest = text;
  while (!rest.empty()) {
    if (to_upper(rest[0]) == 'T') rest.remove_prefix(1);
    const size_t end = rest.find_first_not_of("0123456789");
    const size_t unit = end >= rest.size() ? end : std::string_view("DHMS").find(to_upper(rest[end]));
    if (unit == std::string_view::npos || end == 0 || end > 9 || text.size() > 40) fail_constant(call, text, expected);
    total +=
        parse_integer(rest.substr(0, end)).value_or(0) * (std::array{day, hour, minute, second}[unit] / millisecond);
    rest.remove_prefix(end + 1);
  }
  return total;
}

}  // namespace

DateTrunc read_date_trunc(const CallArguments& call) {
  const std::string_view in = call.text(2, "MILLISECONDS");
  const int64_t in_unit = nanos_in(call, in);
  const int64_t out_unit = nanos_in(call, call.text(4, in));
  return {read_calendar_unit(call), in_unit, out_unit, call.text(3, "UTC")};
}

DateTimeConvert read_date_time_convert(const CallArguments& call) {
  const TimeFormat in = time_format(call, call.text(1));
  const TimeFormat out = time_format(call, call.text(2));
  const bool unit_first = call.text(3).find('|') != std::string_view::npos;
  const std::vector<std::string_view> grain = split(call.text(3), unit_first ? '|' : ':');
  if (grain.size() != 2) fail_constant(call, call.text(3), "a granularity such as 15:MINUTES");
  const int64_t unit = nanos_in(call, grain[unit_first ? 0 : 1]);
  const int64_t count = positive(call, grain[unit_first ? 1 : 0]);
  const int64_t width = unit < millisecond ? count / (millisecond / unit) : count * (unit / millisecond);
  if (width == 0) fail_constant(call, call.text(3), "a granularity of a millisecond or more");
  if (!out.is_text && call.types.size() == 4) return {in, out, width};
  // Here Pinot rounds a field of the local time down. That is a bucket of fixed width only if such buckets tile it.
  const int64_t field_size = unit == day ? 1 : unit == hour ? 24 : unit >= second ? 60 : 1000;
  if (field_size % count != 0) refuse(call.span, format("a calendar bucket of {}", call.text(3)));
  return {in, out, width, call.text(4, out.zone)};
}

TimeConvert read_time_convert(const CallArguments& call) {
  const int64_t in_unit = nanos_in(call, call.text(1));
  const std::string out = lower(call.text(2));
  if (out == "weeks" || out == "months" || out == "years") return {.in_unit = in_unit, .calendar_unit = out};
  return {in_unit, nanos_in(call, call.text(2))};
}

TimeFormat read_text_format(const CallArguments& call) {
  return {.is_text = true, .pattern = date_pattern(call, call.text(1)), .zone = call.text(2, "UTC")};
}

std::string read_calendar_unit(const CallArguments& call) {
  if (!interval_unit_named(call.text(0))) fail_constant(call, call.text(0), "a unit from microsecond to year");
  return lower(call.text(0));
}

int64_t read_bin_millis(const CallArguments& call) {
  const int64_t width = duration_millis(call, call.text(0));
  if (width == 0) fail_constant(call, call.text(0), "a width above zero");
  return width;
}

int64_t read_period_millis(const CallArguments& call) {
  const std::string text = upper(call.text(0));
  // Before the T, an M would be months.
  if (text.size() < 3 || text[0] != 'P' || text.find_first_of("HMS") < text.find('T')) {
    fail_constant(call, call.text(0), "a duration such as PT1H30M or P7D");
  }
  return duration_millis(call, std::string_view(text).substr(1));
}

}  // namespace tufa::core::pinot_time
