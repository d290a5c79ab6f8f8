#pragma once

#include "plan/expr.h"

namespace tufa::core {

// An expression with the same value on every row, NULL included.
const Expr* simplify(const Expr* expr, Literals& literals);

// For places where only TRUE keeps a row, so NULL and FALSE may pass for each other.
// A list that can never hold is one FALSE.
Exprs simplify_conjuncts(Exprs conjuncts, Literals& literals);

}  // namespace tufa::core
