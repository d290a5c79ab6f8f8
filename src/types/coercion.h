#pragma once

#include <optional>

#include "types/op.h"
#include "types/type.h"

namespace tufa::core {

// Two decimals may need more than 38 digits together. A type that is to hold them, as for CASE or UNION, then keeps
// the whole digits. One in which they are compared keeps those after the point, since rounding would change the answer.
enum class Purpose : uint8_t { Hold, Compare };

// The type to which the values of both are converted.
std::optional<Type> common_type(Type a, Type b, Purpose purpose = Purpose::Hold);

// For text and bytes, and arrays of them.
Type without_length(Type type);
// Also without an interval's limit to whole days. It is the type that a string literal or a parameter takes from a
// neighbour.
Type unconstrained(Type type);

// Of DECIMAL_DIVIDE.
Type decimal_quotient_type(Type dividend, Type divisor);

// The quotient is an integer of more than 64 bits, which is INTEGER_DIVIDE's to compute.
bool divides_huge_integers(Type left, Type right);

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
