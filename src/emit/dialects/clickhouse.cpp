#include <algorithm>
#include <array>
#include <string>

#include "emit/dialects/engine_patterns.h"
#include "emit/dialects/sql_dialect.h"

// ClickHouse 26.7 or later. Its counts and positions are unsigned, which no signed type joins, so they are cast.
namespace tufa::core {
namespace {

// Text as a literal within a pattern.
std::string literal(std::string_view text) {
  std::string sql = "'";
  for (const char c : text) sql.append(c == '\\' || c == '\'' || c == '$' ? 2 : 1, c);
  return sql + "'";
}

// For where ClickHouse would go on with another value. The random zero keeps it from moving the check below a join or a
// filter, to rows that the query never meets.
std::string failing_if(std::string_view condition, std::string_view message, std::string_view value) {
  return format("if(throwIf(({}) > rand() % 1, '{}') = 0, {}, NULL)", condition, message, value);
}

// Its own round takes half of a floating number to even.
std::string rounded_away(std::string_view value) {
  return format("if(abs({0} - trunc({0})) = 0.5, trunc({0}) + sign({0}), round({0}))", value);
}

// A cast checks only that a decimal fits its 32, 64 or 128 bits.
std::string fitted_decimal(std::string_view value, Type to) {
  const std::string cast = format("CAST({} AS $T)", value);
  return failing_if(format("isDecimalOverflow({}, {})", cast, to.precision), "a decimal is out of range", cast);
}

std::string cast_of_number(Type from, Type to) {
  if (to.is(TypeId::Boolean)) return "($1 <> 0)";
  if (to.is_floating()) return "CAST($1 AS $T)";
  if (to.is_integer() && from.is_integer())
    return from.bits() <= to.bits() ? "CAST($1 AS $T)" : "accurateCast($1, '$T')";
  if (to.is_integer())
    return from.is_exact() ? "accurateCast(toInt128(round($1)), '$T')" : "accurateCast(round($1), '$T')";
  if (!to.is(TypeId::Decimal)) return "";
  if (from.is_floating()) {
    const std::string units = rounded_away(format("($1 * 1e{})", to.scale));
    return fitted_decimal(format("toDecimal256({0}, 0) * toDecimal256('1e-{1}', {1})", units, to.scale), to);
  }
  // 10 bits hold a little more than 3 digits.
  const int whole_digits = from.is_integer() ? ((from.bits() - 1) * 3 / 10) + 1 : from.precision - from.scale;
  if (from.scale > to.scale) return fitted_decimal(format("round($1, {})", to.scale), to);
  return whole_digits <= to.precision - to.scale ? "CAST($1 AS $T)" : fitted_decimal("$1", to);
}

// Text that it cannot read gives NULL, and a date that does not exist gives another.
std::string cast_of_text(Type to) {
  constexpr std::string_view message = "text cannot be cast";
  if (to.is(TypeId::Boolean)) {
    return failing_if("lower($1) NOT IN ('true', 't', '1', 'false', 'f', '0')", message,
                      "lower($1) IN ('true', 't', '1')");
  }
  if (to.has_date()) {
    const std::string_view moment = "toDateTime64OrNull($1, 6, 'UTC')";
    return failing_if(
        format("NOT startsWith(coalesce(toString({}), ''), replaceOne($1, 'T', ' ')) OR length($1) < 10 OR "
               "left($1, 4) NOT BETWEEN '1900' AND '2299'",
               moment),
        message, format("CAST({} AS $T)", moment));
  }
  if (!to.is_number()) return "";
  const std::string read = format("accurateCastOrNull(trimBoth($1), '{}')", to.is_exact() ? "Decimal(76,38)" : "$T");
  const std::string value = to.is_floating()  ? read
                            : to.is_integer() ? format("accurateCast(toInt256(round({})), '$T')", read)
                                              : fitted_decimal(format("round({}, {})", read, to.scale), to);
  // It would read a sign or a point alone as zero.
  return failing_if(format("{} IS NULL AND $1 IS NOT NULL OR NOT match($1, '[0-9nN]')", read), message, value);
}

std::string cast_to_text(Type from) {
  if (from.is(TypeId::Boolean)) return "CASE WHEN $1 THEN 'true' WHEN NOT $1 THEN 'false' END";
  if (from.is(TypeId::Decimal)) return format("toDecimalString($1, {})", from.scale);
  if (from.is(TypeId::Timestamp)) return "trimRight(trimRight(toString(toDateTime64($1, 6, 'UTC')), '0'), '.')";
  const bool is_plain = from.is_integer() || from.is(TypeId::Date) || from.is(TypeId::Varchar) || from.is_text_like();
  return is_plain ? "toString($1)" : "";
}

std::string clickhouse_cast(Type from, Type to) {
  const auto is_moment = [](Type type) { return type.has_date() || type.is(TypeId::TimestampTz); };
  if (to.is(TypeId::Varchar)) return cast_to_text(from);
  if (from.is(TypeId::Varchar)) return cast_of_text(to);
  if (from.is_number()) return cast_of_number(from, to);
  if (from.is(TypeId::Boolean) && to.is_number()) return "CAST(toUInt8($1) AS $T)";
  if (from.is_array() && to.is_array())
    return clickhouse_cast(from.element(), to.element()) == "CAST($1 AS $T)" ? "CAST($1 AS $T)" : "";
  return from == to || (is_moment(from) && is_moment(to)) ? "CAST($1 AS $T)" : "";
}

// Integers widen up to 64 bits and then wrap. Decimals keep the width of their operands, and wrap from 128 bits on.
std::string clickhouse_arithmetic(std::string_view symbol, Type left, Type right, Type result) {
  const bool is_remainder = symbol == "%";
  // It works that out from a rounded quotient.
  if (is_remainder && result.is_floating()) return "";
  if (result.is(TypeId::Real)) return format("CAST($1 {} $2 AS $T)", symbol);
  if (result.is_floating()) return format("($1 {} $2)", symbol);
  if (result.is_integer()) {
    if (is_remainder) return "CAST(toInt64($1) % nullif(toInt64($2), 0) AS $T)";
    return format("accurateCast({}($1) {} $2, '$T')", result.is(TypeId::BigInt) ? "toInt128" : "toInt64", symbol);
  }
  if (is_remainder) {
    const std::string unit = format("toDecimal256('1e-{0}', {0})", result.scale);
    const auto units = [&](std::string_view value) {
      return format("toInt256(toDecimal256({}, {}) * toInt256('1{}'))", value, result.scale,
                    std::string(result.scale, '0'));
    };
    return format("CAST(toDecimal256({} % nullif({}, 0), 0) * {} AS $T)", units("$1"), units("$2"), unit);
  }
  const int digits = result.precision == max_precision ? 2 * max_precision : result.precision;
  const std::string value =
      format("CAST($1 AS Decimal({0},{1})) {2} CAST($2 AS Decimal({0},{3}))", digits, left.scale, symbol, right.scale);
  return format("CAST({} AS $T)", value);
}

// By their bits, with one NaN and one zero, so that it can still be the key of a join.
std::string comparison_of_bits(std::string_view symbol) {
  const auto bits = [](std::string_view value) {
    return format("reinterpretAsUInt64(if(isNaN({0}), nan, toFloat64({0}) + 0))", value);
  };
  return format("({} {} {})", bits("$1"), symbol, bits("$2"));
}

std::string clickhouse_equals(const CallArguments& /*call*/) { return comparison_of_bits("="); }
std::string clickhouse_same(const CallArguments& /*call*/) { return comparison_of_bits("IS NOT DISTINCT FROM"); }

std::string clickhouse_single_row(const CallArguments& /*call*/) {
  return failing_if("coalesce($2, 0) > 1", "a scalar subquery has more than one row", "$1");
}

// Its only escape is the backslash.
std::string clickhouse_like(const CallArguments& call) {
  if (call.constants[1] == nullptr || call.constants[2] == nullptr || call.text(2).size() != 1) return "";
  std::string pattern;
  bool is_escaped = false;
  for (const char c : call.text(1)) {
    if (!is_escaped && c == call.text(2)[0]) {
      is_escaped = true;
      continue;
    }
    if (c == '\\' || (is_escaped && (c == '%' || c == '_'))) pattern += '\\';
    pattern += c;
    is_escaped = false;
  }
  return is_escaped ? "" : format("($1 LIKE {})", literal(pattern));
}

// Its own trims take bytes, and would cut a character in two.
template <bool Leading, bool Trailing>
std::string clickhouse_trim(const CallArguments& call) {
  if (call.constants[1] == nullptr) return "";
  if (call.text(1).empty()) return "$1";
  std::string characters;
  for (const char c : call.text(1)) {
    if (std::string_view("\\^-[]").find(c) != std::string_view::npos) characters += '\\';
    characters += c;
  }
  std::string sql = "$1";
  if (Leading) sql = format("replaceRegexpOne({}, {}, '')", sql, literal(format("^[{}]+", characters)));
  if (Trailing) sql = format("replaceRegexpOne({}, {}, '')", sql, literal(format("[{}]+$", characters)));
  return sql;
}

// It pads with spaces where the filling is empty.
std::string clickhouse_pad(const CallArguments& call, std::string_view side) {
  return call.constants[2] == nullptr || call.text(2).empty() ? "" : format("{}PadUTF8($*)", side);
}

std::string clickhouse_lpad(const CallArguments& call) { return clickhouse_pad(call, "left"); }
std::string clickhouse_rpad(const CallArguments& call) { return clickhouse_pad(call, "right"); }

std::string clickhouse_concat(const CallArguments& call) {
  const bool is_text = std::ranges::all_of(call.types, [](Type type) { return type.is(TypeId::Varchar); });
  return is_text ? "arrayStringConcat([$*])" : "";
}

std::string clickhouse_concat_ws(const CallArguments& call) {
  return call.constants[0] == nullptr || clickhouse_concat(call).empty() ? ""
                                                                         : "arrayStringConcat(arrayPopFront([$*]), $1)";
}

// With $S, the arguments from $2 on are the keys, so the separator is written out.
std::string clickhouse_string_agg(const CallArguments& call) {
  if (call.types.size() > 1 && call.constants[1] == nullptr) return "";
  return format("CASE WHEN count($1)$@ > 0 THEN arrayStringConcat($S, {}) END", literal(call.text(1, ",")));
}

// clang-format off
constexpr auto clickhouse_format_codes = std::to_array<engine_patterns::FormatCode>({
  {"Y", "%Y"}, {"y", "%y"}, {"m", "%m"}, {"b", "%b"}, {"d", "%d"}, {"j", "%j"}, {"a", "%a"}, {"A", "%W"}, {"H", "%H"},
  {"I", "%I"}, {"M", "%i"}, {"S", "%S"}, {"p", "%p"},
});
// clang-format on

std::string clickhouse_strftime(const CallArguments& call) {
  return engine_patterns::formatted_moment(call, "formatDateTime", "DateTime64(6, 'UTC')", clickhouse_format_codes);
}

std::string clickhouse_round(const CallArguments& call) {
  const bool has_digits = call.types.size() > 1;
  if (has_digits && (call.constants[1] == nullptr || call.constants[1]->exact < -max_precision ||
                     call.constants[1]->exact > max_precision))
    return "";
  if (!call.types[0].is_floating()) {
    // Rounding up may need a digit more than the type has.
    if (call.types[0].is_integer())
      return has_digits && call.constants[1]->exact < 0 ? "accurateCast(toInt256(round(toDecimal256($1, 0), $2)), '$T')"
                                                        : "$1";
    return "CAST(round($*) AS $T)";
  }
  if (!has_digits) return rounded_away("$1");
  if (call.constants[1]->exact < 0) return "";
  const auto digits = static_cast<int>(call.constants[1]->exact);
  return format("CAST(ifNotFinite({} / 1e{}, toFloat64($1)) AS $T)", rounded_away(format("($1 * 1e{})", digits)),
                digits);
}

std::string clickhouse_shift_left(const CallArguments& call) {
  return engine_patterns::if_plain_shift(call, "accurateCast(toInt128($1) * bitShiftLeft(toInt64(1), $2), '$T')");
}

std::string clickhouse_shift_right(const CallArguments& call) {
  return engine_patterns::if_plain_shift(call, "CAST(bitShiftRight(toInt64($1), $2) AS $T)");
}

// Its sums wrap, so one that could is made in a wider type.
std::string exact_sum(Type type) {
  if (type.is(TypeId::BigInt)) return "sumOrNull($<toInt128($1))$@";
  if (type.is(TypeId::Boolean)) return "sumOrNull($<toInt64($1))$@";
  const bool is_wide = type.is(TypeId::Decimal) && type.precision > 28;
  return is_wide ? format("sumOrNull($<toDecimal256($1, {}))$@", type.scale) : "sumOrNull($<$1)$@";
}

std::string clickhouse_sum(const CallArguments& call) {
  return format("accurateCast({}, '$T')", exact_sum(call.types[0]));
}

std::string clickhouse_avg(const CallArguments& call) {
  return format("(toFloat64({}) / count($<$1)$@)", exact_sum(call.types[0]));
}

// Past the edge of a partition, they give the default of the type.
std::string clickhouse_neighbor(const CallArguments& call) {
  if (call.types.size() == 1) return "$N(toNullable($1))$@";
  if (call.constants[1] == nullptr || call.constants[1]->exact < 0) return "";
  return call.types.size() == 2 ? "$N(toNullable($1), $2)$@"
                                : "$N(CAST($1 AS Nullable($T)), $2, CAST($3 AS Nullable($T)))$@";
}

std::string clickhouse_ntile(const CallArguments& call) {
  const Value* count = call.constants[0];
  return count != nullptr && count->exact > 0 ? format("toInt64(ntile({})$@)", static_cast<int64_t>(count->exact)) : "";
}

// Its own takes no NULL, and fails on a step of zero.
template <bool IncludesEnd>
std::string clickhouse_series(const CallArguments& call) {
  const size_t count = call.types.size();
  for (size_t i = 0; i < count; ++i) {
    if (call.constants[i] == nullptr || !call.types[i].is_integer()) return "";
  }
  if (count == 3 && call.constants[2]->exact == 0) return "";
  const std::string_view past_end = !IncludesEnd ? "" : count == 3 && call.constants[2]->exact < 0 ? " - 1" : " + 1";
  return format("CAST(range(toInt64({}), accurateCast(toInt128(${}){}, 'Int64'), toInt64({})) AS $T)",
                count == 1 ? "0" : "$1", count == 1 ? 1 : 2, past_end, count == 3 ? "$3" : "1");
}

std::string clickhouse_nth_value(const CallArguments& call) {
  return call.constants[1] != nullptr && call.constants[1]->exact > 0 ? "nth_value(toNullable($1), $2)$@" : "";
}

bool has_fraction_from_start(const CallArguments& call) {
  return call.types.size() == 1 || (call.constants[1] != nullptr && call.constants[1]->to_double() >= 0);
}

std::string clickhouse_quantile_disc(const CallArguments& call) {
  if (!has_fraction_from_start(call)) return "";
  return engine_patterns::if_plain_value(call,
                                         "arrayElementOrNull(arraySort(groupArray($<$1)$@), "
                                         "greatest(toInt64(ceil(toDecimal128(count($<$1)$@, 0) * $2)), 1))");
}

// Its own quantiles drop NaN. The arrays of one item give names to the sorted values and the position among them.
std::string clickhouse_quantile_cont(const CallArguments& call) {
  if (!has_fraction_from_start(call)) return "";
  constexpr std::string_view below = "arrayElementOrNull(v, toInt64(floor(p)) + 1)";
  constexpr std::string_view above = "arrayElementOrNull(v, toInt64(floor(p)) + 2)";
  return engine_patterns::if_double_result(
      call, format("arrayMap((v, p) -> if(p = floor(p), {0}, {0} * (ceil(p) - p) + {1} * (p - floor(p))), "
                   "[arraySort(groupArray($<toFloat64($1))$@)], [(toInt64(count($<$1)$@) - 1) * {2}])[1]",
                   below, above, call.types.size() == 1 ? "0.5" : "toFloat64($2)"));
}

// clang-format off
constexpr auto clickhouse_types = std::to_array<TypeSpelling>({
  {TypeId::Boolean, "Bool"}, {TypeId::TinyInt, "Int8"}, {TypeId::SmallInt, "Int16"}, {TypeId::Integer, "Int32"},
  {TypeId::BigInt, "Int64"}, {TypeId::Decimal, "Decimal", true}, {TypeId::Real, "Float32"}, {TypeId::Double, "Float64"},
  {TypeId::Varchar, "String"}, {TypeId::Varbinary, "String"}, {TypeId::Date, "Date32"},
  {TypeId::Timestamp, "DateTime64(6, 'UTC')"}, {TypeId::TimestampTz, "DateTime64(6, 'UTC')"},
});

constexpr auto clickhouse_own_names = std::to_array<std::string_view>({
  "NULLIF", "GREATEST", "LEAST", "SQRT", "CBRT", "LOG10", "LOG2", "PI", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN",
  "ATAN2", "SINH", "COSH", "ASINH", "ACOSH", "ATANH", "DEGREES", "RADIANS", "EXP", "LN", "TANH", "HEX",
  "PERCENT_RANK", "CUME_DIST",
});

constexpr auto clickhouse_spellings = std::to_array<CallSpelling>({
  // Operators.
  {"DIVIDE", "CAST(toFloat64($1) / nullif(toFloat64($2), 0) AS $T)"},
  {"DIVIDE", "CAST(toFloat64($1) / toFloat64($2) AS $T)", Variant::ByConstant},
  {"DIVIDE", "accurateCast(intDiv(toInt64($1), nullif(toInt64($2), 0)), '$T')", Variant::OfIntegers},
  {"DIVIDE", "accurateCast(intDiv(toInt64($1), toInt64($2)), '$T')", Variant::OfIntegersByConstant},
  {"NEGATE", "accurateCast(-toInt128($1), '$T')"},
  // These are only for floating numbers.
  {"EQUALS", clickhouse_equals},
  {"NOT_EQUALS", "($1 <> $2 AND NOT (isNaN($1) AND isNaN($2)))"},
  {"LESS_THAN", "($1 < $2 OR (isNaN($2) AND NOT isNaN($1)))"},
  {"LESS_THAN_OR_EQUAL", "($1 <= $2 OR isNaN($2) > 0 * isNaN($1))"},
  {"GREATER_THAN", "($1 > $2 OR (isNaN($1) AND NOT isNaN($2)))"},
  {"GREATER_THAN_OR_EQUAL", "($1 >= $2 OR isNaN($1) > 0 * isNaN($2))"},
  {"IS_NOT_DISTINCT_FROM", clickhouse_same},
  // These are for all types.
  {"CONCATENATE", "($1 || $2)"},
  {"IS_TRUE", "coalesce($1, FALSE)"},
  {"IS_FALSE", "coalesce(NOT $1, FALSE)"},
  {"LIKE", R"(($1 LIKE replaceAll($2, '\\', '\\\\')))", with_arguments(2)},
  {"LIKE", "($1 LIKE $2)", Variant::WithoutBackslash},
  {"LIKE", clickhouse_like, with_arguments(3)},
  {"ILIKE", R"((translateUTF8($1, 'İ', 'i') ILIKE replaceAll(translateUTF8($2, 'İ', 'i'), '\\', '\\\\')))", with_arguments(2)},
  {"ILIKE", "(translateUTF8($1, 'İ', 'i') ILIKE translateUTF8($2, 'İ', 'i'))", Variant::WithoutBackslash},
  {"ARRAY", "CAST([$*] AS $T)"},
  {"RANGE", clickhouse_series<false>},
  {"GENERATE_SERIES", clickhouse_series<true>},
  {"ITEM", "arrayElementOrNull($1, nullif($2, 0))"},
  {"CARDINALITY", "CAST(length($1) AS $T)", with_arguments(1)},
  {"SINGLE_ROW", clickhouse_single_row},

  // Dates and times.
  {"PLUS", "addDays($1, $2)", Variant::OfDays},
  {"MINUS", "CAST(dateDiff('day', $2, $1) AS $T)", Variant::OfDates},
  // Before 1970, it would round a part of a second up.
  {"DATE_TRUNC", "CAST(dateTrunc($U, toStartOfSecond(toDateTime64($2, 6, 'UTC'))) AS $T)"},
  {"YEAR", "CAST(toYear($1) AS $T)"},
  {"QUARTER", "CAST(toQuarter($1) AS $T)"},
  {"MONTH", "CAST(toMonth($1) AS $T)"},
  {"WEEK", "CAST(toISOWeek($1) AS $T)"},
  {"DAY", "CAST(toDayOfMonth($1) AS $T)"},
  {"DAYOFYEAR", "CAST(toDayOfYear($1) AS $T)"},
  {"DOW", "CAST(toDayOfWeek($1) % 7 AS $T)"},
  {"ISODOW", "CAST(toDayOfWeek($1) AS $T)"},
  {"ISOYEAR", "CAST(toISOYear($1) AS $T)"},
  {"HOUR", "CAST(toHour(toDateTime64($1, 6, 'UTC')) AS $T)"},
  {"MINUTE", "CAST(toMinute(toDateTime64($1, 6, 'UTC')) AS $T)"},
  {"SECOND", "CAST(toSecond(toDateTime64($1, 6, 'UTC')) AS $T)"},
  {"EPOCH", "(toUnixTimestamp64Micro(toDateTime64($1, 6, 'UTC')) / 1e6)"},
  {"DAYNAME", "dateName('weekday', CAST($1 AS Date32))"},
  {"MONTHNAME", "dateName('month', CAST($1 AS Date32))"},
  {"LAST_DAY", "toLastDayOfMonth(CAST($1 AS Date32))"},
  {"STRFTIME", clickhouse_strftime},
  {"CURRENT_DATE", "CAST(now64(6, 'UTC') AS $T)"},
  {"CURRENT_TIMESTAMP", "now64(6, 'UTC')"},

  // Numbers.
  {"ABS", "accurateCast(abs($1), '$T')"},
  {"ABS", own_name, Variant::OfFloating},
  {"CEIL", "CAST(ceil($1) AS $T)", with_arguments(1)},
  {"FLOOR", "CAST(floor($1) AS $T)", with_arguments(1)},
  {"TRUNC", "CAST(trunc($1) AS $T)", with_arguments(1)},
  {"ROUND", clickhouse_round},
  {"SIGN", "CAST(($1 > 0) - ($1 < 0) AS $T)"},
  // With a huge exponent, its overflow is negative whatever the base.
  {"POWER", "if($1 <= 0 AND $2 % 2 <> 0, pow($1, $2), abs(pow(abs($1), $2)))"},
  // Sorting puts NaN after the numbers, and NULL last.
  {"LEAST", "arraySort([$*])[1]", Variant::OfFloating},
  {"GREATEST", "arrayLast(a -> a IS NOT NULL, arraySort([$*]))", Variant::OfFloating},
  {"COT", "(1 / tan($1))"},
  {"LOG", "(log10($2) / nullif(log10($1), 0))"},
  {"ISNAN", "isNaN($1)"},
  {"ISINF", "isInfinite($1)"},
  {"ISFINITE", "isFinite($1)"},
  {"BITWISE_AND", "CAST(bitAnd(toInt64($1), toInt64($2)) AS $T)"},
  {"BITWISE_OR", "CAST(bitOr(toInt64($1), toInt64($2)) AS $T)"},
  {"BITWISE_XOR", "CAST(bitXor(toInt64($1), toInt64($2)) AS $T)"},
  {"BITWISE_NOT", "CAST(bitNot(toInt64($1)) AS $T)"},
  {"SHIFT_LEFT", clickhouse_shift_left},
  {"SHIFT_RIGHT", clickhouse_shift_right},

  // Text.
  {"LENGTH", "CAST(lengthUTF8($1) AS $T)"},
  {"OCTET_LENGTH", "CAST(length($1) AS $T)"},
  {"BIT_LENGTH", "CAST(length($1) * 8 AS $T)"},
  // It would change the length of these letters, or choose by their place in a word.
  {"LOWER", "lowerUTF8(translateUTF8($1, 'İΣ', 'iσ'))"},
  {"UPPER", "upperUTF8(replaceAll($1, 'ß', 'ẞ'))"},
  {"REVERSE", "reverseUTF8($1)"},
  {"CONCAT", clickhouse_concat},
  {"CONCAT_WS", clickhouse_concat_ws},
  {"SUBSTRING", "substringUTF8($*)", Variant::WithPlainCounts},
  {"LEFT", "leftUTF8($*)", Variant::WithPlainCounts},
  {"RIGHT", "substringUTF8($1, greatest(toInt64(lengthUTF8($1)) - $2 + 1, 1), $2)", Variant::WithPlainCounts},
  {"LPAD", clickhouse_lpad, Variant::WithPlainCounts},
  {"RPAD", clickhouse_rpad, Variant::WithPlainCounts},
  {"REPEAT", own_name, Variant::WithPlainCounts},
  {"LTRIM", clickhouse_trim<true, false>},
  {"LTRIM", "trimLeft($1)", with_arguments(1)},
  {"RTRIM", clickhouse_trim<false, true>},
  {"RTRIM", "trimRight($1)", with_arguments(1)},
  {"TRIM", clickhouse_trim<true, true>},
  {"TRIM", "trimBoth($1)", with_arguments(1)},
  {"REPLACE", "replaceAll($*)"},
  {"STARTS_WITH", "startsWith($*)"},
  {"ENDS_WITH", "endsWith($*)"},
  {"CONTAINS", "(position($*) > 0)"},
  {"STRPOS", "CAST(positionUTF8($*) AS $T)", with_arguments(2)},
  {"POSITION", "CAST(positionUTF8($2, $1) AS $T)"},
  {"TO_BASE64", "base64Encode($1)"},
  {"MD5", "lower(hex(MD5($1)))"},
  {"SHA1", "lower(hex(SHA1($1)))"},
  {"SHA256", "lower(hex(SHA256($1)))"},
  // There a dot would match the end of a line.
  {"REGEXP_LIKE", "match($1, '(?-s)' || $2)", with_arguments(2)},
  {"REGEXP_FULL_MATCH", "match($1, '(?-s)^(?:' || $2 || ')$$')", with_arguments(2)},

  // Aggregates. Over no rows, one without OrNull gives the default of its type.
  {"COUNT", "toInt64(count($<$1)$@)", with_arguments(1)},
  {"COUNT", "toInt64(count($<$1 + 0)$@)", Variant::OfFloating},
  {"COUNT", "toInt64(count(*)$@)", with_arguments(0)},
  {"SUM", clickhouse_sum},
  {"SUM", "sumOrNull($<toFloat64($1))$@", Variant::OfFloating},
  {"AVG", clickhouse_avg},
  {"MIN", "minOrNull($1)$@"},
  {"MAX", "maxOrNull($1)$@"},
  {"MAX", "if(max(isNaN($1))$@, nan, maxOrNull($1)$@)", Variant::OfFloating},
  {"BOOL_AND", "minOrNull($1)$@"},
  {"BOOL_OR", "maxOrNull($1)$@"},
  {"BIT_AND", "CAST(groupBitAndOrNull(toInt64($1))$@ AS $T)"},
  {"BIT_OR", "CAST(groupBitOrOrNull(toInt64($1))$@ AS $T)"},
  {"BIT_XOR", "CAST(groupBitXorOrNull($<toInt64($1))$@ AS $T)"},
  {"ANY_VALUE", "anyOrNull($1)$@"},
  {"ANY_VALUE", "arrayFirst(a -> a IS NOT NULL, $S)", Variant::Ordered},
  {"FIRST", "arrayElement($S, 1)"},
  {"LAST", "arrayElement($S, -1)"},
  {"ARG_MIN", "argMinOrNull($1, $2)$@", with_arguments(2)},
  {"ARG_MAX", "argMaxOrNull($1, $2)$@", with_arguments(2)},
  {"STRING_AGG", clickhouse_string_agg},
  {"VAR_POP", "varPopStableOrNull($<toFloat64($1))$@"},
  {"STDDEV_POP", "stddevPopStableOrNull($<toFloat64($1))$@"},
  {"VAR_SAMP", "CASE WHEN count($<$1)$@ > 1 THEN varSampStable($<toFloat64($1))$@ END"},
  {"STDDEV_SAMP", "CASE WHEN count($<$1)$@ > 1 THEN stddevSampStable($<toFloat64($1))$@ END"},
  {"COVAR_POP", "covarPopStableOrNull($*)$@"},
  {"COVAR_SAMP", "CASE WHEN count($1 + $2)$@ > 1 THEN covarSampStable($*)$@ END"},
  {"CORR", "CASE WHEN count($1 + $2)$@ > 0 THEN ifNotFinite(corrStable($*)$@, nan) END"},
  {"REGR_COUNT", "toInt64(count($1 + $2)$@)"},
  {"REGR_AVGX", "avgOrNull(CASE WHEN $1 IS NOT NULL THEN $2 END)$@"},
  {"REGR_AVGY", "avgOrNull(CASE WHEN $2 IS NOT NULL THEN $1 END)$@"},
  {"REGR_SXX", "(count($1 + $2)$@ * varPopStableOrNull(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)"},
  {"REGR_SYY", "(count($1 + $2)$@ * varPopStableOrNull(CASE WHEN $2 IS NOT NULL THEN $1 END)$@)"},
  {"REGR_SXY", "(count($1 + $2)$@ * covarPopStableOrNull($*)$@)"},
  {"REGR_SLOPE", "(covarPopStableOrNull($*)$@ / varPopStable(CASE WHEN $1 IS NOT NULL THEN $2 END)$@)"},
  {"MEDIAN", clickhouse_quantile_cont},
  {"QUANTILE_CONT", clickhouse_quantile_cont},
  {"QUANTILE_DISC", clickhouse_quantile_disc},
  {"DISTINCTCOUNT", "toInt64(count(DISTINCT $1)$@)"},
  {"PERCENTILE", "CAST(arrayElementOrNull(arraySort(groupArray($<$1)$@), greatest(least(toInt64(floor(count($<$1)$@ * toFloat64($2) / 100)) + 1, toInt64(count($<$1)$@)), 1)) AS $T)"},
  {"APPROX_COUNT_DISTINCT", "toInt64(coalesce(uniqCombined64(14)($1)$@, 0))"},
  // Its t-digest keeps only 32-bit floats.
  {"APPROX_PERCENTILE", "quantileGKOrNull(1000, toFloat64($2))(toFloat64($1))$@"},

  // Windows. Its FIRST_VALUE and LAST_VALUE skip NULL, but not a tuple that holds one.
  {"ROW_NUMBER", "toInt64($N()$@)"},
  {"RANK", "toInt64($N()$@)"},
  {"DENSE_RANK", "toInt64($N()$@)"},
  {"NTILE", clickhouse_ntile},
  {"LAG", clickhouse_neighbor},
  {"LEAD", clickhouse_neighbor},
  {"FIRST_VALUE", "tupleElement($N(tuple(toNullable($1)))$@, 1)"},
  {"LAST_VALUE", "tupleElement($N(tuple(toNullable($1)))$@, 1)"},
  {"NTH_VALUE", clickhouse_nth_value},
});
// clang-format on

constexpr std::string_view clickhouse_settings =
    " SETTINGS join_use_nulls = 1, group_by_use_nulls = 1, cast_keep_nullable = 1, insert_null_as_default = 0,"
    " prefer_column_name_to_alias = 1, use_variant_as_common_type = 0, union_default_mode = 'DISTINCT',"
    " intersect_default_mode = 'DISTINCT', except_default_mode = 'DISTINCT', session_timezone = 'UTC',"
    " enable_extended_results_for_datetime_functions = 1, date_time_overflow_behavior = 'throw',"
    // These would run an expression on rows that its CASE or a join guards it from.
    " optimize_rewrite_aggregate_function_with_if = 0, use_join_disjunctions_push_down = 0";

}  // namespace

constexpr SqlDialect clickhouse_dialect{
    .target = Target::ClickHouse,
    .title = "ClickHouse",
    .own_names = clickhouse_own_names,
    .spellings = clickhouse_spellings,
    .types = clickhouse_types,
    .settings = clickhouse_settings,
    .array_type = {"Array(Nullable(", "))"},
    .nullable_type = {"Nullable(", ")"},
    .has_null_arrays = false,
    .years = std::pair(1900, 2299),
    .has_backslash_escapes = true,
    .escapes_names = true,
    .needs_distinct_aliases = true,
    .casts_decimal_literals = true,
    .casts_double_literals = true,
    .casts_temporal_literals = true,
    .utc_suffix = "",
    .integer_division = "DIV",
    .cast_pattern = clickhouse_cast,
    .arithmetic_pattern = clickhouse_arithmetic,
    .in_skips_null = true,
    .spells_floating_comparisons = true,
    .coalesce_is_eager = true,
    .hashes_signed_zeros = true,
    .sorts_arrays_by_key = true,
    .substring_function = "substringUTF8",
    .has_range_offsets = false,  // It takes other rows into the frame of a row whose key is NULL.
    .has_variable_offsets = false,
    .has_ignore_nulls = false,
    .needs_window_order = true,
    .semi_join = SemiJoinSyntax::Join,
    .unnest = UnnestSyntax::ArrayJoin,
    .only_inner_joins_lack_keys = true,
    .has_nested_joins = false,
    .empty_set_needs_aggregate = true,
    .has_64_bit_limits = true,
    .has_writes = true,
    .replaces_tables = true,
};

}  // namespace tufa::core
