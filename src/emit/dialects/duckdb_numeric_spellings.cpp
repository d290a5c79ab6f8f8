#include <array>

#include "emit/dialects/duckdb_spellings.h"

// The functions that a NUMERIC without a size puts in a plan.
namespace tufa::core {
namespace {

// DuckDB rounds '9e-25' up to the last digit of a DECIMAL, so a negative exponent is written out as zeros.
std::string without_negative_exponent(std::string_view text) {
  return format(
      "list_transform([{}], lambda digits: CASE WHEN digits LIKE '%e-%' THEN regexp_replace(digits, "
      R"('(\d)\.(\d*)e.*', '0.' || repeat('0', CAST(split_part(digits, 'e-', 2) AS INTEGER) - 1) || '\1\2') )"
      "ELSE digits END)[1]",
      text);
}

std::string significant_digits_sql(const CallArguments& call) {
  return without_negative_exponent(format("printf('%.{}e', $1)", call.types[0].is(TypeId::Real) ? 5 : 14));
}

constexpr auto numeric_spellings = std::to_array<CallSpelling>({
    {"SIGNIFICANT_DIGITS", significant_digits_sql},
    {"EXACT_NUMERIC",
     R"(list_transform([$1], lambda number: CASE WHEN length(rtrim(regexp_extract(number, '\.(\d*)', 1), '0')) - )"
     R"(coalesce(try_cast(regexp_extract(number, '[eE]([-+]?\d+)', 1) AS INTEGER), 0) > 20 )"
     "THEN error('a NUMERIC has more than 20 digits after the point') ELSE CAST(number AS $T) END)[1]"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_numeric_spellings = numeric_spellings;

}  // namespace tufa::core
