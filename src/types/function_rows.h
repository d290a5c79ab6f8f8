#pragma once

#include <array>

#include "types/function.h"

// What the tables of functions have in common.
namespace tufa::core {

template <TypeId id>
Type always(const CallFacts& /*call*/) {
  return id;
}
inline Type as_first(const CallFacts& call) { return call.types[0]; }

constexpr ReturnType returns_real = always<TypeId::Double>;
constexpr ReturnType returns_text = always<TypeId::Varchar>;
constexpr ReturnType returns_count = always<TypeId::BigInt>;
constexpr ReturnType returns_truth = always<TypeId::Boolean>;

inline Type as_result(Type /*argument*/, Type result) { return result; }

inline constexpr std::array<Component, 1> count_components{
    {{"n", "", Component::Operands::All, Component::Merge::Sum, as_result}}};
inline constexpr Decomposition summed_counts{count_components};
inline constexpr Intermediate partial_count{.format = "COUNT", .type = as_result, .decomposition = &summed_counts};

}  // namespace tufa::core
