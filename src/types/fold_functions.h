#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "types/fold.h"

// The folds of scalar functions. Each keeps the promise of Fold: nothing, wherever an engine might differ or fail.
namespace tufa::core {

inline bool any_is_null(List<Value> arguments) { return std::ranges::any_of(arguments, &Value::is_null); }

// fold_numbers.cpp
std::optional<Value> fold_greatest(List<Value> arguments, Type result);
std::optional<Value> fold_least(List<Value> arguments, Type result);
std::optional<Value> fold_null_if(List<Value> arguments, Type result);
std::optional<Value> fold_round(List<Value> arguments, Type result);
std::optional<Value> fold_trunc(List<Value> arguments, Type result);
std::optional<Value> fold_floor(List<Value> arguments, Type result);
std::optional<Value> fold_ceil(List<Value> arguments, Type result);
std::optional<Value> fold_sign(List<Value> arguments, Type result);
std::optional<Value> fold_power(List<Value> arguments, Type result);
std::optional<Value> fold_sqrt(List<Value> arguments, Type result);
std::optional<Value> fold_bitwise_and(List<Value> arguments, Type result);
std::optional<Value> fold_bitwise_or(List<Value> arguments, Type result);
std::optional<Value> fold_bitwise_xor(List<Value> arguments, Type result);
std::optional<Value> fold_bitwise_not(List<Value> arguments, Type result);
std::optional<Value> fold_shift_left(List<Value> arguments, Type result);
std::optional<Value> fold_shift_right(List<Value> arguments, Type result);

// fold_text.cpp
std::optional<Value> fold_length(List<Value> arguments, Type result);
std::optional<Value> fold_concat_present(List<Value> arguments, Type result);
std::optional<Value> fold_substring(List<Value> arguments, Type result);
std::optional<Value> fold_left(List<Value> arguments, Type result);
std::optional<Value> fold_right(List<Value> arguments, Type result);
std::optional<Value> fold_trim(List<Value> arguments, Type result);
std::optional<Value> fold_left_trim(List<Value> arguments, Type result);
std::optional<Value> fold_right_trim(List<Value> arguments, Type result);
std::optional<Value> fold_replace(List<Value> arguments, Type result);
std::optional<Value> fold_strpos(List<Value> arguments, Type result);
std::optional<Value> fold_starts_with(List<Value> arguments, Type result);
std::optional<Value> fold_ends_with(List<Value> arguments, Type result);

// fold_time.cpp
// The DatePart of that name, of a date, a timestamp or a time.
std::optional<Value> fold_part(std::string_view part, const Value& moment);
std::optional<Value> fold_extract(List<Value> arguments, Type result);
std::optional<Value> fold_date_trunc(List<Value> arguments, Type result);
std::optional<Value> fold_date_diff(List<Value> arguments, Type result);
std::optional<Value> fold_last_day(List<Value> arguments, Type result);
std::optional<Value> fold_make_date(List<Value> arguments, Type result);
std::optional<Value> fold_make_timestamp(List<Value> arguments, Type result);
std::optional<Value> fold_epoch_millis(List<Value> arguments, Type result);
std::optional<Value> fold_from_epoch_millis(List<Value> arguments, Type result);
std::optional<Value> fold_strftime(List<Value> arguments, Type result);
std::optional<Value> fold_strptime(List<Value> arguments, Type result);
// An interval of `count` times `size`.
std::optional<Value> fold_units(const Value& count, Interval size);

}  // namespace tufa::core
