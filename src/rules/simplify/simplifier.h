#pragma once

#include "plan/expr.h"

namespace tufa::core {

// An expression with the same value on every row, NULL included.
const Expr* simplify(const Expr* expr, Literals& literals);

// For places where only TRUE keeps a row, so NULL and FALSE may pass for each other.
// A list that can never hold is one FALSE.
Exprs simplify_conjuncts(Exprs conjuncts, Literals& literals);

// Whether `literal` is a constant, or a list of them, that planning can put in order as an engine does for `type`.
bool is_ordered_literal(const Expr& literal, Type type);

}  // namespace tufa::core
