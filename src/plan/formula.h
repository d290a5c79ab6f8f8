#pragma once

#include "plan/expr.h"

namespace tufa::core {

// The formula of a decomposition as an expression. `component` gives each merged one, in any type of number.
const Expr* make_formula(const Formula& formula, FunctionRef<const Expr*(std::string_view)> component,
                         Literals& literals);

}  // namespace tufa::core
