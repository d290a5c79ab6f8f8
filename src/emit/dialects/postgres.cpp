#include <array>

#include "emit/dialects/sql_dialect.h"

// PostgreSQL 16 or later. Its arrays of several dimensions are not arrays of arrays.
namespace tufa::core {
namespace {

// clang-format off
constexpr auto postgres_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "BOOLEAN"}, {TypeId::TinyInt, "SMALLINT"}, {TypeId::SmallInt, "SMALLINT"},
  {TypeId::Integer, "INTEGER"}, {TypeId::BigInt, "BIGINT"}, {TypeId::Decimal, "DECIMAL", true}, {TypeId::Real, "REAL"},
  {TypeId::Double, "DOUBLE PRECISION"}, {TypeId::Varchar, "TEXT"}, {TypeId::Varbinary, "BYTEA"}, {TypeId::Date, "DATE"},
  {TypeId::Time, "TIME"}, {TypeId::Timestamp, "TIMESTAMP"}, {TypeId::Interval, "INTERVAL"},
  {TypeId::TimestampTz, "TIMESTAMPTZ"}, {TypeId::Json, "JSONB"}, {TypeId::Uuid, "UUID"},
});

constexpr auto postgres_own_names = std::to_array<std::string_view>({
  "GREATEST", "LEAST", "NULLIF", "ABS", "POWER", "SQRT", "CBRT", "EXP", "LN", "LOG10", "PI", "SIN", "COS", "TAN",
  "ASIN", "ACOS", "ATAN", "COT", "ATAN2", "DEGREES", "RADIANS", "RANDOM", "CONCAT", "CONCAT_WS", "REPLACE", "REVERSE",
  "STARTS_WITH", "MD5", "COUNT", "MIN", "MAX", "ANY_VALUE", "BOOL_AND", "BOOL_OR", "BIT_AND", "BIT_OR", "BIT_XOR",
  "VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP", "COVAR_POP", "COVAR_SAMP", "CORR", "REGR_COUNT", "REGR_AVGX",
  "REGR_AVGY", "REGR_SXX", "REGR_SYY", "REGR_SXY", "STRING_AGG", "ARRAY_AGG", "ROW_NUMBER", "RANK", "DENSE_RANK",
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
  {"CURRENT_DATE", "CAST(current_timestamp AT TIME ZONE 'UTC' AS $T)"},
  {"CURRENT_TIMESTAMP", "CAST(current_timestamp AT TIME ZONE 'UTC' AS $T)"},

  // Numbers.
  {"CEIL", "CAST(ceil($*) AS $T)"},
  {"FLOOR", "CAST(floor($*) AS $T)"},
  {"CEIL", own_name, Variant::OfFloating},
  {"FLOOR", own_name, Variant::OfFloating},
  {"ROUND", "CAST(round($*) AS $T)"},
  {"ROUND", "(sign($1) * floor(abs($1) + 0.5))", Variant::OfFloating},
  {"ROUND", "(sign($1) * floor(abs($1) * power(10::FLOAT8, $2) + 0.5) / power(10::FLOAT8, $2))", Variant::OfFloatingWithDigits},
  {"TRUNC", "CAST(trunc($*) AS $T)", with_arguments(1)},
  {"SIGN", "CAST(sign($*) AS $T)"},
  {"LOG2", "(ln($1) / ln(2::FLOAT8))"},

  // Text.
  {"LENGTH", "CAST(length($*) AS $T)"},
  {"OCTET_LENGTH", "CAST(octet_length($*) AS $T)"},
  {"LOWER", "lower($1 COLLATE \"default\")"},
  {"UPPER", "upper($1 COLLATE \"default\")"},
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
  {"CARDINALITY", "CAST(cardinality($*) AS $T)"},

  // Aggregates.
  {"COUNT", "count(*)$@", with_arguments(0)},
  {"SUM", "CAST(sum($<$*$>)$@ AS $T)"},
  {"SUM", "sum($<CAST($1 AS $T))$@", Variant::OfFloating},
  {"AVG", "(CAST(sum($<$1)$@ AS $T) / nullif(count($<$1)$@, 0))"},
  {"AVG", "CAST(avg($<$*$>)$@ AS $T)", Variant::OfBigInt},
  {"AVG", "avg($<CAST($1 AS $T))$@", Variant::OfFloating},
  {"MIN", "bool_and($1)$@", Variant::OfBoolean},
  {"MAX", "bool_or($1)$@", Variant::OfBoolean},
  {"STRING_AGG", "string_agg($<$1, ','$>)$@", with_arguments(1)},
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
    .bytewise_collation = R"( COLLATE "C")",
    .has_interval_arithmetic = true,
    .has_groups_frames = true,
    .has_frame_exclusion = true,
    .has_interval_frames = true,
    .has_window_filter = true,
    .has_ignore_nulls = false,
    .unnest = UnnestSyntax::Standard,
    .full_join_needs_equality = true,
    .materializes_with = true,
    .offset_is_a_fence = true,
    .has_64_bit_limits = true,
};

}  // namespace tufa::core
