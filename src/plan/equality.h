#pragma once

#include "plan/node.h"

// Grouping, partitioning and DISTINCT let one value stand for all that are equal to it. Where equal values need not be
// identical (see equal_means_identical), a rule that moves an expression across such a step must ask what it can tell.
namespace tufa::core {

// How alike the results of an expression are on two rows that are equal in `merged` and identical in other columns.
enum class Likeness : uint8_t { Identical, Equal, Unknown };

Likeness likeness_of(const Expr& expr, const ColumnSet& merged);

// Whether equal values of `merged` give equal results. For a condition, that is the same result.
inline bool respects_equality(const Expr& expr, const ColumnSet& merged) {
  return likeness_of(expr, merged) != Likeness::Unknown;
}
bool respects_equality(Exprs exprs, const ColumnSet& merged);
bool respects_equality(const Call& call, const ColumnSet& merged);

// An expression that differs for values of `value` which are equal and yet not identical.
const Expr* make_discriminator(const Expr* value, Literals& literals);

}  // namespace tufa::core
