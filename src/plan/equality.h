#pragma once

#include "plan/node.h"

// Grouping, partitioning and DISTINCT let one value stand for all that are equal to it. Where equal values need not be
// identical (see equal_means_identical), as 0.0 and -0.0 are not, a rule that moves an expression across such an
// operator must check that the expression cannot tell them apart.
namespace tufa::core {

// How the results of an expression compare on two rows that are equal in `merged` and identical in other columns.
enum class Equivalence : uint8_t { Identical, Equal, Unknown };

Equivalence equivalence_of(const Expr& expr, const ColumnSet& merged);

// Whether equal values of `merged` give equal results. For a condition, that is the same result.
inline bool respects_equality(const Expr& expr, const ColumnSet& merged) {
  return equivalence_of(expr, merged) != Equivalence::Unknown;
}
bool respects_equality(Exprs exprs, const ColumnSet& merged);
bool respects_equality(const Call& call, const ColumnSet& merged);

// An expression that differs for values of `value` which are equal and yet not identical.
const Expr* make_discriminator(const Expr* value, Literals& literals);

}  // namespace tufa::core
