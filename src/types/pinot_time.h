#pragma once

#include <string>
#include <variant>
#include <vector>

#include "types/signature.h"

// Reads the constant arguments of Pinot's time functions. Each reader fails for those that are not valid.
// A unit of time is given as the nanoseconds in it.
namespace tufa::core::pinot_time {

constexpr int64_t millisecond = 1'000'000;

enum class DateField : uint8_t {
  Year,
  TwoDigitYear,
  MonthName,
  ShortMonthName,
  PaddedMonth,
  Month,
  PaddedDay,
  Day,
  DayOfYear,
  PaddedHour,
  Hour,
  PaddedHourOfHalfDay,
  HourOfHalfDay,
  Minute,
  Second,
  Millisecond,
  HalfDay,
  WeekdayName,
  ShortWeekdayName,
};

// A pattern in Joda's letters: fields, and characters that stand for themselves.
using DatePattern = std::vector<std::variant<DateField, char>>;

// 5:MINUTES:EPOCH, 1:MILLISECONDS:TIMESTAMP or 1:DAYS:SIMPLE_DATE_FORMAT:yyyyMMdd tz(Asia/Tokyo).
struct TimeFormat {
  bool is_text = false;
  // A number counts steps of this many units.
  int64_t count = 1;
  int64_t unit = millisecond;
  // For text.
  DatePattern pattern = {};
  std::string_view zone = "UTC";
};

struct DateTrunc {
  std::string calendar_unit;
  int64_t in_unit;
  int64_t out_unit;
  std::string_view zone;
};

struct DateTimeConvert {
  TimeFormat in;
  TimeFormat out;
  int64_t bucket_millis;
  // The zone in whose local time the buckets lie. Without it, they are counted from 1970.
  std::optional<std::string_view> bucket_zone = {};
};

struct TimeConvert {
  int64_t in_unit;
  int64_t out_unit = 0;
  std::string calendar_unit = {};  // Weeks, months or years, in place of `out_unit`.
};

DateTrunc read_date_trunc(const CallArguments& call);
DateTimeConvert read_date_time_convert(const CallArguments& call);
TimeConvert read_time_convert(const CallArguments& call);
// The pattern and the zone of TODATETIME and FROMDATETIME.
TimeFormat read_text_format(const CallArguments& call);
// These three read the first argument: a unit as it is written but in lower case, 1d12h, and P1DT12H.
std::string read_calendar_unit(const CallArguments& call);
int64_t read_bin_millis(const CallArguments& call);
int64_t read_period_millis(const CallArguments& call);

}  // namespace tufa::core::pinot_time
