#pragma once

#include <string_view>

#include "plan/expr.h"

namespace tufa::core {

// As SQL writes it.
std::string_view symbol_of(Op op);
// As the JSON plan writes it.
std::string_view name_of(Op op);
// The operator's name, or for a call the function's.
inline std::string_view name_of(const Expr& expr) {
  return expr.op == Op::Call ? expr.function->name : name_of(expr.op);
}
// Null for an operator that the simplifier evaluates itself, or not at all.
Fold fold_of(Op op);

}  // namespace tufa::core
