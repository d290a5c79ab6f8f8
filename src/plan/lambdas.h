#pragma once

#include "plan/expr.h"

namespace tufa::core {

// The columns that are read once for each item of an array. Putting the expression that computes one in its place
// would repeat that work as often.
inline ColumnSet columns_in_lambdas(const Expr& expr) {
  if (expr.op == Op::Lambda) return expr.columns;
  Workspace::check_stack();
  ColumnSet columns;
  for (const Expr* arg : expr.args) {
    if (!is_leaf(arg->op)) columns |= columns_in_lambdas(*arg);
  }
  return columns;
}

}  // namespace tufa::core
