#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "types/registry.h"

// What to tell someone who calls a function that there is not.
namespace tufa::core {
namespace {

struct ForeignFunction {
  std::string_view names;  // Separated by spaces.
  std::string_view instead;
};

constexpr auto foreign_functions = std::to_array<ForeignFunction>({
    {"NVL2", "CASE WHEN x IS NOT NULL THEN a ELSE b END"},
    {"ISNULL", "COALESCE(x, y), or x IS NULL"},
    {"ZEROIFNULL", "COALESCE(x, 0)"},
    {"NULLIFZERO", "NULLIF(x, 0)"},
    {"DECODE", "CASE x WHEN a THEN b ELSE c END"},
    {"CONVERT TO_NUMBER TO_VARCHAR", "CAST(x AS type)"},
    {"SAFE_CAST TRY_CONVERT TRY_TO_NUMBER", "TRY_CAST(x AS type)"},
    {"SAFE_DIVIDE DIV0 TRY_DIVIDE", "x / NULLIF(y, 0)"},
    {"DIV", "x / y, which truncates for integers"},
    {"SQUARE", "POWER(x, 2)"},
    {"SIGNUM", "SIGN(x)"},
    {"BITAND", "x & y"},
    {"BITOR", "x | y"},
    {"GETDATE GETUTCDATE SYSDATE SYSDATETIME SYSTIMESTAMP UTC_TIMESTAMP CURRENT_DATETIME", "CURRENT_TIMESTAMP"},
    {"CURDATE TODAY", "CURRENT_DATE"},
    {"ADDDATE SUBDATE ADD_MONTHS ADD_DAYS DATETIME_ADD", "an interval, as in d + INTERVAL '1' MONTH"},
    {"MONTHS_BETWEEN", "DATE_SUB('month', earlier, later), which counts whole months"},
    {"DATETIME_DIFF", "DATE_DIFF('day', earlier, later)"},
    {"DATETIME_TRUNC TIMESTAMP_TRUNC", "DATE_TRUNC('day', d)"},
    {"DATE_FORMAT FORMAT_DATE FORMAT_DATETIME FORMAT_TIMESTAMP", "STRFTIME(d, '%Y-%m-%d') or TO_CHAR(d, 'YYYY-MM-DD')"},
    {"STR_TO_DATE DATE_PARSE PARSE_DATE PARSE_DATETIME PARSE_TIMESTAMP",
     "STRPTIME(text, '%Y-%m-%d') or TO_DATE(text, 'YYYY-MM-DD')"},
    {"UNIX_TIMESTAMP TO_UNIXTIME UNIX_SECONDS", "EPOCH(d)"},
    {"FROM_UNIXTIME TIMESTAMP_SECONDS", "TO_TIMESTAMP(seconds)"},
    {"CONVERT_TZ CONVERT_TIMEZONE", "d AT TIME ZONE 'zone'"},
    {"EOMONTH LAST_DAY_OF_MONTH", "LAST_DAY(d)"},
    {"DATEFROMPARTS DATE_FROM_PARTS", "MAKE_DATE(year, month, day)"},
    {"DATENAME", "DAYNAME(d) or MONTHNAME(d)"},
    {"WEEKDAY", "DAYOFWEEK(d), where Sunday is 0, or ISODOW(d), where Monday is 1"},
    {"CHARINDEX", "POSITION(part IN text)"},
    {"MID", "SUBSTRING(text, start, length)"},
    {"STUFF", "OVERLAY(text PLACING part FROM start FOR length)"},
    {"SUBSTRING_INDEX", "SPLIT_PART(text, separator, n), which gives one part"},
    {"DATALENGTH BYTE_LENGTH", "OCTET_LENGTH(x)"},
    {"REPLICATE SPACE", "REPEAT(text, n)"},
    {"CHAR", "CHR(code)"},
    {"RLIKE REGEXP_CONTAINS", "REGEXP_MATCHES(text, pattern)"},
    {"REGEXP_SUBSTR", "REGEXP_EXTRACT(text, pattern)"},
    {"EDITDISTANCE LEVENSHTEIN_DISTANCE", "LEVENSHTEIN(a, b)"},
    {"SHA2", "SHA256(x)"},
    {"SIZE ARRAY_SIZE", "CARDINALITY(array)"},
    {"EXPLODE", "UNNEST(array)"},
    {"COLLECT_LIST", "ARRAY_AGG(x)"},
    {"COLLECT_SET", "ARRAY_AGG(DISTINCT x)"},
    {"COUNT_BIG", "COUNT(x)"},
    {"COUNT_DISTINCT UNIQEXACT", "COUNT(DISTINCT x)"},
    {"APPROX_DISTINCT UNIQ NDV", "APPROX_COUNT_DISTINCT(x)"},
    {"APPROX_QUANTILE APPROX_QUANTILES PERCENTILE_APPROX", "APPROX_PERCENTILE(x, fraction)"},
    {"SUMIF SUM_IF", "SUM(x) FILTER (WHERE condition)"},
    {"LOGICAL_AND", "BOOL_AND(x)"},
    {"LOGICAL_OR", "BOOL_OR(x)"},
    {"AVERAGE", "AVG(x)"},
    {"STDEV STD", "STDDEV_SAMP(x) or STDDEV_POP(x)"},
    {"VAR VARP", "VAR_SAMP(x) or VAR_POP(x)"},
});

// How many letters of the one that has more of them the other lacks, in whatever order.
size_t unshared_letters(std::string_view a, std::string_view b) {
  std::string rest = upper(b);
  size_t lacking = 0;
  for (const char letter : a) {
    const size_t found = rest.find(to_upper(letter));
    if (found == std::string::npos) {
      ++lacking;
    } else {
      rest.erase(found, 1);
    }
  }
  return std::max(lacking, rest.size());
}

std::string hint_for_function(std::string_view typed) {
  for (const ForeignFunction& foreign : foreign_functions) {
    const auto is_typed = [&](std::string_view name) { return equal_ignoring_case(name, typed); };
    if (std::ranges::any_of(split(foreign.names, ' '), is_typed)) return format("use {}", foreign.instead);
  }
  NearestName nearest(typed);
  // There are so many short names that any three letters are near one. So only one letter in four may be another.
  const auto consider = [&](std::string_view name) {
    if (unshared_letters(name, typed) <= typed.size() / 4) nearest.consider(name);
  };
  for (const std::string_view name : {"COALESCE", "IFNULL", "UNNEST"}) consider(name);
  for (const Function* function : all_functions()) {
    consider(function->name);
    if (!function->aliases.empty()) std::ranges::for_each(split(function->aliases, ' '), consider);
  }
  return nearest.hint();
}

}  // namespace

void fail_unknown_function(const ast::Identifier& name) {
  if (name.name.is("ROLLUP") || name.name.is("CUBE") || name.name.is("SETS")) {
    fail(Code::Grouping, name.span, "grouping sets stand only directly in GROUP BY");
  }
  fail(Code::UnknownFunction, name.span, format("unknown function {}", excerpt(name.name.text)),
       hint_for_function(name.name.text));
}

}  // namespace tufa::core
