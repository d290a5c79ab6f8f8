#include "types/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <tuple>

namespace tufa::core {
namespace {

namespace chrono = std::chrono;

constexpr int64_t first_day = -719'162;  // 0001-01-01
constexpr int64_t last_day = 2'932'896;  // 9999-12-31

struct UnitSize {
  IntervalUnit unit;
  std::string_view name;
  Interval size;
  std::string_view short_forms = {};
};

constexpr auto units = std::to_array<UnitSize>({
    {IntervalUnit::Year, "YEAR", {12, 0, 0}, "y yr yrs"},
    {IntervalUnit::Quarter, "QUARTER", {3, 0, 0}},
    {IntervalUnit::Month, "MONTH", {1, 0, 0}, "mon mons"},
    {IntervalUnit::Week, "WEEK", {0, 7, 0}, "w"},
    {IntervalUnit::Day, "DAY", {0, 1, 0}, "d"},
    {IntervalUnit::Hour, "HOUR", {0, 0, 3600 * micros_per_second}, "h hr hrs"},
    {IntervalUnit::Minute, "MINUTE", {0, 0, 60 * micros_per_second}, "m min mins"},
    {IntervalUnit::Second, "SECOND", {0, 0, micros_per_second}, "s sec secs"},
    {IntervalUnit::Millisecond, "MILLISECOND", {0, 0, 1000}, "ms msec msecs"},
    {IntervalUnit::Microsecond, "MICROSECOND", {0, 0, 1}, "us usec usecs"},
});

// In the standard's intervals of several fields, what ends a field and which comes next.
struct FieldStep {
  IntervalUnit unit;
  char separator;
  IntervalUnit next;
};

constexpr auto field_steps = std::to_array<FieldStep>({
    {IntervalUnit::Year, '-', IntervalUnit::Month},
    {IntervalUnit::Day, ' ', IntervalUnit::Hour},
    {IntervalUnit::Hour, ':', IntervalUnit::Minute},
    {IntervalUnit::Minute, ':', IntervalUnit::Second},
});

// Reads fields off the front of a text, and remembers whether any was amiss.
struct FieldReader {
  std::string_view rest;
  bool good = true;

  bool skip(char c) {
    if (!rest.starts_with(c)) return false;
    rest.remove_prefix(1);
    return true;
  }
  void expect(char c) { good = skip(c) && good; }
  int number(size_t fewest_digits, size_t most_digits, int largest) {
    int value = 0;
    size_t digits = 0;
    for (; digits < most_digits && digits < rest.size() && is_digit(rest[digits]); ++digits) {
      value = value * 10 + (rest[digits] - '0');
    }
    rest.remove_prefix(digits);
    good = good && digits >= fewest_digits && value <= largest;
    return value;
  }
};

// Hours, minutes, and perhaps seconds with a fraction.
std::optional<int64_t> parse_clock(std::string_view text, int most_hours) {
  FieldReader reader{text};
  int64_t seconds = reader.number(1, most_hours < 100 ? 2 : 9, most_hours) * int64_t{3600};
  reader.expect(':');
  seconds += reader.number(2, 2, 59) * int64_t{60};
  int64_t micros = 0;
  if (reader.skip(':')) {
    seconds += reader.number(2, 2, 59);
    if (reader.skip('.')) {
      const size_t before = reader.rest.size();
      micros = reader.number(1, 6, INT32_MAX);
      for (size_t digits = before - reader.rest.size(); digits < 6; ++digits) micros *= 10;
      reader.number(0, 3, INT32_MAX);  // Nanoseconds are cut off.
    }
  }
  if (!reader.good || !reader.rest.empty()) return std::nullopt;
  return seconds * micros_per_second + micros;
}

// A TIMESTAMP has no zone, so it keeps the time as written, as in DuckDB and PostgreSQL.
std::string_view without_offset(std::string_view time) {
  if (time.ends_with('Z')) return time.substr(0, time.size() - 1);
  const size_t sign = time.find_first_of("+-");
  if (sign == std::string_view::npos) return time;
  FieldReader offset{time.substr(sign + 1)};
  offset.number(2, 2, 23);
  if (offset.skip(':') || !offset.rest.empty()) offset.number(2, 2, 59);
  return offset.good && offset.rest.empty() ? time.substr(0, sign) : time;
}

chrono::year_month_day civil(int64_t days) { return chrono::sys_days(chrono::days(days)); }
int64_t days_of(chrono::year_month_day date) { return chrono::sys_days(date).time_since_epoch().count(); }

// Adds `count` units to `total`. Only what is shorter than a day may come in fractions.
bool accumulate(Interval& total, std::string_view count, IntervalUnit unit) {
  const std::optional<Value> number = parse_number(count);
  if (!number || number->kind != Value::Kind::Exact || number->scale > 6) return false;
  if (number->exact > INT64_MAX || number->exact < -INT64_MAX) return false;
  const Interval size = size_of(unit);
  if (number->scale > 0 && size.micros == 0) return false;
  return !__builtin_add_overflow(total.months, number->exact * size.months, &total.months) &&
         !__builtin_add_overflow(total.days, number->exact * size.days, &total.days) &&
         !__builtin_add_overflow(total.micros, number->exact * size.micros / power_of_ten(number->scale),
                                 &total.micros);
}

bool is_one_of(std::string_view word, std::string_view spellings) {
  const auto is_word = [&](std::string_view spelling) { return equal_ignoring_case(spelling, word); };
  return !word.empty() && std::ranges::any_of(split(spellings, ' '), is_word);
}

std::optional<Interval> size_named(std::string_view word) {
  if (const std::optional<IntervalUnit> unit = interval_unit_named(word)) return size_of(*unit);
  if (const std::optional<IntervalUnit> unit = interval_unit_abbreviated(word)) return size_of(*unit);
  if (is_one_of(word, "decade decades")) return Interval{120, 0, 0};
  if (is_one_of(word, "century centuries")) return Interval{1200, 0, 0};
  if (is_one_of(word, "millennium millenniums millennia")) return Interval{12'000, 0, 0};
  return std::nullopt;
}

// Adds `count` times `size` to `total`. A fraction of a month is days, and one of a day is time. Engines round what is
// then left over in different ways, so nothing may be.
bool accumulate_with_fraction(Interval& total, std::string_view count, Interval size) {
  constexpr int days_per_month = 30;
  const std::optional<Value> number = parse_number(count);
  if (!number || number->kind != Value::Kind::Exact || number->scale > 6) return false;
  if (number->exact > INT64_MAX || number->exact < -INT64_MAX) return false;
  const Int128 one = power_of_ten(number->scale);
  const Int128 months = number->exact * size.months;
  const Int128 days = number->exact * size.days + months % one * days_per_month;
  const Int128 micros = number->exact * size.micros + days % one * micros_per_day;
  if ((size.months > 1 && months % one != 0) || (size.months > 0 && days % one != 0) || micros % one != 0) return false;
  return !__builtin_add_overflow(total.months, months / one, &total.months) &&
         !__builtin_add_overflow(total.days, days / one, &total.days) &&
         !__builtin_add_overflow(total.micros, micros / one, &total.micros);
}

// Takes a run of letters, or of what is neither letter nor space, off the front of `rest`.
std::string_view take_token(std::string_view& rest) {
  const auto is_letter = [](char c) { return to_upper(c) != to_lower(c); };
  size_t length = 0;
  while (length < rest.size() && rest[length] != ' ' && is_letter(rest[length]) == is_letter(rest[0])) ++length;
  const std::string_view token = rest.substr(0, length);
  rest = trim(rest.substr(length));
  return token;
}

}  // namespace

int64_t day_of(int64_t timestamp) { return chrono::floor<chrono::days>(chrono::microseconds(timestamp)).count(); }

CivilDate civil_date(int64_t days) {
  const chrono::year_month_day date = civil(days);
  return {static_cast<int>(date.year()), static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())};
}

std::optional<int64_t> days_since_epoch(CivilDate date) {
  if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31)
    return std::nullopt;
  const chrono::year_month_day checked =
      chrono::year(static_cast<int>(date.year)) / static_cast<int>(date.month) / static_cast<int>(date.day);
  return checked.ok() ? std::optional(days_of(checked)) : std::nullopt;
}

bool is_in_calendar(Int128 timestamp) {
  return timestamp >= Int128{first_day} * micros_per_day && timestamp < Int128{last_day + 1} * micros_per_day;
}

std::optional<int64_t> parse_time(std::string_view text) { return parse_clock(text, 23); }

std::optional<int64_t> parse_timestamp(std::string_view text) {
  FieldReader reader{text};
  const chrono::year year(reader.number(4, 4, 9999));
  reader.expect('-');
  const chrono::month month(static_cast<unsigned>(reader.number(1, 2, 12)));
  reader.expect('-');
  const chrono::year_month_day date(year, month, chrono::day(static_cast<unsigned>(reader.number(1, 2, 31))));
  if (!reader.good || !date.ok() || year < chrono::year(1)) return std::nullopt;
  const int64_t midnight = days_of(date) * micros_per_day;
  if (reader.rest.empty()) return midnight;
  if (!reader.skip(' ') && !reader.skip('T')) return std::nullopt;
  const std::optional<int64_t> time = parse_time(without_offset(reader.rest));
  return time ? std::optional(midnight + *time) : std::nullopt;
}

std::optional<Instant> parse_instant(std::string_view text) {
  bool has_offset = text.size() > 3 && is_one_of(text.substr(text.size() - 3), "UTC GMT");
  if (has_offset) text = trim(text.substr(0, text.size() - 3));
  int64_t offset = 0;
  const size_t clock = text.find(':');
  if (const size_t sign = text.find_first_of("+-Z", clock);
      clock != std::string_view::npos && sign != std::string_view::npos) {
    FieldReader reader{text.substr(sign + 1)};
    if (text[sign] != 'Z') {
      offset = reader.number(2, 2, 23) * int64_t{3600};
      if (reader.skip(':') || !reader.rest.empty()) offset += reader.number(2, 2, 59) * int64_t{60};
      if (reader.skip(':')) offset += reader.number(2, 2, 59);
    }
    if (has_offset || !reader.good || !reader.rest.empty()) return std::nullopt;
    if (text[sign] == '-') offset = -offset;
    text = trim(text.substr(0, sign));
    has_offset = true;
  }
  const std::optional<int64_t> local = parse_timestamp(text);
  if (!local || !is_in_calendar(*local - offset * micros_per_second)) return std::nullopt;
  return Instant{*local - offset * micros_per_second, has_offset};
}

std::string_view name_of(IntervalUnit unit) { return std::ranges::find(units, unit, &UnitSize::unit)->name; }

Interval size_of(IntervalUnit unit) { return std::ranges::find(units, unit, &UnitSize::unit)->size; }

bool is_shorter(IntervalUnit unit, IntervalUnit than) {
  const Interval a = size_of(unit);
  const Interval b = size_of(than);
  return std::tie(a.months, a.days, a.micros) < std::tie(b.months, b.days, b.micros);
}

std::optional<IntervalUnit> interval_unit_named(std::string_view word) {
  if (!word.empty() && to_upper(word.back()) == 'S') word.remove_suffix(1);
  for (const UnitSize& each : units) {
    if (equal_ignoring_case(each.name, word)) return each.unit;
  }
  return std::nullopt;
}

std::optional<IntervalUnit> interval_unit_abbreviated(std::string_view word) {
  for (const UnitSize& each : units) {
    if (is_one_of(word, each.short_forms)) return each.unit;
  }
  return std::nullopt;
}

std::optional<Interval> parse_interval(std::string_view text) {
  std::string_view rest = trim(text);
  if (rest.starts_with('@')) rest = trim(rest.substr(1));
  if (rest.empty()) return std::nullopt;
  Interval total{};
  for (bool is_first = true; !rest.empty(); is_first = false) {
    const std::string_view count = take_token(rest);
    if (!rest.empty()) {
      const std::optional<Interval> size = size_named(take_token(rest));
      if (!size || !accumulate_with_fraction(total, count, *size)) return std::nullopt;
    } else if (equal_ignoring_case(count, "ago")) {
      if (is_first || total.months == INT32_MIN || total.days == INT32_MIN || total.micros == INT64_MIN)
        return std::nullopt;
      total = {-total.months, -total.days, -total.micros};
    } else if (count.find(':') == std::string_view::npos) {
      // A number alone is seconds, but DuckDB takes it only with a point.
      const bool is_seconds = is_first && count.find('.') != std::string_view::npos;
      if (!is_seconds || !accumulate_with_fraction(total, count, size_of(IntervalUnit::Second))) return std::nullopt;
    } else {
      const bool is_negative = count.starts_with('-');
      const std::optional<int64_t> time = parse_clock(count.substr(is_negative ? 1 : 0), INT32_MAX);
      if (!time || __builtin_add_overflow(total.micros, is_negative ? -*time : *time, &total.micros))
        return std::nullopt;
    }
  }
  return total;
}

std::optional<Interval> parse_interval(std::string_view text, IntervalUnit first, IntervalUnit last) {
  text = trim(text);
  const std::string sign = text.starts_with('-') ? "-" : "+";
  if (text.starts_with(sign)) text.remove_prefix(1);
  Interval total{};
  for (IntervalUnit unit = first; unit != last;) {
    const auto* step = std::ranges::find(field_steps, unit, &FieldStep::unit);
    if (step == field_steps.end()) return std::nullopt;
    const size_t end = text.find(step->separator);
    if (end == std::string_view::npos || !accumulate(total, sign + std::string(text.substr(0, end)), unit)) {
      return std::nullopt;
    }
    text.remove_prefix(end + 1);
    unit = step->next;
  }
  return accumulate(total, sign + std::string(text), last) ? std::optional(total) : std::nullopt;
}

std::optional<int64_t> add_interval(int64_t timestamp, Interval interval) {
  const int64_t day = day_of(timestamp);
  const chrono::year_month_day date = civil(day);
  const int64_t months =
      static_cast<int>(date.year()) * int64_t{12} + static_cast<unsigned>(date.month()) - 1 + interval.months;
  if (months < 12 || months >= int64_t{12} * 10'000) return std::nullopt;
  const chrono::year_month month(chrono::year(static_cast<int>(months / 12)),
                                 chrono::month(static_cast<unsigned>(months % 12 + 1)));
  const int64_t moved = days_of(month / std::min(date.day(), (month / chrono::last).day()));
  const Int128 result = Int128{moved - day + interval.days} * micros_per_day + timestamp + interval.micros;
  return is_in_calendar(result) ? std::optional(static_cast<int64_t>(result)) : std::nullopt;
}

std::string format_date(int64_t days) {
  const chrono::year_month_day date = civil(days);
  // Nearly every date, and several times faster than a format.
  if (const int year = static_cast<int>(date.year()); year >= 1000 && year <= 9999) {
    std::string text = std::to_string(year * 1'000'000LL + static_cast<unsigned>(date.month()) * 1000LL +
                                      static_cast<unsigned>(date.day()));
    text[4] = text[7] = '-';
    return text;
  }
  return format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()));
}

std::string format_time(int64_t micros) {
  const int64_t seconds = micros / micros_per_second;
  const std::string whole = format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  return micros % micros_per_second == 0 ? whole : format("{}.{:06}", whole, micros % micros_per_second);
}

std::string format_timestamp(int64_t micros) {
  const int64_t day = day_of(micros);
  return format("{} {}", format_date(day), format_time(micros - day * micros_per_day));
}

std::string format_interval(Interval interval) {
  std::vector<std::string> parts;
  if (interval.months != 0) parts.push_back(format("{} months", interval.months));
  if (interval.days != 0) parts.push_back(format("{} days", interval.days));
  if (interval.micros % micros_per_second != 0) {
    parts.push_back(format("{} microseconds", interval.micros));
  } else if (interval.micros != 0 || parts.empty()) {
    parts.push_back(format("{} seconds", interval.micros / micros_per_second));
  }
  return join(parts, " ");
}

}  // namespace tufa::core
