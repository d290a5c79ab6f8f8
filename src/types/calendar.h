#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/value.h"

// Dates are days since 1970-01-01, times and timestamps microseconds. Years run from 1 to 9999.
namespace tufa::core {

constexpr int64_t micros_per_second = 1'000'000;
constexpr int64_t micros_per_day = 86'400 * micros_per_second;

// The day in which a timestamp falls.
int64_t day_of(int64_t timestamp);

struct CivilDate {
  int64_t year;
  int64_t month;
  int64_t day;
};

CivilDate civil_date(int64_t days);
// Nothing for a date that the calendar lacks.
std::optional<int64_t> days_since_epoch(CivilDate date);
bool is_in_calendar(Int128 timestamp);

std::optional<int64_t> parse_time(std::string_view text);
// The time of day is optional.
std::optional<int64_t> parse_timestamp(std::string_view text);

struct Instant {
  int64_t micros;  // In UTC. Text without an offset is taken to be.
  bool has_offset;
};

// A timestamp, and perhaps Z, UTC or an offset such as -05:30.
std::optional<Instant> parse_instant(std::string_view text);

enum class IntervalUnit : uint8_t { Year, Quarter, Month, Week, Day, Hour, Minute, Second, Millisecond, Microsecond };

// Singular, in upper case.
std::string_view name_of(IntervalUnit unit);
Interval size_of(IntervalUnit unit);
bool is_shorter(IntervalUnit unit, IntervalUnit than);
// Takes the singular or the plural, in any case.
std::optional<IntervalUnit> interval_unit_named(std::string_view word);
// The same for a short form, such as mon, hrs or s.
std::optional<IntervalUnit> interval_unit_abbreviated(std::string_view word);
// '1 year 2 days', '1h30m', '1.5 days ago' or '-01:30:00', as PostgreSQL and DuckDB write intervals.
std::optional<Interval> parse_interval(std::string_view text);
// '3' MONTH or '1 02:30' DAY TO MINUTE, as the standard writes them.
std::optional<Interval> parse_interval(std::string_view text, IntervalUnit first, IntervalUnit last);

// A day that the resulting month lacks becomes its last.
std::optional<int64_t> add_interval(int64_t timestamp, Interval interval);

std::string format_date(int64_t days);
std::string format_time(int64_t micros);
std::string format_timestamp(int64_t micros);
std::string format_interval(Interval interval);

}  // namespace tufa::core
