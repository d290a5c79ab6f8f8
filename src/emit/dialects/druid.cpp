#include <array>

#include "emit/dialects/sql_dialect.h"

// Druid, by its documentation.
namespace tufa::core {
namespace {

// clang-format off
constexpr auto druid_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "BOOLEAN"}, {TypeId::TinyInt, "BIGINT"}, {TypeId::SmallInt, "BIGINT"}, {TypeId::Integer, "BIGINT"},
  {TypeId::BigInt, "BIGINT"}, {TypeId::Decimal, "DOUBLE"}, {TypeId::Real, "FLOAT"}, {TypeId::Double, "DOUBLE"},
  {TypeId::Varchar, "VARCHAR"}, {TypeId::Date, "DATE"}, {TypeId::Timestamp, "TIMESTAMP"},
  {TypeId::TimestampTz, "TIMESTAMP"},
});

constexpr auto druid_own_names = std::to_array<std::string_view>({
  "GREATEST", "LEAST", "NULLIF", "ABS", "ROUND", "POWER", "SQRT", "EXP", "LN", "LOG10", "SIN", "COS", "TAN", "ASIN",
  "ACOS", "ATAN", "COT", "ATAN2", "DEGREES", "RADIANS", "BITWISE_AND", "BITWISE_OR", "BITWISE_XOR", "LENGTH", "LOWER",
  "UPPER", "REPLACE", "REVERSE", "STRPOS", "REGEXP_LIKE", "COUNT", "SUM", "MIN", "MAX", "BIT_AND", "BIT_OR", "BIT_XOR",
  "VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP", "ROW_NUMBER", "RANK", "DENSE_RANK", "PERCENT_RANK", "CUME_DIST",
  "NTILE", "LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE",
});

constexpr auto druid_spellings = std::to_array<CallSpelling>({
  // Operators.
  {"DIVIDE", "($1 / nullif($2, 0))"},
  {"DIVIDE", "($1 / $2)", Variant::ByConstant},
  {"DIVIDE", "($1 / $2)", Variant::OfIntegersByConstant},
  {"MODULO", "mod($1, nullif($2, 0))"},
  {"CONCATENATE", "($1 || $2)"},
  {"IS_TRUE", "($1 IS TRUE)"},
  {"IS_FALSE", "($1 IS FALSE)"},
  {"LIKE", "($1 LIKE $2)", with_arguments(2)},
  {"LIKE", "($1 LIKE $2)", Variant::WithoutBackslash},
  {"LIKE", "($1 LIKE $2 ESCAPE $3)", with_arguments(3)},
  {"ILIKE", "(lower($1) LIKE lower($2))", with_arguments(2)},
  {"ARRAY", "ARRAY[$*]"},

  // Casts.
  {"CAST", "CAST($1 AS $T)", Variant::InstantToUtc},
  {"CAST", "CAST($1 AS $T)", Variant::UtcToInstant},
  {"CAST", "CAST($* AS $T)"},
  {"CAST", "CAST(round($*) AS $T)", Variant::DecimalToInteger},
  {"CAST", unsupported, Variant::FloatingToInteger},
  {"CAST", "CAST(CASE $1 WHEN TRUE THEN 1 WHEN FALSE THEN 0 END AS $T)", Variant::BooleanToNumber},
  {"CAST", "($1 <> 0)", Variant::NumberToBoolean},
  {"CAST", unsupported, Variant::TimestampToText},
  {"CAST", "CASE $1 WHEN TRUE THEN 'true' WHEN FALSE THEN 'false' END", Variant::BooleanToText},
  {"CAST", unsupported, Variant::OtherToText},

  // Dates and times.
  {"PLUS", "CAST(timestampadd(DAY, $2, $1) AS $T)", Variant::OfDays},
  {"MINUS", "timestampdiff(DAY, $2, $1)", Variant::OfDates},
  {"DATE_TRUNC", "date_trunc($U, $2)"},
  {"YEAR", "EXTRACT(YEAR FROM $1)"},
  {"QUARTER", "EXTRACT(QUARTER FROM $1)"},
  {"MONTH", "EXTRACT(MONTH FROM $1)"},
  {"WEEK", "EXTRACT(WEEK FROM $1)"},
  {"DAY", "EXTRACT(DAY FROM $1)"},
  {"DAYOFYEAR", "EXTRACT(DOY FROM $1)"},
  {"DOW", "mod(EXTRACT(ISODOW FROM $1), 7)"},
  {"ISODOW", "EXTRACT(ISODOW FROM $1)"},
  {"ISOYEAR", "EXTRACT(ISOYEAR FROM $1)"},
  {"HOUR", "EXTRACT(HOUR FROM $1)"},
  {"MINUTE", "EXTRACT(MINUTE FROM $1)"},
  {"SECOND", "EXTRACT(SECOND FROM $1)"},
  {"CURRENT_DATE", "CURRENT_DATE"},
  {"CURRENT_TIMESTAMP", "CURRENT_TIMESTAMP"},

  // Numbers.
  {"CEIL", "CAST(ceil($*) AS $T)"},
  {"FLOOR", "CAST(floor($*) AS $T)"},
  {"CEIL", own_name, Variant::OfFloating},
  {"FLOOR", own_name, Variant::OfFloating},
  {"ROUND", unsupported, Variant::OfFloating},
  {"ROUND", unsupported, Variant::OfFloatingWithDigits},
  {"TRUNC", own_name, with_arguments(1)},
  {"LOG2", "(ln($1) / ln(2))"},
  {"PI", "PI"},
  {"LOG", "(log10($2) / nullif(log10($1), 0))"},
  {"BITWISE_NOT", "bitwise_complement($1)"},

  // Text.
  {"SUBSTRING", "substring($*)", Variant::WithPlainCounts},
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
  {"STARTS_WITH", "(strpos($*) = 1)"},
  {"CONTAINS", "contains_string($*)"},
  {"POSITION", "strpos($2, $1)"},
  {"CARDINALITY", "array_length($1)"},

  // Aggregates.
  {"COUNT", "count(*)$@", with_arguments(0)},
  {"AVG", "avg($<CAST($1 AS $T))$@"},
  {"AVG", own_name, Variant::OfFloating},
  {"MIN", unsupported, Variant::OfText},
  {"MAX", unsupported, Variant::OfText},
  {"MIN", unsupported, Variant::OfBoolean},
  {"MAX", unsupported, Variant::OfBoolean},
  {"REGR_COUNT", "count($1 + $2)$@"},
  {"REGR_AVGX", "avg(CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"REGR_AVGY", "avg(CASE WHEN $2 IS NOT NULL THEN $1 END)$@"},
  {"REGR_SXX", "(count($1 + $2)$@ * var_pop(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)"},
  {"REGR_SYY", "(count($1 + $2)$@ * var_pop(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)"},
  {"DISTINCTCOUNT", "count(DISTINCT $1)$@"},
  {"APPROX_COUNT_DISTINCT", "approx_count_distinct_ds_hll($1, 14)$@"},
  {"APPROX_PERCENTILE", "approx_quantile_ds($1, $2, 256)$@"},

  // Window functions. It takes a default, and ignores it.
  {"LAG", unsupported, with_arguments(3)},
  {"LEAD", unsupported, with_arguments(3)},
});
// clang-format on

}  // namespace

constexpr SqlDialect druid_dialect{
    .target = Target::Druid,
    .title = "Druid",
    .own_names = druid_own_names,
    .spellings = druid_spellings,
    .types = druid_types,
    // By default, it approximates distinct counts and top rows.
    .preamble = "SET useApproximateCountDistinct = FALSE; SET useApproximateTopN = FALSE; ",
    .allows_distinct_counts = "SET useGroupingSetForExactDistinct = TRUE; ",
    .has_microseconds = false,
    .ingests_times_as_numbers = true,
    .utc_suffix = "",
    .substring_function = "substring",
    .only_counts_distinct = true,
    .has_null_order = false,
    .has_ignore_nulls = false,
    .values_follow_frame = false,
    .semi_join = SemiJoinSyntax::In,
    .has_set_operations = false,
};

}  // namespace tufa::core
