#pragma once

#include "plan/expr.h"

namespace tufa::core {

// A comparison of one value with constants. With a list for its literal, Equal is IN and NotEqual is NOT IN.
struct Restriction {
  const Expr* subject;
  Op op;
  const Expr* literal;
};

std::optional<Restriction> as_restriction(const Expr& conjunct);
bool implies(const Restriction& premise, const Restriction& goal, Literals& literals);

// The same condition, with each test of a column's year, day or period as a range of that column.
Exprs with_date_ranges(Exprs conjuncts, Literals& literals);

}  // namespace tufa::core
