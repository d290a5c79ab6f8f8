#pragma once

#include <optional>

#include "types/value.h"

namespace tufa::core {

// Computes a function of constants. It yields nothing wherever the engine might answer otherwise or
// raise an error (overflow, division by zero, rounding): such an expression stays in the plan.
using Fold = std::optional<Value> (*)(List<Value> arguments, Type result);

// Converts without loss, or reads text. An array or a row is converted item by item.
std::optional<Value> convert(const Value& value, Type type);

std::optional<Value> fold_cast(List<Value> arguments, Type result);
// As fold_cast, for exact numbers alone: a floating one decides the type of a comparison itself.
std::optional<Value> fold_exact_cast(List<Value> arguments, Type result);
// An array of numbers as the nearest values of a floating type.
std::optional<Value> fold_nearest(List<Value> arguments, Type result);
std::optional<Value> fold_add(List<Value> arguments, Type result);
std::optional<Value> fold_subtract(List<Value> arguments, Type result);
std::optional<Value> fold_multiply(List<Value> arguments, Type result);
std::optional<Value> fold_divide(List<Value> arguments, Type result);
std::optional<Value> fold_modulo(List<Value> arguments, Type result);
std::optional<Value> fold_negate(List<Value> arguments, Type result);
std::optional<Value> fold_abs(List<Value> arguments, Type result);
std::optional<Value> fold_concat(List<Value> arguments, Type result);
std::optional<Value> fold_upper(List<Value> arguments, Type result);
std::optional<Value> fold_lower(List<Value> arguments, Type result);
std::optional<Value> fold_array(List<Value> arguments, Type result);
std::optional<Value> fold_row(List<Value> arguments, Type result);
std::optional<Value> fold_array_contains(List<Value> arguments, Type result);
// One array of all the arguments, with those that are arrays spliced in.
std::optional<Value> fold_list(List<Value> arguments, Type result);
// A count (a number or text), the first IntervalUnit and the last.
std::optional<Value> fold_interval(List<Value> arguments, Type result);

}  // namespace tufa::core
