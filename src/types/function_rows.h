#pragma once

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

}  // namespace tufa::core
