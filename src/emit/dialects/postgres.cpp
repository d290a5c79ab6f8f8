#include <array>
#include <string>

#include "emit/dialects/engine_patterns.h"
#include "emit/dialects/sql_dialect.h"

// PostgreSQL 16 or later. Its arrays of several dimensions are not arrays of arrays.
namespace tufa::core {
namespace {

constexpr auto postgres_format_codes = std::to_array<engine_patterns::FormatCode>({
    {"Y", "YYYY"},    {"y", "YY"},    {"G", "IYYY"}, {"m", "MM"},      {"-m", "FMMM"}, {"b", "Mon"},
    {"B", "FMMonth"}, {"V", "IW"},    {"d", "DD"},   {"-d", "FMDD"},   {"j", "DDD"},   {"u", "ID"},
    {"a", "Dy"},      {"A", "FMDay"}, {"H", "HH24"}, {"-H", "FMHH24"}, {"I", "HH12"},  {"-I", "FMHH12"},
    {"M", "MI"},      {"S", "SS"},    {"g", "MS"},   {"f", "US"},      {"p", "AM"},
});

std::string postgres_strftime(const CallArguments& call) {
  return engine_patterns::formatted_moment(call, "to_char", "TIMESTAMP", postgres_format_codes);
}

std::string postgres_shift_right(const CallArguments& call) {
  return engine_patterns::if_plain_shift(call, "($1 >> $2)");
}

// DuckDB orders intervals here by their fields, and not by their length.
std::string postgres_extreme(const CallArguments& call) { return call.types[0].is(TypeId::Interval) ? "" : "$N($*)"; }

// It would round an integer as a double.
std::string postgres_round(const CallArguments& call) {
  return format("CAST(round(CAST($1 AS NUMERIC){}) AS $T)", call.types.size() > 1 ? ", $2" : "");
}

std::string postgres_first(const CallArguments& call) {
  return engine_patterns::if_plain_value(call, "(array_agg($1$>)$@)[1]");
}

std::string postgres_last(const CallArguments& call) {
  return engine_patterns::if_plain_value(call, "(array_agg($1$>)$@)[count(*)$@]");
}

std::string postgres_arg_min(const CallArguments& call) {
  return engine_patterns::if_plain_values(
      call, "(array_agg(CASE WHEN $2 IS NOT NULL THEN $1 END ORDER BY $1 IS NULL, $2 NULLS LAST)$@)[1]");
}

std::string postgres_arg_max(const CallArguments& call) {
  return engine_patterns::if_plain_values(
      call, "(array_agg(CASE WHEN $2 IS NOT NULL THEN $1 END ORDER BY $1 IS NULL, $2 DESC NULLS LAST)$@)[1]");
}

std::string postgres_median(const CallArguments& call) {
  return engine_patterns::if_double_result(call, "percentile_cont(0.5) WITHIN GROUP ($O)$@");
}

std::string postgres_quantile_cont(const CallArguments& call) {
  return engine_patterns::if_double_result(call, "percentile_cont($2) WITHIN GROUP ($O)$@");
}

std::string postgres_quantile_disc(const CallArguments& call) {
  // With DISTINCT, the value and its sort key must be the same expression.
  const std::string_view value = call.types[0].is(TypeId::Varchar) ? R"($1 COLLATE "C")" : "$1";
  return engine_patterns::if_plain_value(
      call, format("(array_agg($<{0} ORDER BY {0})$@)[{1}]", value, engine_patterns::discrete_rank));
}

std::string postgres_correlation(const CallArguments& /*call*/) {
  return engine_patterns::correlation("'NaN'::FLOAT8");
}

std::string postgres_slope(const CallArguments& /*call*/) { return engine_patterns::slope("'NaN'::FLOAT8"); }

// clang-format off
constexpr auto postgres_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "BOOLEAN"}, {TypeId::TinyInt, "SMALLINT"}, {TypeId::SmallInt, "SMALLINT"},
  {TypeId::Integer, "INTEGER"}, {TypeId::BigInt, "BIGINT"}, {TypeId::Decimal, "DECIMAL", true}, {TypeId::Real, "REAL"},
  {TypeId::Double, "DOUBLE PRECISION"}, {TypeId::Varchar, "TEXT"}, {TypeId::Varbinary, "BYTEA"}, {TypeId::Date, "DATE"},
  {TypeId::Time, "TIME"}, {TypeId::Timestamp, "TIMESTAMP"}, {TypeId::Interval, "INTERVAL"},
  {TypeId::TimestampTz, "TIMESTAMPTZ"}, {TypeId::Json, "JSONB"}, {TypeId::Uuid, "UUID"},
});

constexpr auto postgres_own_names = std::to_array<std::string_view>({
  "NULLIF", "ABS", "GCD", "LCM", "POWER", "SQRT", "CBRT", "EXP", "LN", "LOG10", "PI", "SIN", "COS", "TAN", "ASIN",
  "ACOS", "ATAN", "COT", "ATAN2", "SINH", "COSH", "TANH", "ASINH", "ACOSH", "ATANH", "DEGREES", "RADIANS", "RANDOM",
  "CONCAT", "CONCAT_WS", "REPLACE", "TRANSLATE", "REVERSE", "STARTS_WITH", "MD5", "COUNT", "MIN", "MAX", "ANY_VALUE",
  "BOOL_AND", "BOOL_OR", "BIT_AND", "BIT_OR", "BIT_XOR", "COVAR_POP", "COVAR_SAMP", "REGR_COUNT", "REGR_AVGX",
  "REGR_AVGY", "REGR_SXX", "REGR_SYY", "REGR_SXY", "REGR_INTERCEPT", "REGR_R2", "ROW_NUMBER", "RANK", "DENSE_RANK",
  "PERCENT_RANK", "CUME_DIST", "LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE",
});

constexpr auto postgres_spellings = std::to_array<CallSpelling>({
  // Operators.
  {"DIVIDE", "($1 / nullif($2, 0))"},
  {"DIVIDE", "($1 / $2)", Variant::ByConstant},
  {"DIVIDE", "($1 / $2)", Variant::OfIntegersByConstant},
  {"MODULO", "($1 % nullif($2, 0))"},
  {"MODULO", unsupported, Variant::OfFloating},
  {"CONCATENATE", "($1 || $2)"},
  {"IS_TRUE", "($1 IS TRUE)"},
  {"IS_FALSE", "($1 IS FALSE)"},
  {"LIKE", "($1 LIKE $2 ESCAPE '')", with_arguments(2)},
  {"LIKE", "($1 LIKE $2)", Variant::WithoutBackslash},
  {"LIKE", "($1 LIKE $2 ESCAPE $3)", with_arguments(3)},
  {"ILIKE", "($1 COLLATE \"default\" ILIKE $2 ESCAPE '')", with_arguments(2)},
  {"ILIKE", "($1 COLLATE \"default\" ILIKE $2 ESCAPE $3)", with_arguments(3)},
  {"ARRAY", "CAST(ARRAY[$*] AS $T)"},
  {"ITEM", "($1)[CASE WHEN $2 < 0 THEN cardinality($1) + 1 + $2 ELSE $2 END]"},
  {"SINGLE_ROW", "CASE WHEN $2 > 1 THEN (SELECT $1 FROM generate_series(1, $2)) ELSE $1 END"},

  // Casts.
  {"CAST", "CAST($1 AT TIME ZONE 'UTC' AS $T)", Variant::InstantToUtc},
  {"CAST", "(CAST($1 AS TIMESTAMP) AT TIME ZONE 'UTC')", Variant::UtcToInstant},
  {"CAST", "CAST($* AS $T)"},
  {"CAST", "CAST(CASE $1 WHEN TRUE THEN 1 WHEN FALSE THEN 0 END AS $T)", Variant::BooleanToNumber},
  // Its own cast keeps only 6 or 15 digits.
  {"CAST", "CAST(CAST(CAST($1 AS DOUBLE PRECISION) AS TEXT) AS $T)", Variant::FloatingToDecimal},
  {"CAST", "($1 <> 0)", Variant::NumberToBoolean},
  {"CAST", unsupported, Variant::OtherToText},

  // Dates and times.
  {"PLUS", "($1 + CAST($2 AS INTEGER))", Variant::OfDays},
  {"MINUS", "CAST($1 - $2 AS $T)", Variant::OfDates},
  {"DATE_TRUNC", "date_trunc($U, CAST($2 AS $T))"},
  {"YEAR", "CAST(EXTRACT(YEAR FROM $1) AS $T)"},
  {"QUARTER", "CAST(EXTRACT(QUARTER FROM $1) AS $T)"},
  {"MONTH", "CAST(EXTRACT(MONTH FROM $1) AS $T)"},
  {"WEEK", "CAST(EXTRACT(WEEK FROM $1) AS $T)"},
  {"DAY", "CAST(EXTRACT(DAY FROM $1) AS $T)"},
  {"DAYOFYEAR", "CAST(EXTRACT(DOY FROM $1) AS $T)"},
  {"DOW", "CAST(EXTRACT(DOW FROM $1) AS $T)"},
  {"ISODOW", "CAST(EXTRACT(ISODOW FROM $1) AS $T)"},
  {"ISOYEAR", "CAST(EXTRACT(ISOYEAR FROM $1) AS $T)"},
  {"HOUR", "CAST(EXTRACT(HOUR FROM CAST($1 AS TIMESTAMP)) AS $T)"},
  {"MINUTE", "CAST(EXTRACT(MINUTE FROM CAST($1 AS TIMESTAMP)) AS $T)"},
  {"SECOND", "CAST(floor(EXTRACT(SECOND FROM CAST($1 AS TIMESTAMP))) AS $T)"},
  {"EPOCH", "CAST(EXTRACT(EPOCH FROM CAST($1 AS TIMESTAMP)) AS $T)"},
  {"DAYNAME", "to_char(CAST($1 AS TIMESTAMP), 'FMDay')"},
  {"MONTHNAME", "to_char(CAST($1 AS TIMESTAMP), 'FMMonth')"},
  {"LAST_DAY", "CAST(date_trunc('month', CAST($1 AS TIMESTAMP)) + INTERVAL '1 month -1 day' AS $T)"},
  {"MAKE_DATE", "make_date(CAST($1 AS INTEGER), CAST($2 AS INTEGER), CAST($3 AS INTEGER))", with_arguments(3)},
  {"STRFTIME", postgres_strftime},
  {"TO_YEARS", "($1 * INTERVAL '1 year')"},
  {"TO_MONTHS", "($1 * INTERVAL '1 month')"},
  {"TO_WEEKS", "($1 * INTERVAL '1 week')"},
  {"TO_DAYS", "($1 * INTERVAL '1 day')"},
  {"TO_HOURS", "($1 * INTERVAL '1 hour')"},
  {"TO_MINUTES", "($1 * INTERVAL '1 minute')"},
  {"CURRENT_DATE", "CAST(current_timestamp AT TIME ZONE 'UTC' AS $T)"},
  {"CURRENT_TIMESTAMP", "CAST(current_timestamp AT TIME ZONE 'UTC' AS $T)"},

  // Numbers.
  {"GREATEST", postgres_extreme},
  {"LEAST", postgres_extreme},
  {"SIGNIFICANT_DIGITS", "CAST(CAST($1 AS NUMERIC) AS TEXT)"},
  {"EXACT_NUMERIC", "CAST($1 AS NUMERIC)"},
  {"CEIL", "CAST(ceil($*) AS $T)"},
  {"FLOOR", "CAST(floor($*) AS $T)"},
  {"CEIL", own_name, Variant::OfFloating},
  {"FLOOR", own_name, Variant::OfFloating},
  {"ROUND", postgres_round},
  // It rounds a half to the even side. Adding a half first would round up what is just below one.
  {"ROUND", "CAST(CASE WHEN abs($1 - trunc($1)) = 0.5 THEN trunc($1) + sign($1) ELSE round($1) END AS $T)", Variant::OfFloating},
  {"ROUND", "(SELECT CAST(CASE WHEN abs(v - trunc(v)) = 0.5 THEN trunc(v) + sign(v) ELSE round(v) END / p AS $T) FROM (SELECT x * p AS v, p FROM (SELECT $1 AS x, power(10::FLOAT8, $2) AS p) AS given) AS scaled)", Variant::OfFloatingWithDigits},
  {"TRUNC", "CAST(trunc($*) AS $T)", with_arguments(1)},
  {"SIGN", "CAST(sign($*) AS $T)"},
  {"LOG2", "(ln($1) / ln(2::FLOAT8))"},
  {"LOG", "(log10($2) / nullif(log10($1), 0))"},
  {"ISNAN", "($1 = 'NaN'::FLOAT8)"},
  {"ISINF", "(abs($1) = 'Infinity'::FLOAT8)"},
  {"ISFINITE", "(abs($1) < 'Infinity'::FLOAT8)"},
  {"BITWISE_AND", "($1 & $2)"},
  {"BITWISE_OR", "($1 | $2)"},
  {"BITWISE_XOR", "($1 # $2)"},
  {"BITWISE_NOT", "(~ $1)"},
  {"SHIFT_LEFT", engine_patterns::shift_left},
  {"SHIFT_RIGHT", postgres_shift_right},

  // Text.
  {"LENGTH", "CAST(length($*) AS $T)"},
  {"OCTET_LENGTH", "CAST(octet_length($*) AS $T)"},
  {"LOWER", "lower(translate($1, 'İΣ', 'iσ') COLLATE \"default\")"},
  {"UPPER", "upper(replace($1, 'ß', 'ẞ') COLLATE \"default\")"},
  {"SUBSTRING", "substr($*)", Variant::WithPlainCounts},
  {"LEFT", own_name, Variant::WithPlainCounts},
  {"RIGHT", own_name, Variant::WithPlainCounts},
  {"LPAD", own_name, Variant::WithPlainCounts},
  {"RPAD", own_name, Variant::WithPlainCounts},
  {"REPEAT", own_name, Variant::WithPlainCounts},
  {"LTRIM", "TRIM(LEADING $2 FROM $1)"},
  {"LTRIM", own_name, with_arguments(1)},
  {"RTRIM", "TRIM(TRAILING $2 FROM $1)"},
  {"RTRIM", own_name, with_arguments(1)},
  {"TRIM", "TRIM(BOTH $2 FROM $1)"},
  {"TRIM", own_name, with_arguments(1)},
  {"ENDS_WITH", "starts_with(reverse($1), reverse($2))"},
  {"CONTAINS", "(strpos($*) > 0)"},
  {"STRPOS", "CAST(strpos($*) AS $T)"},
  {"POSITION", "CAST(strpos($2, $1) AS $T)"},
  {"BIT_LENGTH", "CAST(bit_length($*) AS $T)"},
  {"OVERLAY", own_name, Variant::WithPlainCounts},
  {"SHA256", "encode(sha256(convert_to($1, 'UTF8')), 'hex')"},
  {"HEX", "upper(encode(convert_to($1, 'UTF8'), 'hex'))"},
  {"CARDINALITY", "CAST(cardinality($*) AS $T)"},

  // Aggregates.
  {"COUNT", "count(*)$@", with_arguments(0)},
  {"VAR_POP", engine_patterns::deviation},
  {"VAR_SAMP", engine_patterns::deviation},
  {"STDDEV_POP", engine_patterns::deviation},
  {"STDDEV_SAMP", engine_patterns::deviation},
  {"CORR", postgres_correlation},
  {"REGR_SLOPE", postgres_slope},
  {"SUM", "CAST(sum($<$*$>)$@ AS $T)"},
  {"SUM", "sum($<CAST($1 AS $T))$@", Variant::OfFloating},
  {"DECIMAL_DIVIDE", "CAST(CAST($1 AS NUMERIC(200,100)) / NULLIF($2, 0) AS $T)"},
  {"AVG", "(CAST(sum($<$1)$@ AS $T) / nullif(count($<$1)$@, 0))"},
  {"AVG", "CAST(avg($<$*$>)$@ AS $T)", Variant::OfBigInt},
  {"AVG", "avg($<CAST($1 AS $T))$@", Variant::OfFloating},
  {"MIN", "bool_and($1)$@", Variant::OfBoolean},
  {"MAX", "bool_or($1)$@", Variant::OfBoolean},
  {"FIRST", postgres_first},
  {"LAST", postgres_last},
  {"ARG_MIN", postgres_arg_min},
  {"ARG_MIN", unsupported, Variant::OverWindow},
  {"ARG_MAX", postgres_arg_max},
  {"ARG_MAX", unsupported, Variant::OverWindow},
  {"MODE", "mode() WITHIN GROUP ($O)$@"},
  {"MODE", unsupported, Variant::OverWindow},
  {"MEDIAN", postgres_median},
  {"MEDIAN", unsupported, Variant::OverWindow},
  {"QUANTILE_CONT", postgres_quantile_cont},
  {"QUANTILE_CONT", unsupported, Variant::OverWindow},
  {"QUANTILE_DISC", postgres_quantile_disc},
  {"QUANTILE_DISC", unsupported, Variant::OverWindow},
  {"STRING_AGG", "string_agg($<$1, ','$>)$@", with_arguments(1)},
  {"STRING_AGG", "string_agg($<$1, $2$>)$@"},
  {"ARRAY_AGG", "array_agg($<$1$>)$@"},
  {"PERCENTILE_CONT", "percentile_cont($2) WITHIN GROUP ($O)$@"},
  {"PERCENTILE_DISC", "percentile_disc($2) WITHIN GROUP ($O)$@"},
  {"DISTINCTCOUNT", "count(DISTINCT $1)$@"},
  {"PERCENTILE", "CAST((array_agg($<$1 ORDER BY $1)$@)[least(floor(count($<$1)$@ * $2 / 100) + 1, count($<$1)$@)] AS $T)"},
  {"APPROX_PERCENTILE", "CAST((array_agg($<$1 ORDER BY $1)$@)[least(floor(count($<$1)$@ * $2) + 1, count($<$1)$@)] AS $T)", Variant::Exact},

  // Window functions.
  {"NTILE", "CAST(ntile($<$*$>)$@ AS $T)"},
});
// clang-format on

}  // namespace

constexpr SqlDialect postgres_dialect{
    .target = Target::Postgres,
    .title = "PostgreSQL",
    .own_names = postgres_own_names,
    .spellings = postgres_spellings,
    .types = postgres_types,
    .has_enums = true,
    .folds_unquoted_names = true,
    .allows_nul_in_text = false,
    .bytes_literal = {"decode('", "', 'hex')"},
    .casts_double_literals = true,
    .parameter_prefix = "$",
    .let = "(SELECT {2} FROM (SELECT {0} AS {1} OFFSET 0) AS once)",
    .bytewise_collation = R"( COLLATE "C")",
    .has_interval_arithmetic = true,
    .has_groups_frames = true,
    .has_frame_exclusion = true,
    .has_interval_frames = true,
    .has_window_filter = true,
    .has_ignore_nulls = false,
    .unnest = UnnestSyntax::Standard,
    .has_series_in_from = true,
    .full_join_needs_equality = true,
    .recursion = RecursionSupport::Linear,
    .materializes_with = true,
    .offset_is_a_fence = true,
    .has_table_functions = true,
    .has_64_bit_limits = true,
    .has_writes = true,
    .has_temporary_tables = true,
};

}  // namespace tufa::core
