#include "types/epoch_sql.h"

#include <algorithm>
#include <array>

#include "types/calendar.h"

namespace tufa::core {
namespace {

constexpr int64_t millisecond = 1'000'000;
constexpr int64_t second = 1000 * millisecond;
constexpr int64_t minute = 60 * second;
constexpr int64_t hour = 60 * minute;
constexpr int64_t day = 24 * hour;

[[noreturn]] void fail_constant(const CallFacts& call, std::string_view text, std::string_view expected) {
  fail(Code::BadCall, call.span, format("'{}' is not {}", excerpt(text), expected));
}

int64_t nanos_in(const CallFacts& call, std::string_view unit) {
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

std::string calendar_unit(const CallFacts& call) {
  if (!interval_unit_named(call.text(0))) fail_constant(call, call.text(0), "a unit from microsecond to year");
  return lower(call.text(0));
}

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

// From Joda's letters to strftime's.
std::string time_pattern(const CallFacts& call, std::string_view joda) {
  static constexpr auto fields = std::to_array<std::pair<std::string_view, std::string_view>>({{"yyyy", "%Y"},
                                                                                               {"yy", "%y"},
                                                                                               {"MMMM", "%B"},
                                                                                               {"MMM", "%b"},
                                                                                               {"MM", "%m"},
                                                                                               {"M", "%-m"},
                                                                                               {"dd", "%d"},
                                                                                               {"d", "%-d"},
                                                                                               {"DDD", "%j"},
                                                                                               {"HH", "%H"},
                                                                                               {"H", "%-H"},
                                                                                               {"hh", "%I"},
                                                                                               {"h", "%-I"},
                                                                                               {"mm", "%M"},
                                                                                               {"ss", "%S"},
                                                                                               {"SSS", "%g"},
                                                                                               {"a", "%p"},
                                                                                               {"EEEE", "%A"},
                                                                                               {"EEE", "%a"}});
  std::string pattern;
  bool quoted = false;
  while (!joda.empty()) {
    const char c = joda[0];
    size_t length = 1;
    if (joda.starts_with("''")) {
      pattern += c;
      length = 2;
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || to_lower(c) == to_upper(c)) {
      pattern.append(c == '%' ? 2 : 1, c);
    } else {
      const std::string_view run = joda.substr(0, joda.find_first_not_of(c));
      const auto* field = std::ranges::find_if(fields, [&](const auto& entry) { return entry.first == run; });
      if (field == fields.end()) refuse(call.span, format("'{}' in a date pattern", excerpt(run)));
      pattern += field->second;
      length = run.size();
    }
    joda.remove_prefix(length);
  }
  return pattern_string(pattern);
}

int64_t positive(const CallFacts& call, std::string_view text) {
  const std::optional<int64_t> count = parse_integer(text);
  if (!count || *count < 1 || *count > INT32_MAX) fail_constant(call, text, "a positive count");
  return *count;
}

// 5:MINUTES:EPOCH, 1:MILLISECONDS:TIMESTAMP or 1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd tz(Asia/Tokyo).
struct TimeFormat {
  int64_t count = 1;
  int64_t unit = millisecond;
  std::string pattern;
  std::string_view zone = "UTC";
};

TimeFormat time_format(const CallFacts& call, std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const std::string kind = parts.size() < 3 ? "" : upper(parts[2]);
  if (kind == "TIMESTAMP" && parts.size() == 3) return {};
  if (kind == "EPOCH" && parts.size() == 3) return {positive(call, parts[0]), nanos_in(call, parts[1])};
  if (kind != "SIMPLE_DATE_FORMAT" || parts.size() < 4) fail_constant(call, text, "a format such as 1:HOURS:EPOCH");
  const std::string_view joda = text.substr(static_cast<size_t>(parts[3].data() - text.data()));
  const size_t zone = joda.ends_with(')') ? joda.find(" tz(") : std::string_view::npos;
  TimeFormat result{.pattern = time_pattern(call, joda.substr(0, zone))};
  if (zone != std::string_view::npos) result.zone = trim(joda.substr(zone + 4, joda.size() - zone - 5));
  return result;
}

// Runs such as 1d12h, or the 1DT12H of an ISO 8601 duration.
int64_t duration_millis(const CallFacts& call, std::string_view text) {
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

std::string epoch_trunc_sql(const CallFacts& call) {
  const std::string_view in = call.text(2, "MILLISECONDS");
  const std::string_view zone = call.text(3, "UTC");
  const std::string local = local_time(rescale("$2", nanos_in(call, in), millisecond), zone);
  return rescale(millis_of(format("date_trunc('{}', {})", calendar_unit(call), local), zone), millisecond,
                 nanos_in(call, call.text(4, in)));
}

Type date_time_convert_type(const CallFacts& call) {
  date_time_convert_sql(call);
  return time_format(call, call.text(2)).pattern.empty() ? TypeId::BigInt : TypeId::Varchar;
}

std::string date_time_convert_sql(const CallFacts& call) {
  const TimeFormat in = time_format(call, call.text(1));
  const TimeFormat out = time_format(call, call.text(2));
  const bool unit_first = call.text(3).find('|') != std::string_view::npos;
  const std::vector<std::string_view> grain = split(call.text(3), unit_first ? '|' : ':');
  if (grain.size() != 2) fail_constant(call, call.text(3), "a granularity such as 15:MINUTES");
  const int64_t unit = nanos_in(call, grain[unit_first ? 0 : 1]);
  const int64_t count = positive(call, grain[unit_first ? 1 : 0]);
  const int64_t width = unit < millisecond ? count / (millisecond / unit) : count * (unit / millisecond);
  if (width == 0) fail_constant(call, call.text(3), "a granularity of a millisecond or more");

  std::string millis = call.types[0].has_date() ? "epoch_ms($1)" : "CAST($1 AS BIGINT)";
  if (in.count > 1) millis = format("({} * {})", millis, in.count);
  millis = in.pattern.empty() ? rescale(millis, in.unit, millisecond)
                              : millis_of(format("strptime(CAST($1 AS VARCHAR), {})", in.pattern), in.zone);
  const std::string_view zone = call.text(4, out.zone);
  if (out.pattern.empty() && call.types.size() == 4) {
    millis = format("({} // {} * {})", millis, width, width);
  } else {
    // Here Pinot rounds a field of the local time down. That is a bucket of fixed width only if such buckets tile it.
    const int64_t field_size = unit == day ? 1 : unit == hour ? 24 : unit >= second ? 60 : 1000;
    if (field_size % count != 0) refuse(call.span, format("a calendar bucket of {}", call.text(3)));
    millis = millis_of(format("time_bucket(to_milliseconds({}), {})", width, local_time(millis, zone)), zone);
  }
  if (!out.pattern.empty()) return format("strftime({}, {})", local_time(millis, out.zone), out.pattern);
  return rescale(rescale(millis, millisecond, out.unit), 1, out.count);
}

std::string time_convert_sql(const CallFacts& call) {
  const int64_t in = nanos_in(call, call.text(1));
  const std::string out = lower(call.text(2));
  if (out != "weeks" && out != "months" && out != "years") return rescale("$1", in, nanos_in(call, call.text(2)));
  return format("date_sub('{}', epoch_ms(0), epoch_ms({}))", out, rescale("$1", in, millisecond));
}

std::string date_bin_sql(const CallFacts& call) {
  const int64_t width = duration_millis(call, call.text(0));
  if (width == 0) fail_constant(call, call.text(0), "a width above zero");
  return format("time_bucket(to_milliseconds({}), CAST($2 AS TIMESTAMP), CAST($3 AS TIMESTAMP))", width);
}

std::string to_date_time_sql(const CallFacts& call) {
  return format("strftime({}, {})", local_time("$1", call.text(2, "UTC")), time_pattern(call, call.text(1)));
}

std::string from_date_time_sql(const CallFacts& call) {
  const std::string pattern = time_pattern(call, call.text(1));
  if (call.types.size() < 4) return millis_of(format("strptime($1, {})", pattern), call.text(2, "UTC"));
  return format("CASE WHEN $1 IS NOT NULL THEN coalesce({}, $4) END",
                millis_of(format("try_strptime($1, {})", pattern), call.text(2)));
}

std::string timestamp_add_sql(const CallFacts& call) {
  const std::string step = format("$2 * INTERVAL '1 {}'", calendar_unit(call));
  return call.types[2].has_date() ? format("($3 + {})", step) : format("epoch_ms(epoch_ms($3) + {})", step);
}

std::string timestamp_diff_sql(const CallFacts& call) {
  if (call.types[1].has_date()) return format("date_sub('{}', $2, $3)", calendar_unit(call));
  return format("date_sub('{}', epoch_ms($2), epoch_ms($3))", calendar_unit(call));
}

std::string ago_sql(const CallFacts& call) {
  const std::string text = upper(call.text(0));
  // Before the T, an M would be months.
  if (text.size() < 3 || text[0] != 'P' || text.find_first_of("HMS") < text.find('T')) {
    fail_constant(call, call.text(0), "a duration such as PT1H30M or P7D");
  }
  return format("(epoch_ms(now()) - {})", duration_millis(call, std::string_view(text).substr(1)));
}

}  // namespace tufa::core
