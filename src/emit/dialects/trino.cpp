#include <array>
#include <string>

#include "emit/dialects/engine_patterns.h"
#include "emit/dialects/sql_dialect.h"

// Trino 434 or later.
namespace tufa::core {
namespace {

constexpr auto trino_format_codes = std::to_array<engine_patterns::FormatCode>({
    {"Y", "%Y"},
    {"y", "%y"},
    {"m", "%m"},
    {"-m", "%c"},
    {"b", "%b"},
    {"B", "%M"},
    {"d", "%d"},
    {"-d", "%e"},
    {"j", "%j"},
    {"a", "%a"},
    {"A", "%W"},
    {"H", "%H"},
    {"-H", "%k"},
    {"I", "%h"},
    {"-I", "%l"},
    {"M", "%i"},
    {"S", "%s"},
    {"p", "%p"},
});

std::string trino_strftime(const CallArguments& call) {
  return engine_patterns::formatted_moment(call, "date_format", "TIMESTAMP(6)", trino_format_codes);
}

std::string trino_shift_right(const CallArguments& call) {
  return engine_patterns::if_plain_shift(call, "CAST(bitwise_right_shift_arithmetic($*) AS $T)");
}

std::string trino_quantile_disc(const CallArguments& call) {
  return engine_patterns::if_plain_value(
      call, format("element_at(array_sort(array_agg($<$1)$@), CAST({} AS BIGINT))", engine_patterns::discrete_rank));
}

std::string trino_correlation(const CallArguments& /*call*/) { return engine_patterns::correlation("nan()"); }

std::string trino_slope(const CallArguments& /*call*/) { return engine_patterns::slope("nan()"); }

// clang-format off
constexpr auto trino_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "BOOLEAN"}, {TypeId::TinyInt, "TINYINT"}, {TypeId::SmallInt, "SMALLINT"},
  {TypeId::Integer, "INTEGER"}, {TypeId::BigInt, "BIGINT"}, {TypeId::Decimal, "DECIMAL", true}, {TypeId::Real, "REAL"},
  {TypeId::Double, "DOUBLE"}, {TypeId::Varchar, "VARCHAR"}, {TypeId::Varbinary, "VARBINARY"}, {TypeId::Date, "DATE"},
  {TypeId::Time, "TIME(6)"}, {TypeId::Timestamp, "TIMESTAMP(6)"},
  {TypeId::TimestampTz, "TIMESTAMP(6) WITH TIME ZONE"}, {TypeId::Uuid, "UUID"},
});

constexpr auto trino_own_names = std::to_array<std::string_view>({
  "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "NULLIF", "ABS", "POWER", "SQRT", "CBRT", "EXP", "LN", "LOG10", "LOG2",
  "PI", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "ATAN2", "SINH", "COSH", "TANH", "DEGREES", "RADIANS", "RANDOM",
  "LENGTH", "CONCAT_WS", "LOWER", "REVERSE", "TRANSLATE", "STARTS_WITH", "STRPOS", "TO_BASE64", "REGEXP_LIKE",
  "CARDINALITY", "COUNT", "SUM", "MIN", "MAX", "BOOL_AND", "BOOL_OR", "COVAR_POP", "COVAR_SAMP", "REGR_INTERCEPT",
  "ARRAY_AGG", "ROW_NUMBER", "RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST", "NTILE", "LAG", "LEAD", "FIRST_VALUE",
  "LAST_VALUE", "NTH_VALUE",
});

constexpr auto trino_spellings = std::to_array<CallSpelling>({
  // Operators.
  {"DIVIDE", "($1 / nullif($2, 0))"},
  {"DIVIDE", "($1 / $2)", Variant::ByConstant},
  {"DIVIDE", "($1 / $2)", Variant::OfIntegersByConstant},
  {"MODULO", "($1 % nullif($2, 0))"},
  {"CONCATENATE", "($1 || $2)"},
  {"IS_TRUE", "coalesce($1, FALSE)"},
  {"IS_FALSE", "coalesce(NOT $1, FALSE)"},
  {"LIKE", "($1 LIKE $2)", with_arguments(2)},
  {"LIKE", "($1 LIKE $2)", Variant::WithoutBackslash},
  {"LIKE", "($1 LIKE $2 ESCAPE $3)", with_arguments(3)},
  {"ILIKE", "(lower($1) LIKE lower($2))", with_arguments(2)},
  {"ARRAY", "CAST(ARRAY[$*] AS $T)"},
  {"ITEM", "element_at($1, nullif($2, 0))"},
  // The random zero keeps the engine from moving the check below a join, to rows that the query never meets.
  {"SINGLE_ROW", "CASE WHEN $2 > 1 + floor(rand()) THEN fail('a scalar subquery has more than one row') ELSE $1 END"},

  // Casts.
  {"CAST", "CAST($1 AT TIME ZONE 'UTC' AS $T)", Variant::InstantToUtc},
  {"CAST", "with_timezone(CAST($1 AS TIMESTAMP(6)), 'UTC')", Variant::UtcToInstant},
  {"CAST", "CAST($* AS $T)"},
  {"CAST", "CAST(CASE WHEN abs($1 - truncate($1)) = 0.5 THEN 2 * round($1 / 2) ELSE $1 END AS $T)", Variant::FloatingToInteger},
  {"CAST", "CAST(CASE $1 WHEN TRUE THEN 1 WHEN FALSE THEN 0 END AS $T)", Variant::BooleanToNumber},
  {"CAST", "($1 <> 0)", Variant::NumberToBoolean},
  {"CAST", "rtrim(rtrim(CAST(CAST($1 AS TIMESTAMP(6)) AS VARCHAR), '0'), '.')", Variant::TimestampToText},
  {"CAST", unsupported, Variant::OtherToText},

  // Dates and times.
  {"PLUS", "date_add('day', $2, $1)", Variant::OfDays},
  {"MINUS", "date_diff('day', $2, $1)", Variant::OfDates},
  {"DATE_TRUNC", "date_trunc($U, CAST($2 AS $T))"},
  {"DAYOFYEAR", "day_of_year($1)"},
  {"DOW", "(day_of_week($1) % 7)"},
  {"ISODOW", "day_of_week($1)"},
  {"ISOYEAR", "year_of_week($1)"},
  {"HOUR", "hour(CAST($1 AS TIMESTAMP(6)))"},
  {"MINUTE", "minute(CAST($1 AS TIMESTAMP(6)))"},
  {"SECOND", "second(CAST($1 AS TIMESTAMP(6)))"},
  {"EPOCH", "to_unixtime(with_timezone(CAST($1 AS TIMESTAMP(6)), 'UTC'))"},
  {"DAYNAME", "date_format(CAST(CAST($1 AS DATE) AS TIMESTAMP), '%W')"},
  {"MONTHNAME", "date_format(CAST(CAST($1 AS DATE) AS TIMESTAMP), '%M')"},
  {"LAST_DAY", "last_day_of_month(CAST($1 AS DATE))"},
  {"STRFTIME", trino_strftime},
  {"CURRENT_DATE", "CAST(current_timestamp AT TIME ZONE 'UTC' AS $T)"},
  {"CURRENT_TIMESTAMP", "CAST(current_timestamp AT TIME ZONE 'UTC' AS $T)"},

  // Numbers.
  {"GREATEST", "array_max(filter(ARRAY[$*], item -> item IS NOT NULL))"},
  {"LEAST", "array_min(filter(ARRAY[$*], item -> item IS NOT NULL))"},
  // Only a sort takes NaN for the greatest number.
  {"GREATEST", "element_at(array_sort(filter(ARRAY[$*], item -> item IS NOT NULL)), -1)", Variant::OfFloating},
  {"LEAST", "element_at(array_sort(filter(ARRAY[$*], item -> item IS NOT NULL)), 1)", Variant::OfFloating},
  {"CEIL", "CAST(ceil($*) AS $T)"},
  {"FLOOR", "CAST(floor($*) AS $T)"},
  {"CEIL", own_name, Variant::OfFloating},
  {"FLOOR", own_name, Variant::OfFloating},
  {"ROUND", "CAST(round($*) AS $T)"},
  {"ROUND", own_name, Variant::OfFloating},
  {"ROUND", engine_patterns::round_to_digits, Variant::OfFloatingWithDigits},
  {"TRUNC", "CAST(truncate($1) AS $T)", with_arguments(1)},
  {"SIGN", "CAST(sign($*) AS $T)"},
  {"COT", "(1 / tan($1))"},
  {"LOG", "(log10($2) / nullif(log10($1), 0))"},
  {"ISNAN", "is_nan($1)"},
  {"ISINF", "is_infinite($1)"},
  {"ISFINITE", "is_finite($1)"},
  {"BITWISE_AND", "CAST(bitwise_and($*) AS $T)"},
  {"BITWISE_OR", "CAST(bitwise_or($*) AS $T)"},
  {"BITWISE_XOR", "CAST(bitwise_xor($*) AS $T)"},
  {"BITWISE_NOT", "CAST(bitwise_not($1) AS $T)"},
  {"SHIFT_LEFT", engine_patterns::shift_left},
  {"SHIFT_RIGHT", trino_shift_right},

  // Text.
  {"UPPER", engine_patterns::upper_case},
  {"OCTET_LENGTH", "length(to_utf8($1))"},
  {"CONCAT", "concat_ws('', $*)"},
  {"SUBSTRING", "substr($*)", Variant::WithPlainCounts},
  {"LEFT", "substr($1, 1, $2)", Variant::WithPlainCounts},
  {"RIGHT", "substr($1, greatest(length($1) - $2 + 1, 1), $2)", Variant::WithPlainCounts},
  {"LPAD", own_name, Variant::WithPlainCounts},
  {"RPAD", own_name, Variant::WithPlainCounts},
  {"REPEAT", "CASE WHEN $1 IS NOT NULL THEN array_join(repeat($1, $2), '') END", Variant::WithPlainCounts},
  {"LTRIM", "TRIM(LEADING $2 FROM $1)"},
  {"LTRIM", "ltrim($1, ' ')", with_arguments(1)},
  {"RTRIM", "TRIM(TRAILING $2 FROM $1)"},
  {"RTRIM", "rtrim($1, ' ')", with_arguments(1)},
  {"TRIM", "TRIM(BOTH $2 FROM $1)"},
  {"TRIM", "trim($1, ' ')", with_arguments(1)},
  {"REPLACE", "CASE WHEN $2 = '' AND $3 IS NOT NULL THEN $1 ELSE replace($*) END"},
  {"ENDS_WITH", "starts_with(reverse($1), reverse($2))"},
  {"CONTAINS", "(strpos($*) > 0)"},
  {"POSITION", "strpos($2, $1)"},
  {"MD5", "lower(to_hex(md5(to_utf8($1))))"},
  {"SHA1", "lower(to_hex(sha1(to_utf8($1))))"},
  {"SHA256", "lower(to_hex(sha256(to_utf8($1))))"},
  {"HEX", "to_hex(to_utf8($1))"},
  {"BIT_LENGTH", "(length(to_utf8($1)) * 8)"},
  {"REGEXP_FULL_MATCH", R"(regexp_like($1, '\A(?:' || $2 || ')\z'))", with_arguments(2)},

  // Aggregates.
  {"COUNT", "count(*)$@", with_arguments(0)},
  {"VAR_POP", engine_patterns::deviation},
  {"VAR_SAMP", engine_patterns::deviation},
  {"STDDEV_POP", engine_patterns::deviation},
  {"STDDEV_SAMP", engine_patterns::deviation},
  {"CORR", trino_correlation},
  {"REGR_SLOPE", trino_slope},
  {"SUM", "sum($<CAST($1 AS DOUBLE))$@", Variant::OfFloating},
  {"AVG", "(CAST(sum($<$1)$@ AS $T) / nullif(count($<$1)$@, 0))"},
  {"AVG", "(CAST(sum($<CAST($1 AS DECIMAL(28,0)))$@ AS $T) / nullif(count($<$1)$@, 0))", Variant::OfBigInt},
  {"AVG", "avg($<CAST($1 AS $T))$@", Variant::OfFloating},
  {"ANY_VALUE", "arbitrary($1)$@"},
  {"ANY_VALUE", "element_at(filter(array_agg($1$>)$@, item -> item IS NOT NULL), 1)", Variant::Ordered},
  {"FIRST", "element_at(array_agg($1$>)$@, 1)"},
  {"LAST", "element_at(array_agg($1$>)$@, -1)"},
  {"ARG_MIN", "min_by($1, CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"ARG_MAX", "max_by($1, CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"QUANTILE_DISC", trino_quantile_disc},
  {"BIT_AND", "CAST(bitwise_and_agg($1)$@ AS $T)"},
  {"BIT_OR", "CAST(bitwise_or_agg($1)$@ AS $T)"},
  {"REGR_COUNT", "count($1 + $2)$@"},
  {"REGR_AVGX", "avg(CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"REGR_AVGY", "avg(CASE WHEN $2 IS NOT NULL THEN $1 END)$@"},
  {"REGR_SXX", "(count($1 + $2)$@ * var_pop(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)"},
  {"REGR_SYY", "(count($1 + $2)$@ * var_pop(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)"},
  {"REGR_SXY", "(count($1 + $2)$@ * covar_pop($*)$@)"},
  {"STRING_AGG", "CASE WHEN count($1)$@ > 0 THEN array_join(array_agg($<$1$>)$@, ',') END", with_arguments(1)},
  {"STRING_AGG", "CASE WHEN count($1)$@ > 0 THEN array_join(array_agg($<$1$>)$@, $2) END"},
  {"DISTINCTCOUNT", "count(DISTINCT $1)$@"},
  {"PERCENTILE", "CAST(element_at(array_sort(array_agg($<$1)$@), CAST(greatest(least(floor(count($<$1)$@ * $2 / 100) + 1, count($<$1)$@), 1) AS BIGINT)) AS $T)"},
  {"APPROX_COUNT_DISTINCT", "approx_distinct($1, 0.008125)$@"},
  {"APPROX_PERCENTILE", "approx_percentile(CAST($1 AS DOUBLE), $2)$@"},
});
// clang-format on

}  // namespace

constexpr SqlDialect trino_dialect{
    .target = Target::Trino,
    .title = "Trino",
    .own_names = trino_own_names,
    .spellings = trino_spellings,
    .types = trino_types,
    .array_type = {"ARRAY(", ")"},
    .has_nested_arrays = true,
    .marks_whole_decimals = true,
    .let = "transform(ARRAY[{0}], {1} -> {2})[1]",
    .date_add = DateAddSyntax::DateAdd,
    .has_groups_frames = true,
    .needs_window_order = true,
    .unnest = UnnestSyntax::Standard,
    .offset_precedes_limit = true,
    .has_writes = true,
    .replaces_tables = true,
};

}  // namespace tufa::core
