#pragma once

#include <array>

#include "types/function.h"
#include "types/parameters.h"

// What the tables of functions have in common.
namespace tufa::core::builtins {

// A row. `traits` has whatever else differs from the defaults of Function.
constexpr Function scalar(std::string_view name, List<Signature> signatures, ReturnType returns, Function traits = {}) {
  traits.name = name;
  traits.signatures = signatures;
  traits.returns = returns;
  return traits;
}

constexpr Function aggregate(std::string_view name, List<Signature> signatures, ReturnType returns, Function traits) {
  traits.kind = Function::Kind::Aggregate;
  return scalar(name, signatures, returns, traits);
}

constexpr Function window(std::string_view name, List<Signature> signatures, ReturnType returns, Function traits = {}) {
  traits.kind = Function::Kind::Window;
  return scalar(name, signatures, returns, traits);
}

inline Type as_first(const CallArguments& call) { return call.types[0]; }

inline Type as_result(Type /*argument*/, Type result) { return result; }

inline constexpr std::array<Component, 1> count_components{
    {{"n", "", Component::Operands::All, Component::Merge::Sum, as_result}}};
inline constexpr Decomposition summed_counts{count_components};
inline constexpr Intermediate partial_count{.format = "COUNT", .type = as_result, .decomposition = &summed_counts};

}  // namespace tufa::core::builtins
