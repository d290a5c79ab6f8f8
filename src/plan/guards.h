#pragma once

#include "plan/node.h"

// CAST(txt AS INTEGER) and LN(n) fail for some values, and a query may rely on a join, a filter or a CASE to keep those
// away. So rules let such an expression meet no value that it would not meet as written. Overflow of plain arithmetic
// does not count: nearly every filter could overflow, and none could then move.
namespace tufa::core {

// Looks only at the top operator or function. Expr::needs_guard also covers the arguments.
bool fails_for_some_values(const Expr& expr);

bool any_needs_guard(Exprs exprs);
// Looks only at the node's own expressions, not at its inputs'.
bool needs_guard(const Node& node);
bool subtree_needs_guard(const Node& root);

// An equality of expressions over different columns. It must reach its join even if it can fail, or that would be a
// cross product.
bool may_be_join_key(const Expr& conjunct);

// An engine may evaluate the conjuncts of one filter in any order. So each that needs a guard gets a filter of its
// own, over one with the others.
const Node* make_guarded_filter(const Node* input, Exprs conjuncts);

}  // namespace tufa::core
