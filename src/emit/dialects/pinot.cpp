#include <array>

#include "emit/dialects/sql_dialect.h"
#include "types/date_part.h"

// Pinot's multi-stage engine, by its documentation.
namespace tufa::core {
namespace {

std::string pinot_with_bare_unit(const CallArguments& call) {
  const std::optional<IntervalUnit> unit = interval_unit_named(call.text(0));
  return unit ? format("$N({}, $2, $3)", upper(name_of(*unit))) : "";
}

// Its third argument would be a separator, and a NULL would make the whole NULL. There are codes for nine arguments.
std::string pinot_concat(const CallArguments& call) {
  const auto is_text = [](Type type) { return type.is(TypeId::Varchar); };
  if (call.types.size() > 9 || !std::ranges::all_of(call.types, is_text)) return "";
  std::string pattern = "coalesce($1, '')";
  for (size_t i = 2; i <= call.types.size(); ++i) pattern = format("concat({}, coalesce(${}, ''))", pattern, i);
  return pattern;
}

constexpr auto pinot_window_aggregates =
    std::to_array<std::string_view>({"COUNT", "SUM", "AVG", "MIN", "MAX", "BOOL_AND", "BOOL_OR"});

// clang-format off
constexpr auto pinot_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "BOOLEAN"}, {TypeId::TinyInt, "INT"}, {TypeId::SmallInt, "INT"}, {TypeId::Integer, "INT"},
  {TypeId::BigInt, "BIGINT"}, {TypeId::Decimal, "DECIMAL", true}, {TypeId::Real, "FLOAT"}, {TypeId::Double, "DOUBLE"},
  {TypeId::Varchar, "VARCHAR"}, {TypeId::Varbinary, "VARBINARY"}, {TypeId::Timestamp, "TIMESTAMP"},
  {TypeId::TimestampTz, "TIMESTAMP"},
});

constexpr auto pinot_own_names = std::to_array<std::string_view>({
  "YEAR", "QUARTER", "MONTH", "WEEK", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND", "NULLIF", "ABS", "POWER", "SQRT", "EXP",
  "LN", "LOG10", "LOG2", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "COT", "ATAN2", "SINH", "COSH", "TANH", "DEGREES",
  "RADIANS", "LENGTH", "LOWER", "UPPER", "REPLACE", "REVERSE", "CONTAINS", "REGEXP_LIKE", "COUNT", "SUM", "AVG", "MIN",
  "MAX", "BOOL_AND", "BOOL_OR", "VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP", "COVAR_POP", "COVAR_SAMP",
  "DISTINCTCOUNT", "PERCENTILE", "ROW_NUMBER", "RANK", "DENSE_RANK", "NTILE", "LAG", "LEAD", "FIRST_VALUE",
  "LAST_VALUE", "DATETRUNC", "DATETIMECONVERT", "TIMECONVERT", "DATEBIN", "TODATETIME", "FROMDATETIME",
  "NOW", "AGO", "TOEPOCHSECONDS", "TOEPOCHSECONDSROUNDED", "TOEPOCHSECONDSBUCKET", "FROMEPOCHSECONDS",
  "FROMEPOCHSECONDSBUCKET", "TOEPOCHMINUTES", "TOEPOCHMINUTESROUNDED", "TOEPOCHMINUTESBUCKET", "FROMEPOCHMINUTES",
  "FROMEPOCHMINUTESBUCKET", "TOEPOCHHOURS", "TOEPOCHHOURSROUNDED", "TOEPOCHHOURSBUCKET", "FROMEPOCHHOURS",
  "FROMEPOCHHOURSBUCKET", "TOEPOCHDAYS", "TOEPOCHDAYSROUNDED", "TOEPOCHDAYSBUCKET", "FROMEPOCHDAYS",
  "FROMEPOCHDAYSBUCKET", "COUNTMV", "DISTINCTCOUNTMV", "DISTINCTCOUNTBITMAP", "DISTINCTCOUNTBITMAPMV",
  "DISTINCTCOUNTHLL", "DISTINCTCOUNTHLLMV", "DISTINCTCOUNTRAWHLL", "DISTINCTCOUNTRAWHLLMV", "DISTINCTCOUNTHLLPLUS",
  "DISTINCTCOUNTHLLPLUSMV", "DISTINCTCOUNTRAWHLLPLUS", "DISTINCTCOUNTRAWHLLPLUSMV", "DISTINCTCOUNTULL",
  "DISTINCTCOUNTRAWULL", "DISTINCTCOUNTTHETASKETCH", "DISTINCTCOUNTRAWTHETASKETCH", "DISTINCTCOUNTSMARTHLL",
  "DISTINCTCOUNTSMARTHLLPLUS", "DISTINCTCOUNTSMARTULL", "PERCENTILEMV", "PERCENTILEEST", "PERCENTILEESTMV",
  "PERCENTILERAWEST", "PERCENTILERAWESTMV", "PERCENTILETDIGEST", "PERCENTILETDIGESTMV", "PERCENTILERAWTDIGEST",
  "PERCENTILERAWTDIGESTMV", "PERCENTILEKLL", "PERCENTILEKLLMV", "PERCENTILERAWKLL", "PERCENTILERAWKLLMV",
  "PERCENTILESMARTTDIGEST",
});

constexpr auto pinot_spellings = std::to_array<CallSpelling>({
  // Operators.
  {"DIVIDE", "($1 / nullif($2, 0))"},
  {"DIVIDE", "($1 / $2)", Variant::ByConstant},
  // Its planner drops a cast of an integer quotient, which its servers then compute as a double.
  {"DIVIDE", "CAST(CAST($1 AS DOUBLE) / nullif($2, 0) AS $T)", Variant::OfIntegers},
  {"DIVIDE", "CAST(CAST($1 AS DOUBLE) / $2 AS $T)", Variant::OfIntegersByConstant},
  {"MODULO", "mod($1, nullif($2, 0))"},
  {"CONCATENATE", "concat($1, $2)"},
  {"IS_TRUE", "($1 IS TRUE)"},
  {"IS_FALSE", "($1 IS FALSE)"},
  {"ARRAY", "ARRAY[$*]"},

  // Casts.
  {"CAST", "CAST($1 AS $T)", Variant::InstantToUtc},
  {"CAST", "CAST($1 AS $T)", Variant::UtcToInstant},
  {"CAST", "CAST($* AS $T)"},
  {"CAST", unsupported, Variant::DecimalToInteger},
  {"CAST", unsupported, Variant::FloatingToInteger},
  {"CAST", "CAST(CASE $1 WHEN TRUE THEN 1 WHEN FALSE THEN 0 END AS $T)", Variant::BooleanToNumber},
  {"CAST", "($1 <> 0)", Variant::NumberToBoolean},
  {"CAST", unsupported, Variant::TimestampToText},
  {"CAST", "CASE $1 WHEN TRUE THEN 'true' WHEN FALSE THEN 'false' END", Variant::BooleanToText},
  {"CAST", unsupported, Variant::OtherToText},

  // Dates and times.
  {"DATE_TRUNC", "CAST(dateTrunc($U, $2) AS $T)"},
  {"TIMESTAMPADD", pinot_with_bare_unit},
  {"TIMESTAMPDIFF", pinot_with_bare_unit},
  {"DAY", "dayOfMonth($1)"},
  {"EPOCH_MS", "CAST($1 AS $T)"},
  {"MAKE_TIMESTAMP_MS", "CAST($1 AS $T)"},
  {"CURRENT_TIMESTAMP", "CAST(now() AS $T)"},

  // Numbers.
  {"CEIL", "CAST(ceil($*) AS $T)"},
  {"FLOOR", "CAST(floor($*) AS $T)"},
  {"CEIL", own_name, Variant::OfFloating},
  {"FLOOR", own_name, Variant::OfFloating},
  {"RANDOM", "rand()"},
  {"SIGN", "CAST(sign($*) AS $T)"},
  {"LOG", "(log10($2) / nullif(log10($1), 0))"},
  {"BITWISE_AND", "bitAnd($*)"},
  {"BITWISE_OR", "bitOr($*)"},
  {"BITWISE_XOR", "bitXor($*)"},
  {"BITWISE_NOT", "bitNot($1)"},

  // Text.
  {"CONCAT", pinot_concat},
  {"SUBSTRING", "substring($*)", Variant::WithPlainCounts},
  {"STARTS_WITH", "startsWith($*)"},
  {"ENDS_WITH", "endsWith($*)"},
  {"CARDINALITY", "arrayLength($1)"},

  // Aggregates.
  {"COUNT", "count(*)$@", with_arguments(0)},
  {"MIN", "minString($1)$@", Variant::OfText},
  {"MAX", "maxString($1)$@", Variant::OfText},
  {"MIN", "bool_and($1)$@", Variant::OfBoolean},
  {"MAX", "bool_or($1)$@", Variant::OfBoolean},
  {"REGR_COUNT", "count($1 + $2)$@"},
  {"REGR_AVGX", "avg(CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"REGR_AVGY", "avg(CASE WHEN $2 IS NOT NULL THEN $1 END)$@"},
  {"REGR_SXX", "(count($1 + $2)$@ * var_pop(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)"},
  {"REGR_SYY", "(count($1 + $2)$@ * var_pop(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)"},
  {"REGR_SXY", "(count($1 + $2)$@ * covar_pop($*)$@)"},
  {"APPROX_COUNT_DISTINCT", "distinctCountHll($1, 14)$@"},
  {"APPROX_PERCENTILE", "percentileKll($1, $P)$@"},
});
// clang-format on

}  // namespace

constexpr SqlDialect pinot_dialect{
    .target = Target::Pinot,
    .title = "Pinot",
    .own_names = pinot_own_names,
    .spellings = pinot_spellings,
    .types = pinot_types,
    // By default, it takes NULL for a value.
    .preamble = "SET useMultistageEngine = true; SET enableNullHandling = true; ",
    .takes_options_and_hints = true,
    .casts_temporal_literals = true,
    .utc_suffix = "",
    .substring_function = "substring",
    .writes_like_as_regex = true,
    .window_aggregates = pinot_window_aggregates,
    .has_range_offsets = false,
    .has_frame_exclusion = true,
    .ranks_without_order = false,
};

}  // namespace tufa::core
