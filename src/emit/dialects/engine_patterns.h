#pragma once

#include <string>

#include "emit/dialects/sql_dialect.h"

// For the dialects' patterns that depend on a call's types or constants. Each gives nothing for a call that it cannot
// say.
namespace tufa::core::engine_patterns {

// The pattern, if the first argument is a number, text, a boolean or a moment, which an array holds as one item.
std::string if_plain_value(const CallArguments& call, std::string_view pattern);

// The pattern, if the result is a DOUBLE. Between two decimals or moments, engines round differently.
std::string if_double_result(const CallArguments& call, std::string_view pattern);

// The pattern, if the count is a literal within the width of the type. Past that, some engines take its remainder.
std::string if_plain_shift(const CallArguments& call, std::string_view pattern);

// As a product, which fails on overflow where the engines' own shifts would drop bits.
std::string shift_left(const CallArguments& call);

// The position, from 1, of QUANTILE_DISC's answer among the sorted values. It is exact if the fraction is a decimal.
inline constexpr std::string_view discrete_rank =
    "greatest(count($<$1)$@ - floor(count($<$1)$@ - count($<$1)$@ * $2), 1)";

// The engines' own give a little more than 0 for the deviation of a constant, and NULL for a correlation with one.
inline constexpr const char* deviation = "CASE WHEN min($1)$@ = max($1)$@ THEN $N($<$1 - $1)$@ ELSE $N($<$1)$@ END";
std::string correlation(std::string_view not_a_number);
std::string slope(std::string_view not_a_number);

// DuckDB maps each letter to one letter. These are the common ones that a full mapping of case treats otherwise.
inline constexpr const char* upper_case = "upper(replace($1, 'ß', 'ẞ'))";
inline constexpr const char* lower_case = "lower(translate($1, 'İΣ', 'iσ'))";

// A number that is too large to scale has no such digits.
inline constexpr const char* round_to_digits =
    "CASE WHEN $2 < -308 THEN $1 * 0 WHEN abs($1 * power(10, $2)) < 1e17 OR $2 IS NULL "
    "THEN round($1 * power(10, $2)) / power(10, $2) ELSE $1 END";

// As if_plain_value, for both arguments.
std::string if_plain_values(const CallArguments& call, std::string_view pattern);

// One code of STRFTIME, without its %, and what an engine writes for it.
struct FormatCode {
  std::string_view code;
  std::string_view spelling;
};

// A call of `function`, with the moment and the format of a STRFTIME in the engine's own codes.
std::string formatted_moment(const CallArguments& call, std::string_view function, std::string_view timestamp_type,
                             List<FormatCode> codes);

}  // namespace tufa::core::engine_patterns
