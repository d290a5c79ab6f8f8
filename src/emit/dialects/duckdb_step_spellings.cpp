#include <array>

#include "emit/dialects/duckdb_aggregates.h"

// In each MERGE, $1 is the row that its ACCUMULATE makes. The formulas round as DuckDB's own aggregates do.
namespace tufa::core {
namespace {

constexpr Pattern accumulate_powers =
    "struct_pack(n := count($1)$@, s1 := sum($1)$@, s2 := sum(pow($1, 2))$@, s3 := sum(pow($1, 3))$@, "
    "s4 := sum(pow($1, 4))$@)";

// `formula` reads the merged power sums as p.n and p.s1 to p.s4, and has 1 / n in p.r.
std::string of_power_sums(std::string_view formula) {
  return format(
      "list_transform([struct_pack(n := CAST(sum($1.n) AS DOUBLE), r := 1 / CAST(sum($1.n) AS DOUBLE), "
      "s1 := sum($1.s1), s2 := sum($1.s2), s3 := sum($1.s3), s4 := sum($1.s4))], lambda p: {})[1]",
      formula);
}

constexpr std::string_view second_moment = "(p.r * (p.s2 - p.s1 * p.s1 * p.r))";

std::string merge_skewness(const CallArguments& /*call*/) {
  return of_power_sums(
      format("CASE WHEN p.n <= 2 THEN NULL WHEN pow({0}, 3) <= 0 THEN CAST('nan' AS DOUBLE) "
             "ELSE sqrt(p.n * (p.n - 1)) / (p.n - 2) * p.r "
             "* (p.s3 - 3 * p.s2 * p.s1 * p.r + 2 * pow(p.s1, 3) * p.r * p.r) / sqrt(pow({0}, 3)) END",
             second_moment));
}

std::string merge_kurtosis(const CallArguments& /*call*/) {
  constexpr std::string_view fourth_moment =
      "(p.r * (p.s4 - 4 * p.s3 * p.s1 * p.r + 6 * p.s2 * p.s1 * p.s1 * p.r * p.r - 3 * pow(p.s1, 4) * pow(p.r, 3)))";
  return of_power_sums(
      format("CASE WHEN p.n > 3 AND {0} > 0 "
             "THEN (p.n - 1) * ((p.n + 1) * {1} / ({0} * {0}) - 3 * (p.n - 1)) / ((p.n - 2) * (p.n - 3)) END",
             second_moment, fourth_moment));
}

std::string accumulate_times(const CallArguments& call) {
  if (!call.types[0].is(TypeId::Interval))
    return "struct_pack(micros := CAST(sum(epoch_us($1))$@ AS DECIMAL(38,0)), n := count($1)$@)";
  return "struct_pack(months := CAST(sum(year($1) * 12 + month($1))$@ AS BIGINT), "
         "days := CAST(sum(day($1))$@ AS BIGINT), "
         "micros := CAST(sum(hour($1) * 3600000000 + minute($1) * 60000000 + microsecond($1))$@ AS DECIMAL(38,0)), "
         "n := count($1)$@)";
}

std::string merge_times(const CallArguments& call) {
  constexpr std::string_view micros = "CAST(sum($1.micros) AS HUGEINT)";
  constexpr std::string_view count = "nullif(sum($1.n), 0)";
  if (!call.types[0].find_field("months")) {
    return format(
        "CAST(make_timestamp(CAST({0} // {1} + CASE WHEN {0} % {1} > {1} // 2 THEN 1 ELSE 0 END AS BIGINT)) AS $T)",
        micros, count);
  }
  // What is left over of the months becomes days, and of the days time.
  return format(
      "list_transform([struct_pack(months := sum($1.months), days := sum($1.days), micros := {0}, n := {1})], "
      "lambda p: to_months(CAST(p.months // p.n AS INTEGER)) "
      "+ to_days(CAST(p.days // p.n + p.months % p.n * 30 // p.n AS INTEGER)) "
      "+ to_microseconds(CAST(p.micros // p.n + {2} // p.n + (p.micros % p.n + {2} % p.n) // p.n AS BIGINT)))[1]",
      micros, count, "((p.days % p.n + p.months % p.n * 30 % p.n) * 86400000000)");
}

constexpr auto duckdb_step_rows = std::to_array<CallSpelling>({
    {"FIRST ACCUMULATE", "first(struct_pack(value := $1))$@"},
    {"FIRST MERGE", "struct_extract(any_value($1), 'value')"},
    {"LAST ACCUMULATE", "last(struct_pack(value := $1))$@"},
    {"LAST MERGE", "struct_extract(any_value($1), 'value')"},
    {"ARG_MIN ACCUMULATE", "arg_min(CASE WHEN $1 IS NOT NULL THEN struct_pack(value := $1, key := $2) END, $2)$@"},
    {"ARG_MIN MERGE", "arg_min($1.value, $1.key)"},
    {"ARG_MAX ACCUMULATE", "arg_max(CASE WHEN $1 IS NOT NULL THEN struct_pack(value := $1, key := $2) END, $2)$@"},
    {"ARG_MAX MERGE", "arg_max($1.value, $1.key)"},
    {"SKEWNESS ACCUMULATE", accumulate_powers},
    {"SKEWNESS MERGE", merge_skewness},
    {"KURTOSIS ACCUMULATE", accumulate_powers},
    {"KURTOSIS MERGE", merge_kurtosis},
    {"AVG ACCUMULATE", accumulate_times},
    {"AVG MERGE", merge_times},
});

}  // namespace

constexpr List<CallSpelling> duckdb_step_spellings = duckdb_step_rows;

}  // namespace tufa::core
