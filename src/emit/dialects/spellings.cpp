#include "emit/dialects/spellings.h"

#include <algorithm>

namespace tufa::core {
namespace {

// = calls the function by its own name, < is the spelling to the left, and - is none.
// ~ in front casts the result to tufa's type for it, where the engine's would divide or overflow differently.
struct Spellings {
  std::string_view name;
  std::array<std::string_view, 5> patterns;  // Spark, Trino, PostgreSQL, Druid, Pinot.
};

// clang-format off
constexpr auto spelling_rows = std::to_array<Spellings>({
  // Operators. A divisor of zero gives NULL, since an engine may divide on rows that a later filter drops.
  {"DIVIDE", {"($1 / nullif($2, 0))", "<", "<", "<", "<"}},
  {"DIVIDE:constant", {"($1 / $2)", "<", "<", "<", "<"}},
  {"DIVIDE:integer", {"~$1 DIV nullif($2, 0)", "($1 / nullif($2, 0))", "<", "<", "~$1 / nullif($2, 0)"}},
  {"DIVIDE:constant integer", {"~$1 DIV $2", "($1 / $2)", "<", "<", "~$1 / $2"}},
  {"MODULO", {"($1 % nullif($2, 0))", "<", "<", "mod($1, nullif($2, 0))", "<"}},
  {"MODULO:floating", {"($1 % nullif($2, 0))", "<", "-", "mod($1, nullif($2, 0))", "<"}},
  {"CONCATENATE", {"($1 || $2)", "<", "<", "<", "concat($1, $2)"}},
  {"IS_TRUE", {"($1 IS TRUE)", "coalesce($1, FALSE)", "($1 IS TRUE)", "<", "<"}},
  {"IS_FALSE", {"($1 IS FALSE)", "coalesce(NOT $1, FALSE)", "($1 IS FALSE)", "<", "<"}},
  {"LIKE/2", {R"(($1 LIKE replace($2, '\\', '\\\\')))", "($1 LIKE $2)", "($1 LIKE $2 ESCAPE '')", "($1 LIKE $2)", "-"}},
  {"LIKE:plain", {"($1 LIKE $2)", "<", "<", "<", "-"}},
  {"LIKE/3", {"($1 LIKE $2 ESCAPE $3)", "<", "<", "<", "-"}},
  {"ILIKE/2", {R"(($1 ILIKE replace($2, '\\', '\\\\')))", "(lower($1) LIKE lower($2))", "($1 COLLATE \"default\" ILIKE $2 ESCAPE '')", "(lower($1) LIKE lower($2))", "-"}},
  {"ILIKE/3", {"($1 ILIKE $2 ESCAPE $3)", "-", "($1 COLLATE \"default\" ILIKE $2 ESCAPE $3)", "-", "-"}},
  {"ARRAY", {"~array($*)", "~ARRAY[$*]", "<", "ARRAY[$*]", "<"}},
  {"ITEM", {"try_element_at($1, CAST(nullif($2, 0) AS INT))", "element_at($1, nullif($2, 0))", "($1)[CASE WHEN $2 < 0 THEN cardinality($1) + 1 + $2 ELSE $2 END]", "-", "-"}},
  // The random zero keeps the engine from moving the check below a join, to rows that the query never meets.
  {"SINGLE_ROW", {"CASE WHEN $2 > 1 + floor(rand()) THEN raise_error('a scalar subquery has more than one row') ELSE $1 END",
                  "CASE WHEN $2 > 1 + floor(rand()) THEN fail('a scalar subquery has more than one row') ELSE $1 END",
                  "CASE WHEN $2 > 1 THEN (SELECT $1 FROM generate_series(1, $2)) ELSE $1 END", "-", "-"}},

  // Casts. To an integer, a decimal rounds half away from zero, and a floating number half to even.
  {"CAST", {"~$*", "<", "<", "<", "<"}},
  {"CAST:decimal to integer", {"~round($*)", "~$*", "<", "~round($*)", "-"}},
  {"CAST:floating to integer", {"~bround($*)", "~CASE WHEN abs($1 - truncate($1)) = 0.5 THEN 2 * round($1 / 2) ELSE $1 END", "~$*", "-", "-"}},
  {"CAST:boolean to number", {"~CASE $1 WHEN TRUE THEN 1 WHEN FALSE THEN 0 END", "<", "<", "<", "<"}},
  {"CAST:number to boolean", {"($1 <> 0)", "<", "<", "<", "<"}},
  {"CAST:timestamp to text", {"~$*", "rtrim(rtrim(CAST(CAST($1 AS TIMESTAMP(6)) AS VARCHAR), '0'), '.')", "~$*", "-", "-"}},
  {"CAST:boolean to text", {"~$*", "<", "<", "CASE $1 WHEN TRUE THEN 'true' WHEN FALSE THEN 'false' END", "<"}},
  {"CAST:other to text", {"-", "-", "-", "-", "-"}},

  // Dates and times. $1 is the date, and $2 a count or another date.
  {"PLUS:days", {"date_add($1, CAST($2 AS INT))", "date_add('day', $2, $1)", "($1 + CAST($2 AS INTEGER))", "~timestampadd(DAY, $2, $1)", "-"}},
  {"MINUS:dates", {"~datediff($1, $2)", "date_diff('day', $2, $1)", "~$1 - $2", "timestampdiff(DAY, $2, $1)", "-"}},
  {"DATE_TRUNC", {"~date_trunc($1, $2)", "date_trunc($1, CAST($2 AS $T))", "<", "date_trunc($1, $2)", "~dateTrunc($1, $2)"}},
  {"YEAR", {"~=", "=", "~EXTRACT(YEAR FROM $1)", "EXTRACT(YEAR FROM $1)", "="}},
  {"QUARTER", {"~=", "=", "~EXTRACT(QUARTER FROM $1)", "EXTRACT(QUARTER FROM $1)", "="}},
  {"MONTH", {"~=", "=", "~EXTRACT(MONTH FROM $1)", "EXTRACT(MONTH FROM $1)", "="}},
  {"WEEK", {"~weekofyear($1)", "=", "~EXTRACT(WEEK FROM $1)", "EXTRACT(WEEK FROM $1)", "="}},
  {"DAY", {"~=", "=", "~EXTRACT(DAY FROM $1)", "EXTRACT(DAY FROM $1)", "dayOfMonth($1)"}},
  {"DAYOFYEAR", {"~=", "day_of_year($1)", "~EXTRACT(DOY FROM $1)", "EXTRACT(DOY FROM $1)", "="}},
  {"DOW", {"~dayofweek($1) - 1", "(day_of_week($1) % 7)", "~EXTRACT(DOW FROM $1)", "mod(EXTRACT(ISODOW FROM $1), 7)", "-"}},
  {"ISODOW", {"~weekday($1) + 1", "day_of_week($1)", "~EXTRACT(ISODOW FROM $1)", "EXTRACT(ISODOW FROM $1)", "-"}},
  {"ISOYEAR", {"~EXTRACT(YEAROFWEEK FROM $1)", "year_of_week($1)", "~EXTRACT(ISOYEAR FROM $1)", "EXTRACT(ISOYEAR FROM $1)", "-"}},
  {"HOUR", {"~=", "hour(CAST($1 AS TIMESTAMP(6)))", "~EXTRACT(HOUR FROM CAST($1 AS TIMESTAMP))", "EXTRACT(HOUR FROM $1)", "="}},
  {"MINUTE", {"~=", "minute(CAST($1 AS TIMESTAMP(6)))", "~EXTRACT(MINUTE FROM CAST($1 AS TIMESTAMP))", "EXTRACT(MINUTE FROM $1)", "="}},
  {"SECOND", {"~=", "second(CAST($1 AS TIMESTAMP(6)))", "~floor(EXTRACT(SECOND FROM CAST($1 AS TIMESTAMP)))", "EXTRACT(SECOND FROM $1)", "="}},
  {"CURRENT_DATE", {"~convert_timezone('UTC', localtimestamp())", "~current_timestamp AT TIME ZONE 'UTC'", "<", "CURRENT_DATE", "-"}},
  {"CURRENT_TIMESTAMP", {"convert_timezone('UTC', localtimestamp())", "~current_timestamp AT TIME ZONE 'UTC'", "<", "CURRENT_TIMESTAMP", "~now()"}},

  // Numbers.
  {"GREATEST", {"=", "array_max(filter(ARRAY[$*], item -> item IS NOT NULL))", "=", "=", "-"}},
  {"LEAST", {"=", "array_min(filter(ARRAY[$*], item -> item IS NOT NULL))", "=", "=", "-"}},
  {"NULLIF", {"=", "=", "=", "=", "="}},
  {"ABS", {"=", "=", "=", "=", "="}},
  {"CEIL", {"~=", "<", "<", "<", "<"}},
  {"FLOOR", {"~=", "<", "<", "<", "<"}},
  {"CEIL:floating", {"~CASE WHEN abs($1) < 1e16 THEN ceil($1) ELSE $1 END", "=", "=", "=", "="}},
  {"FLOOR:floating", {"~CASE WHEN abs($1) < 1e16 THEN floor($1) ELSE $1 END", "=", "=", "=", "="}},
  {"ROUND", {"~=", "~=", "~=", "=", "-"}},
  {"ROUND:floating", {"=", "=", "(sign($1) * floor(abs($1) + 0.5))", "-", "-"}},
  {"ROUND:floating digits", {"(round($1 * power(10, $2)) / power(10, $2))", "<", "(sign($1) * floor(abs($1) * power(10::FLOAT8, $2) + 0.5) / power(10::FLOAT8, $2))", "-", "-"}},
  {"TRUNC/1", {"~$1 - $1 % 1", "~truncate($1)", "~=", "=", "-"}},
  {"SIGN", {"~=", "<", "<", "-", "~="}},
  {"POWER", {"=", "=", "=", "=", "="}}, {"SQRT", {"=", "=", "=", "=", "="}}, {"CBRT", {"=", "=", "=", "-", "-"}},
  {"EXP", {"=", "=", "=", "=", "="}}, {"LN", {"=", "=", "=", "=", "="}}, {"LOG10", {"=", "=", "=", "=", "="}},
  {"LOG2", {"=", "=", "(ln($1) / ln(2::FLOAT8))", "(ln($1) / ln(2))", "="}}, {"PI", {"=", "=", "=", "PI", "-"}},
  {"SIN", {"=", "=", "=", "=", "="}}, {"COS", {"=", "=", "=", "=", "="}}, {"TAN", {"=", "=", "=", "=", "="}},
  {"ASIN", {"=", "=", "=", "=", "="}}, {"ACOS", {"=", "=", "=", "=", "="}}, {"ATAN", {"=", "=", "=", "=", "="}},
  {"COT", {"=", "(1 / tan($1))", "=", "=", "="}}, {"ATAN2", {"=", "=", "=", "=", "="}},
  {"DEGREES", {"=", "=", "=", "=", "="}}, {"RADIANS", {"=", "=", "=", "=", "="}},
  {"RANDOM", {"=", "=", "=", "-", "-"}},

  // Text. Engines differ on positions below 1 and counts below 0, so the variant `counted` has only literals.
  {"LENGTH", {"~=", "=", "~=", "=", "="}},
  {"OCTET_LENGTH", {"~=", "length(to_utf8($1))", "~=", "-", "-"}},
  {"CONCAT", {"concat_ws('', $*)", "<", "=", "-", "-"}},
  {"CONCAT_WS", {"=", "=", "=", "-", "-"}},
  {"LOWER", {"=", "=", "lower($1 COLLATE \"default\")", "=", "="}},
  {"UPPER", {"=", "=", "upper($1 COLLATE \"default\")", "=", "="}},
  {"SUBSTRING:counted", {"substr($*)", "<", "<", "substring($*)", "<"}},
  {"LEFT:counted", {"=", "substr($1, 1, $2)", "=", "=", "-"}},
  {"RIGHT:counted", {"=", "substr($1, greatest(length($1) - $2 + 1, 1), $2)", "=", "=", "-"}},
  {"LPAD:counted", {"=", "=", "=", "=", "-"}}, {"RPAD:counted", {"=", "=", "=", "=", "-"}},
  {"REPEAT:counted", {"=", "CASE WHEN $1 IS NOT NULL THEN array_join(repeat($1, $2), '') END", "=", "=", "-"}},
  {"LTRIM", {"TRIM(LEADING $2 FROM $1)", "<", "<", "<", "-"}}, {"LTRIM/1", {"=", "ltrim($1, ' ')", "=", "=", "-"}},
  {"RTRIM", {"TRIM(TRAILING $2 FROM $1)", "<", "<", "<", "-"}}, {"RTRIM/1", {"=", "rtrim($1, ' ')", "=", "=", "-"}},
  {"TRIM", {"TRIM(BOTH $2 FROM $1)", "<", "<", "<", "-"}}, {"TRIM/1", {"=", "trim($1, ' ')", "=", "=", "-"}},
  {"REPLACE", {"=", "CASE WHEN $2 = '' AND $3 IS NOT NULL THEN $1 ELSE replace($*) END", "=", "=", "="}},
  {"REVERSE", {"=", "=", "=", "=", "="}},
  {"STARTS_WITH", {"startswith($*)", "=", "=", "(strpos($*) = 1)", "startsWith($*)"}},
  {"ENDS_WITH", {"endswith($*)", "starts_with(reverse($1), reverse($2))", "<", "-", "endsWith($*)"}},
  {"CONTAINS", {"=", "(strpos($*) > 0)", "<", "contains_string($*)", "="}},
  {"STRPOS", {"~instr($*)", "=", "~=", "=", "-"}},
  {"POSITION", {"~instr($2, $1)", "strpos($2, $1)", "~strpos($2, $1)", "strpos($2, $1)", "-"}},
  {"MD5", {"=", "lower(to_hex(md5(to_utf8($1))))", "=", "-", "-"}},
  {"REGEXP_LIKE", {"=", "=", "-", "=", "="}},
  {"CARDINALITY", {"~=", "=", "~=", "array_length($1)", "arrayLength($1)"}},

  // Aggregates.
  {"COUNT/0", {"count(*)$@", "<", "<", "<", "<"}},
  {"COUNT", {"=", "=", "=", "=", "="}},
  {"SUM", {"=", "=", "~=", "=", "="}},
  {"SUM:floating", {"=", "sum($<CAST($1 AS DOUBLE))$@", "sum($<CAST($1 AS $T))$@", "=", "="}},
  {"AVG", {"(CAST(sum($<$1)$@ AS $T) / nullif(count($<$1)$@, 0))", "<", "<", "avg($<CAST($1 AS $T))$@", "="}},
  {"AVG:wide", {"(CAST(sum($<CAST($1 AS DECIMAL(28,0)))$@ AS $T) / nullif(count($<$1)$@, 0))", "<", "~=", "avg($<CAST($1 AS $T))$@", "="}},
  {"AVG:floating", {"avg($<CAST($1 AS $T))$@", "<", "<", "=", "="}},
  {"MIN", {"=", "=", "=", "=", "="}}, {"MAX", {"=", "=", "=", "=", "="}},
  {"MIN:text", {"=", "=", "=", "-", "-"}}, {"MAX:text", {"=", "=", "=", "-", "-"}},
  {"MIN:boolean", {"=", "=", "bool_and($1)$@", "-", "bool_and($1)$@"}}, {"MAX:boolean", {"=", "=", "bool_or($1)$@", "-", "bool_or($1)$@"}},
  {"ANY_VALUE", {"any_value($1, TRUE)$@", "arbitrary($1)$@", "=", "-", "-"}},
  {"BOOL_AND", {"=", "=", "=", "-", "="}}, {"BOOL_OR", {"=", "=", "=", "-", "="}},
  {"BIT_AND", {"=", "~bitwise_and_agg($1)$@", "=", "=", "-"}}, {"BIT_OR", {"=", "~bitwise_or_agg($1)$@", "=", "=", "-"}},
  {"BIT_XOR", {"=", "-", "=", "=", "-"}},
  {"VAR_POP", {"=", "=", "=", "=", "="}}, {"VAR_SAMP", {"=", "=", "=", "=", "="}},
  {"STDDEV_POP", {"=", "=", "=", "=", "="}}, {"STDDEV_SAMP", {"=", "=", "=", "=", "="}},
  {"COVAR_POP", {"=", "=", "=", "-", "="}}, {"COVAR_SAMP", {"=", "=", "=", "-", "="}},
  {"CORR", {"=", "=", "=", "-", "-"}},
  {"REGR_COUNT", {"=", "count($1 + $2)$@", "=", "count($1 + $2)$@", "<"}},
  {"REGR_AVGX", {"=", "avg(CASE WHEN $1 IS NOT NULL THEN $2 END)$@", "=", "avg(CASE WHEN $1 IS NOT NULL THEN $2 END)$@", "<"}},
  {"REGR_AVGY", {"=", "avg(CASE WHEN $2 IS NOT NULL THEN $1 END)$@", "=", "avg(CASE WHEN $2 IS NOT NULL THEN $1 END)$@", "<"}},
  {"REGR_SXX", {"(count($1 + $2)$@ * var_pop(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)", "<", "=", "(count($1 + $2)$@ * var_pop(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)", "<"}},
  {"REGR_SYY", {"(count($1 + $2)$@ * var_pop(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)", "<", "=", "(count($1 + $2)$@ * var_pop(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)", "<"}},
  {"REGR_SXY", {"(count($1 + $2)$@ * covar_pop($*)$@)", "<", "=", "-", "(count($1 + $2)$@ * covar_pop($*)$@)"}},
  {"STRING_AGG/1", {"listagg($<$1, ',') WITHIN GROUP ($O)$@", "CASE WHEN count($1)$@ > 0 THEN array_join(array_agg($<$1$>)$@, ',') END", "string_agg($<$1, ','$>)$@", "-", "-"}},
  {"STRING_AGG", {"listagg($<$*) WITHIN GROUP ($O)$@", "CASE WHEN count($1)$@ > 0 THEN array_join(array_agg($<$1$>)$@, $2) END", "=", "-", "-"}},
  {"ARRAY_AGG", {"-", "=", "=", "-", "-"}},
  {"PERCENTILE_CONT", {"percentile_cont($2) WITHIN GROUP ($O)$@", "-", "percentile_cont($2) WITHIN GROUP ($O)$@", "-", "-"}},
  {"PERCENTILE_DISC", {"~percentile_disc($2) WITHIN GROUP ($O)$@", "-", "percentile_disc($2) WITHIN GROUP ($O)$@", "-", "-"}},
  {"DISTINCTCOUNT", {"count(DISTINCT $1)$@", "<", "<", "<", "="}},
  {"PERCENTILE", {"~try_element_at(array_sort(collect_list($<$1)$@), CAST(greatest(least(floor(count($<$1)$@ * $2 / 100) + 1, count($<$1)$@), 1) AS INT))",
                  "~element_at(array_sort(array_agg($<$1)$@), CAST(greatest(least(floor(count($<$1)$@ * $2 / 100) + 1, count($<$1)$@), 1) AS BIGINT))",
                  "~(array_agg($<$1 ORDER BY $1)$@)[least(floor(count($<$1)$@ * $2 / 100) + 1, count($<$1)$@)]", "-", "="}},
  {"APPROX_COUNT_DISTINCT", {"approx_count_distinct($1, 0.0087)$@", "approx_distinct($1, 0.008125)$@", "-", "approx_count_distinct_ds_hll($1, 14)$@", "distinctCountHll($1, 14)$@"}},
  {"APPROX_PERCENTILE", {"approx_percentile(CAST($1 AS DOUBLE), $2)$@", "<", "-", "approx_quantile_ds($1, $2, 256)$@", "percentileKll($1, $P)$@"}},
  {"APPROX_PERCENTILE:exact", {"-", "-", "~(array_agg($<$1 ORDER BY $1)$@)[least(floor(count($<$1)$@ * $2) + 1, count($<$1)$@)]", "-", "-"}},

  // Window functions.
  {"ROW_NUMBER", {"~=", "=", "=", "=", "="}}, {"RANK", {"~=", "=", "=", "=", "="}}, {"DENSE_RANK", {"~=", "=", "=", "=", "="}},
  {"PERCENT_RANK", {"=", "=", "=", "=", "-"}}, {"CUME_DIST", {"=", "=", "=", "=", "-"}}, {"NTILE", {"~=", "=", "~=", "=", "="}},
  {"LAG", {"=", "=", "=", "=", "="}}, {"LEAD", {"=", "=", "=", "=", "="}},
  {"FIRST_VALUE", {"=", "=", "=", "=", "="}}, {"LAST_VALUE", {"=", "=", "=", "=", "="}}, {"NTH_VALUE", {"=", "=", "=", "-", "-"}},
});

// In the order of TypeId, from BOOLEAN to INTERVAL.
constexpr auto type_rows = std::to_array<std::array<std::string_view, 5>>({
  {"BOOLEAN", "BOOLEAN", "BOOLEAN", "BOOLEAN", "BOOLEAN"},
  {"TINYINT", "TINYINT", "SMALLINT", "BIGINT", "INT"},
  {"SMALLINT", "SMALLINT", "SMALLINT", "BIGINT", "INT"},
  {"INT", "INTEGER", "INTEGER", "BIGINT", "INT"},
  {"BIGINT", "BIGINT", "BIGINT", "BIGINT", "BIGINT"},
  {"DECIMAL", "DECIMAL", "DECIMAL", "DOUBLE", "DECIMAL"},
  {"FLOAT", "REAL", "REAL", "FLOAT", "FLOAT"},
  {"DOUBLE", "DOUBLE", "DOUBLE PRECISION", "DOUBLE", "DOUBLE"},
  {"STRING", "VARCHAR", "TEXT", "VARCHAR", "VARCHAR"},
  {"BINARY", "VARBINARY", "BYTEA", "", "VARBINARY"},
  {"DATE", "DATE", "DATE", "DATE", ""},
  {"", "TIME(6)", "TIME", "", ""},
  {"TIMESTAMP_NTZ", "TIMESTAMP(6)", "TIMESTAMP", "TIMESTAMP", "TIMESTAMP"},
  {"", "", "INTERVAL", "", ""},
});
// clang-format on

size_t column_of(Target target) { return static_cast<size_t>(target) - 1; }

}  // namespace

std::string spelling_in(Target target, std::string_view name, size_t arguments, std::string_view variant) {
  for (const std::string& key : {format("{}:{}", name, variant), format("{}/{}", name, arguments), std::string(name)}) {
    const auto* row = std::ranges::find(spelling_rows, key, &Spellings::name);
    if (row == spelling_rows.end()) continue;
    size_t column = column_of(target);
    while (row->patterns[column] == "<") --column;
    const bool casts = row->patterns[column].starts_with('~');
    const std::string_view cell = row->patterns[column].substr(casts ? 1 : 0);
    if (cell == "-") return "";
    const std::string pattern = cell == "=" ? lower(name) + "($<$*$>)$@" : std::string(cell);
    return casts ? format("CAST({} AS $T)", pattern) : pattern;
  }
  return "";
}

std::string type_in(Target target, Type type) {
  if (type.is_array()) {
    // PostgreSQL's arrays of several dimensions are not arrays of arrays.
    const std::string item = type.dimensions > 1 && target >= Target::Postgres ? "" : type_in(target, type.element());
    if (item.empty()) return "";
    return target == Target::Spark   ? format("ARRAY<{}>", item)
           : target == Target::Trino ? format("ARRAY({})", item)
                                     : item + " ARRAY";
  }
  if (type.id == TypeId::Row) return "";
  const std::string name(
      type_rows[static_cast<size_t>(type.is(TypeId::Null) ? TypeId::Integer : type.id) - 1][column_of(target)]);
  return name == "DECIMAL" ? to_string(type) : name;
}

}  // namespace tufa::core
