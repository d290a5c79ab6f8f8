#include <algorithm>
#include <array>

#include "types/calendar.h"
#include "types/epoch_sql.h"
#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

// Writing the pattern is what checks the constants.
template <std::string (*write)(const CallFacts&), TypeId result = TypeId::BigInt>
Type checked(const CallFacts& call) {
  write(call);
  return result;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view each) { return equal_ignoring_case(word, each); });
}

bool is_span_of_time(std::string_view unit) {
  return interval_unit_named(unit) || is_one_of(unit, {"decade", "century", "millennium"});
}

Type extracted(const CallFacts& call) {
  const std::string_view unit = call.text(0);
  if (equal_ignoring_case(unit, "epoch")) return TypeId::Double;
  const bool of_calendar = is_one_of(unit, {"dow", "doy", "isodow", "isoyear", "dayofweek", "dayofyear", "week"});
  if (!of_calendar && !is_span_of_time(unit)) {
    fail(Code::BadCall, call.span, format("'{}' is not a part of a date or time", excerpt(unit)),
         "expected a unit from MICROSECOND to MILLENNIUM, DOW, ISODOW, DOY, ISOYEAR or EPOCH");
  }
  const bool of_clock = interval_unit_named(unit) >= IntervalUnit::Hour;
  if ((call.types[1].is(TypeId::Time) && !of_clock) || (call.types[1].is(TypeId::Interval) && of_calendar)) {
    fail(Code::BadCall, call.span, format("{} has no {}", to_string(call.types[1]), upper(unit)));
  }
  return TypeId::BigInt;
}

Type truncated(const CallFacts& call) {
  if (!is_span_of_time(call.text(0))) {
    fail(Code::BadCall, call.span, format("'{}' is not a unit from microsecond to millennium", excerpt(call.text(0))));
  }
  return TypeId::Timestamp;
}

Type shifted(const CallFacts& call) {
  timestamp_add_sql(call);
  return call.types[2].has_date() ? TypeId::Timestamp : TypeId::BigInt;
}

constexpr Function reading_clock(Function function) {
  function.reads_clock = true;
  return function;
}

constexpr Function parsing(Function function) {
  function.fails = Fails::ForSomeValues;
  return function;
}

constexpr auto time_rows = std::to_array<Function>({
    {.name = "EXTRACT",
     .signature = "cw",
     .returns = extracted,
     .sql = "date_part($*)",
     .aliases = "DATE_PART",
     .takes_bare_unit = true},
    {"DATE_TRUNC", "ct", truncated},
    {"YEAR", "t", returns_count},
    {"QUARTER", "t", returns_count},
    {"MONTH", "t", returns_count},
    {"WEEK", "t", returns_count},
    {.name = "DAY", .signature = "t", .returns = returns_count, .aliases = "DAYOFMONTH"},
    {"DAYOFYEAR", "t", returns_count},
    {"HOUR", "w", returns_count},
    {"MINUTE", "w", returns_count},
    {"SECOND", "w", returns_count},
    reading_clock({"CURRENT_DATE", "", always<TypeId::Date>, "CAST(epoch_ms(epoch_ms(now())) AS DATE)"}),
    reading_clock({"CURRENT_TIMESTAMP", "", always<TypeId::Timestamp>, "epoch_ms(epoch_ms(now()))"}),

    {"DATETRUNC", "cL?ccc", checked<epoch_trunc_sql>, epoch_trunc_sql},
    parsing({"DATETIMECONVERT", "vccc?c", date_time_convert_type, date_time_convert_sql}),
    {"TIMECONVERT", "Lcc", checked<time_convert_sql>, time_convert_sql},
    {"DATEBIN", "ctt", checked<date_bin_sql, TypeId::Timestamp>, date_bin_sql},
    {"TODATETIME", "Lc?c", checked<to_date_time_sql, TypeId::Varchar>, to_date_time_sql},
    parsing({"FROMDATETIME", "sc?ck", checked<from_date_time_sql>, from_date_time_sql}),
    {.name = "TIMESTAMPADD",
     .signature = "cLL|cLt",
     .returns = shifted,
     .sql = timestamp_add_sql,
     .takes_bare_unit = true},
    {.name = "TIMESTAMPDIFF",
     .signature = "cLL|ctt",
     .returns = checked<timestamp_diff_sql>,
     .sql = timestamp_diff_sql,
     .takes_bare_unit = true},
    reading_clock({"NOW", "", returns_count, "epoch_ms(now())"}),
    reading_clock({"AGO", "c", checked<ago_sql>, ago_sql}),

#define TUFA_EPOCH_FUNCTIONS(UNIT, millis)                                                                   \
  {"TOEPOCH" UNIT, "L", returns_count, "($1 // " millis ")"},                                                \
      {"TOEPOCH" UNIT "ROUNDED", "LL", returns_count, "($1 // " millis " // $2 * $2)", Nulls::FollowOrMake}, \
      {"TOEPOCH" UNIT "BUCKET", "LL", returns_count, "($1 // " millis " // $2)", Nulls::FollowOrMake},       \
      {"FROMEPOCH" UNIT, "L", returns_count, "($1 * " millis ")"},                                           \
      {"FROMEPOCH" UNIT "BUCKET", "LL", returns_count, "($1 * $2 * " millis ")"}
    TUFA_EPOCH_FUNCTIONS("SECONDS", "1000"),
    TUFA_EPOCH_FUNCTIONS("MINUTES", "60000"),
    TUFA_EPOCH_FUNCTIONS("HOURS", "3600000"),
    TUFA_EPOCH_FUNCTIONS("DAYS", "86400000"),
#undef TUFA_EPOCH_FUNCTIONS
});

}  // namespace

List<Function> time_functions() { return time_rows; }

}  // namespace tufa::core
