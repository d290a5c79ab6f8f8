#include <array>

#include "emit/dialects/duckdb_spellings.h"
#include "types/coercion.h"

namespace tufa::core {
namespace {

// The binder lets only letters, dots and underscores into the name.
std::string collate_sql(const CallArguments& call) { return format("($1 COLLATE \"{}\")", call.text(1)); }

// DuckDB divides decimals as doubles. So this divides their digits as integers, to one more place than it rounds to.
std::string decimal_divide_sql(const CallArguments& call) {
  const auto digits = [&](size_t operand) {
    return format("CAST(replace(CAST(CAST(${} AS {}) AS VARCHAR), '.', '') AS HUGEINT)", operand + 1,
                  to_string(call.types[operand]));
  };
  const int scale = decimal_quotient_type(call.types[0], call.types[1]).scale;
  const int shift = scale + 1 + call.types[1].scale - call.types[0].scale;
  const std::string divisor = format("nullif({}, 0)", digits(1));
  // Where the scaled dividend may not fit, it is long division, a digit in each step.
  const std::string quotient =
      call.types[0].precision + shift <= max_precision
          ? format("({} * 1{}) // {}", digits(0), std::string(static_cast<size_t>(shift), '0'), divisor)
          : format(
                "list_reduce(list_resize(list_transform([struct_pack(a := {}, b := {})], "
                "lambda s: struct_pack(q := s.a // s.b, r := s.a % s.b, b := s.b)), {}), "
                "lambda s, unused: struct_pack(q := s.q * 10 + s.r * 10 // s.b, r := s.r * 10 % s.b, b := s.b)).q",
                digits(0), divisor, shift + 1);
  return format("CAST(CAST({} AS DECIMAL(38,0)) * .{}1 AS $T)", quotient, std::string(scale, '0'));
}

constexpr auto duckdb_conversion_rows = std::to_array<CallSpelling>({
    {"COLLATE", collate_sql},
    {"DECIMAL_DIVIDE", decimal_divide_sql},
    {"INTEGER_DIVIDE", "CAST(CAST($1 AS HUGEINT) // CAST($2 AS HUGEINT) AS $T)"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_conversion_spellings = duckdb_conversion_rows;

}  // namespace tufa::core
