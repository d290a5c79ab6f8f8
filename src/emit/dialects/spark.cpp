#include <array>
#include <string>

#include "emit/dialects/engine_patterns.h"
#include "emit/dialects/sql_dialect.h"

// Spark 4.
namespace tufa::core {
namespace {

constexpr auto spark_format_codes = std::to_array<engine_patterns::FormatCode>({
    {"Y", "yyyy"}, {"y", "yy"},  {"m", "MM"},  {"-m", "M"},     {"b", "MMM"}, {"B", "MMMM"}, {"d", "dd"},
    {"-d", "d"},   {"j", "DDD"}, {"a", "EEE"}, {"A", "EEEE"},   {"H", "HH"},  {"-H", "H"},   {"I", "hh"},
    {"-I", "h"},   {"M", "mm"},  {"S", "ss"},  {"f", "SSSSSS"}, {"p", "a"},
});

std::string spark_strftime(const CallArguments& call) {
  return engine_patterns::formatted_moment(call, "date_format", "TIMESTAMP_NTZ", spark_format_codes);
}

std::string spark_shift_right(const CallArguments& call) {
  return engine_patterns::if_plain_shift(call, "CAST(shiftright($*) AS $T)");
}

std::string spark_round(const CallArguments& call) {
  return call.types.size() == 1 || call.constants[1] != nullptr ? "CAST(round($*) AS $T)" : "";
}

std::string spark_median(const CallArguments& call) {
  return engine_patterns::if_double_result(call, "percentile($<CAST($1 AS DOUBLE), 0.5)$@");
}

std::string spark_quantile_cont(const CallArguments& call) {
  return engine_patterns::if_double_result(call, "percentile($<CAST($1 AS DOUBLE), $2)$@");
}

std::string spark_quantile_disc(const CallArguments& call) {
  return engine_patterns::if_plain_value(
      call,
      format("try_element_at(array_sort(collect_list($<$1)$@), CAST({} AS INT))", engine_patterns::discrete_rank));
}

std::string spark_correlation(const CallArguments& /*call*/) {
  return engine_patterns::correlation("CAST('NaN' AS DOUBLE)");
}

std::string spark_slope(const CallArguments& /*call*/) { return engine_patterns::slope("CAST('NaN' AS DOUBLE)"); }

// clang-format off
constexpr auto spark_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "BOOLEAN"}, {TypeId::TinyInt, "TINYINT"}, {TypeId::SmallInt, "SMALLINT"}, {TypeId::Integer, "INT"},
  {TypeId::BigInt, "BIGINT"}, {TypeId::Decimal, "DECIMAL", true}, {TypeId::Real, "FLOAT"}, {TypeId::Double, "DOUBLE"},
  {TypeId::Varchar, "STRING"}, {TypeId::Varbinary, "BINARY"}, {TypeId::Date, "DATE"},
  {TypeId::Timestamp, "TIMESTAMP_NTZ"},
  {TypeId::TimestampTz, "TIMESTAMP_LTZ"},
});

constexpr auto spark_own_names = std::to_array<std::string_view>({
  "GREATEST", "LEAST", "NULLIF", "ABS", "POWER", "SQRT", "CBRT", "EXP", "LN", "LOG10", "LOG2", "PI", "SIN", "COS",
  "TAN", "ASIN", "ACOS", "ATAN", "COT", "ATAN2", "SINH", "COSH", "TANH", "ASINH", "ACOSH", "ATANH", "DEGREES",
  "RADIANS", "RANDOM", "CONCAT_WS", "REPLACE", "TRANSLATE", "REVERSE", "CONTAINS", "MD5", "SHA1", "HEX", "REGEXP_LIKE",
  "COUNT", "SUM", "MIN", "MAX", "BOOL_AND", "BOOL_OR", "BIT_AND", "BIT_OR", "BIT_XOR", "COVAR_POP", "COVAR_SAMP",
  "REGR_COUNT", "REGR_AVGX", "REGR_AVGY", "REGR_INTERCEPT", "REGR_R2", "PERCENT_RANK", "CUME_DIST", "LAG", "LEAD",
  "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE",
});

constexpr auto spark_spellings = std::to_array<CallSpelling>({
  // Operators.
  {"DIVIDE", "($1 / nullif($2, 0))"},
  {"DIVIDE", "($1 / $2)", Variant::ByConstant},
  {"DIVIDE", "CAST($1 DIV nullif($2, 0) AS $T)", Variant::OfIntegers},
  {"DIVIDE", "CAST($1 DIV $2 AS $T)", Variant::OfIntegersByConstant},
  {"MODULO", "($1 % nullif($2, 0))"},
  {"CONCATENATE", "($1 || $2)"},
  {"IS_TRUE", "($1 IS TRUE)"},
  {"IS_FALSE", "($1 IS FALSE)"},
  {"LIKE", R"(($1 LIKE replace($2, '\\', '\\\\')))", with_arguments(2)},
  {"LIKE", "($1 LIKE $2)", Variant::WithoutBackslash},
  {"LIKE", "($1 LIKE $2 ESCAPE $3)", with_arguments(3)},
  {"ILIKE", R"(($1 ILIKE replace($2, '\\', '\\\\')))", with_arguments(2)},
  {"ILIKE", "($1 ILIKE $2 ESCAPE $3)", with_arguments(3)},
  {"ARRAY", "CAST(array($*) AS $T)"},
  {"ITEM", "try_element_at($1, CAST(nullif($2, 0) AS INT))"},
  // The random zero keeps the engine from moving the check below a join, to rows that the query never meets.
  {"SINGLE_ROW", "CASE WHEN $2 > 1 + floor(rand()) THEN raise_error('a scalar subquery has more than one row') ELSE $1 END"},

  // Casts.
  {"CAST", "CAST(TIMESTAMP_NTZ '1970-01-01 00:00:00' + INTERVAL '0.000001' SECOND * unix_micros($1) AS $T)", Variant::InstantToUtc},
  {"CAST", "CAST(concat(CAST(CAST($1 AS TIMESTAMP_NTZ) AS STRING), 'Z') AS $T)", Variant::UtcToInstant},
  {"CAST", "CAST($* AS $T)"},
  {"CAST", "CAST(round($*) AS $T)", Variant::DecimalToInteger},
  {"CAST", "CAST(bround($*) AS $T)", Variant::FloatingToInteger},
  {"CAST", "CAST(CASE $1 WHEN TRUE THEN 1 WHEN FALSE THEN 0 END AS $T)", Variant::BooleanToNumber},
  {"CAST", "($1 <> 0)", Variant::NumberToBoolean},
  {"CAST", unsupported, Variant::OtherToText},

  // Dates and times.
  {"PLUS", "date_add($1, CAST($2 AS INT))", Variant::OfDays},
  {"MINUS", "CAST(datediff($1, $2) AS $T)", Variant::OfDates},
  {"DATE_TRUNC", "CAST(date_trunc($U, $2) AS $T)"},
  {"YEAR", "CAST(year($*) AS $T)"},
  {"QUARTER", "CAST(quarter($*) AS $T)"},
  {"MONTH", "CAST(month($*) AS $T)"},
  {"WEEK", "CAST(weekofyear($1) AS $T)"},
  {"DAY", "CAST(day($*) AS $T)"},
  {"DAYOFYEAR", "CAST(dayofyear($*) AS $T)"},
  {"DOW", "CAST(dayofweek($1) - 1 AS $T)"},
  {"ISODOW", "CAST(weekday($1) + 1 AS $T)"},
  {"ISOYEAR", "CAST(EXTRACT(YEAROFWEEK FROM $1) AS $T)"},
  {"HOUR", "CAST(hour($*) AS $T)"},
  {"MINUTE", "CAST(minute($*) AS $T)"},
  {"SECOND", "CAST(second($*) AS $T)"},
  {"EPOCH", "(timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', CAST($1 AS TIMESTAMP_NTZ)) / 1e6)"},
  {"DAYNAME", "date_format($1, 'EEEE')"},
  {"MONTHNAME", "date_format($1, 'MMMM')"},
  {"LAST_DAY", "last_day(CAST($1 AS DATE))"},
  {"MAKE_DATE", "make_date(CAST($1 AS INT), CAST($2 AS INT), CAST($3 AS INT))", with_arguments(3)},
  {"STRFTIME", spark_strftime},
  {"CURRENT_DATE", "CAST(convert_timezone('UTC', localtimestamp()) AS $T)"},
  {"CURRENT_TIMESTAMP", "convert_timezone('UTC', localtimestamp())"},

  // Numbers.
  {"CEIL", "CAST(ceil($*) AS $T)"},
  {"FLOOR", "CAST(floor($*) AS $T)"},
  {"CEIL", "CAST(CASE WHEN abs($1) < 1e16 THEN ceil($1) ELSE $1 END AS $T)", Variant::OfFloating},
  {"FLOOR", "CAST(CASE WHEN abs($1) < 1e16 THEN floor($1) ELSE $1 END AS $T)", Variant::OfFloating},
  {"ROUND", spark_round},
  {"ROUND", own_name, Variant::OfFloating},
  {"ROUND", engine_patterns::round_to_digits, Variant::OfFloatingWithDigits},
  {"TRUNC", "CAST($1 - $1 % 1 AS $T)", with_arguments(1)},
  {"SIGN", "CAST(sign($*) AS $T)"},
  {"LOG", "(log10($2) / nullif(log10($1), 0))"},
  {"ISNAN", "($1 = CAST('NaN' AS DOUBLE))"},
  {"ISINF", "(abs($1) = CAST('Infinity' AS DOUBLE))"},
  {"ISFINITE", "(abs($1) < CAST('Infinity' AS DOUBLE))"},
  {"BITWISE_AND", "($1 & $2)"},
  {"BITWISE_OR", "($1 | $2)"},
  {"BITWISE_XOR", "($1 ^ $2)"},
  {"BITWISE_NOT", "(~ $1)"},
  {"SHIFT_LEFT", engine_patterns::shift_left},
  {"SHIFT_RIGHT", spark_shift_right},

  // Text.
  {"LOWER", engine_patterns::lower_case},
  {"UPPER", engine_patterns::upper_case},
  {"LENGTH", "CAST(length($*) AS $T)"},
  {"OCTET_LENGTH", "CAST(octet_length($*) AS $T)"},
  {"CONCAT", "concat_ws('', $*)"},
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
  {"STARTS_WITH", "startswith($*)"},
  {"ENDS_WITH", "endswith($*)"},
  {"STRPOS", "CAST(instr($*) AS $T)"},
  {"POSITION", "CAST(instr($2, $1) AS $T)"},
  {"BIT_LENGTH", "CAST(bit_length($*) AS $T)"},
  {"OVERLAY", own_name, Variant::WithPlainCounts},
  {"SHA256", "sha2($1, 256)"},
  {"REGEXP_FULL_MATCH", R"(regexp_like($1, '\\A(?:' || $2 || ')\\z'))", with_arguments(2)},
  {"CARDINALITY", "CAST(cardinality($*) AS $T)"},

  // Aggregates.
  {"COUNT", "count(*)$@", with_arguments(0)},
  {"VAR_POP", engine_patterns::deviation},
  {"VAR_SAMP", engine_patterns::deviation},
  {"STDDEV_POP", engine_patterns::deviation},
  {"STDDEV_SAMP", engine_patterns::deviation},
  {"CORR", spark_correlation},
  {"REGR_SLOPE", spark_slope},
  {"AVG", "(CAST(sum($<$1)$@ AS $T) / nullif(count($<$1)$@, 0))"},
  {"AVG", "(CAST(sum($<CAST($1 AS DECIMAL(28,0)))$@ AS $T) / nullif(count($<$1)$@, 0))", Variant::OfBigInt},
  {"AVG", "avg($<CAST($1 AS $T))$@", Variant::OfFloating},
  {"ANY_VALUE", "any_value($1, TRUE)$@"},
  {"ANY_VALUE", "get(array_compact($S), 0)", Variant::Ordered},
  {"FIRST", "first($1)$@"},
  {"FIRST", "get($S, 0)", Variant::Ordered},
  {"LAST", "last($1)$@"},
  {"LAST", "try_element_at($S, -1)", Variant::Ordered},
  {"ARG_MIN", "min_by($1, CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"ARG_MAX", "max_by($1, CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"MODE", "mode() WITHIN GROUP ($O)$@"},
  {"MODE", unsupported, Variant::OverWindow},
  {"MEDIAN", spark_median},
  {"QUANTILE_CONT", spark_quantile_cont},
  {"QUANTILE_DISC", spark_quantile_disc},
  {"REGR_SXX", "(count($1 + $2)$@ * var_pop(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)"},
  {"REGR_SYY", "(count($1 + $2)$@ * var_pop(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)"},
  {"REGR_SXY", "(count($1 + $2)$@ * covar_pop($*)$@)"},
  {"STRING_AGG", "listagg($<$1, ',') WITHIN GROUP ($O)$@", with_arguments(1)},
  {"STRING_AGG", "listagg($<$*) WITHIN GROUP ($O)$@"},
  {"PERCENTILE_CONT", "percentile_cont($2) WITHIN GROUP ($O)$@"},
  {"PERCENTILE_DISC", "CAST(percentile_disc($2) WITHIN GROUP ($O)$@ AS $T)"},
  {"DISTINCTCOUNT", "count(DISTINCT $1)$@"},
  {"PERCENTILE", "CAST(try_element_at(array_sort(collect_list($<$1)$@), CAST(greatest(least(floor(count($<$1)$@ * $2 / 100) + 1, count($<$1)$@), 1) AS INT)) AS $T)"},
  {"APPROX_COUNT_DISTINCT", "approx_count_distinct($1, 0.0087)$@"},
  {"APPROX_PERCENTILE", "approx_percentile(CAST($1 AS DOUBLE), $2)$@"},

  // Window functions.
  {"ROW_NUMBER", "CAST(row_number($<$*$>)$@ AS $T)"},
  {"RANK", "CAST(rank($<$*$>)$@ AS $T)"},
  {"DENSE_RANK", "CAST(dense_rank($<$*$>)$@ AS $T)"},
  {"NTILE", "CAST(ntile($<$*$>)$@ AS $T)"},
});
// clang-format on

}  // namespace

constexpr SqlDialect spark_dialect{
    .target = Target::Spark,
    .title = "Spark",
    .own_names = spark_own_names,
    .spellings = spark_spellings,
    .types = spark_types,
    .array_type = {"ARRAY<", ">"},
    .has_nested_arrays = true,
    .name_quote = '`',
    .substitutes_variables = true,
    .has_backslash_escapes = true,
    .parameter_prefix = ":p",
    .let = "transform(array({0}), {1} -> {2})[0]",
    .integer_division = "DIV",
    .rounds_wide_decimals = true,
    .orders_nested_values = false,
    .has_variable_offsets = false,
    .needs_window_order = true,
    .semi_join = SemiJoinSyntax::Join,
    .unnest = UnnestSyntax::PosExplode,
    .omits_empty_grouping_set = true,
    .has_writes = true,
    .replaces_tables = true,
};

}  // namespace tufa::core
