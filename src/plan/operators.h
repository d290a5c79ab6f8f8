#pragma once

#include <string_view>

#include "types/fold.h"
#include "types/op.h"

namespace tufa::core {

// As SQL writes it.
std::string_view symbol_of(Op op);
// As the JSON plan writes it.
std::string_view name_of(Op op);
// Null for an operator that the simplifier evaluates itself, or not at all.
Fold fold_of(Op op);

}  // namespace tufa::core
