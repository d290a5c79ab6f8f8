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

// One code of STRFTIME, without its %, and what an engine writes for it.
struct FormatCode {
  std::string_view code;
  std::string_view spelling;
};

// A call of `function`, with the moment and the format of a STRFTIME in the engine's own codes.
std::string formatted_moment(const CallArguments& call, std::string_view function, std::string_view timestamp_type,
                             List<FormatCode> codes);

}  // namespace tufa::core::engine_patterns
