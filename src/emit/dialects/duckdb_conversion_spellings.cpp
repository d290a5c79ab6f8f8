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
  const auto times_ten = [](int times) {
    // A literal of more digits would be a DOUBLE.
    constexpr int most_zeros = 37;
    std::string factors;
    for (; times > 0; times -= most_zeros) factors += format(" * 1{}", std::string(std::min(times, most_zeros), '0'));
    return factors;
  };
  return format("CAST(CAST(({}{}) // nullif({}, 0) AS DECIMAL(38,0)) * .{}1 AS $T)", digits(0), times_ten(shift),
                digits(1), std::string(scale, '0'));
}

constexpr auto duckdb_conversion_rows = std::to_array<CallSpelling>({
    {"COLLATE", collate_sql},
    {"DECIMAL_DIVIDE", decimal_divide_sql},
    {"INTEGER_DIVIDE", "CAST(CAST($1 AS HUGEINT) // CAST($2 AS HUGEINT) AS $T)"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_conversion_spellings = duckdb_conversion_rows;

}  // namespace tufa::core
