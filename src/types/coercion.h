#pragma once

#include <optional>

#include "types/op.h"
#include "types/type.h"

namespace tufa::core {

// The type that holds the values of both, as CASE, UNION and comparisons need.
std::optional<Type> common_type(Type a, Type b);

// Whether CAST can turn one into the other.
bool castable(Type from, Type to);

// What the operands of an arithmetic operator become, and what it yields.
struct Arithmetic {
  Type left;
  Type right;
  Type result;
};

std::optional<Arithmetic> resolve_arithmetic(Op op, Type left, Type right);

}  // namespace tufa::core
