#pragma once

#include "plan/expr.h"

namespace tufa::core {

// Conditions that are all true of some rows.
class Premises {
 public:
  Premises(Exprs conjuncts, Literals& literals);

  // Whether `goal` is true of those rows too. It may say no where the answer is yes.
  bool imply(const Expr* goal) const;
  // With the ranges that tests of dates amount to.
  Exprs all() const { return conjuncts_; }

 private:
  bool follows(const Expr& goal, Exprs premises, int& steps_left) const;

  Exprs conjuncts_;
  Literals* literals_;
};

}  // namespace tufa::core
