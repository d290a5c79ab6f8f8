#pragma once

#include "plan/query.h"

namespace tufa::core {

// A subquery that no longer reads the left row. The rows of `plan` that satisfy `conjuncts` for a left row
// are those that the subquery gave for it.
struct Decorrelated {
  const Node* plan;
  Exprs conjuncts;
};

// The cheap way, for a subquery that reads the `outer` columns only in conditions that can move to its top.
std::optional<Decorrelated> pull_up_conditions(const Node* subquery, const ColumnSet& outer, Query& query);

// The general way (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015): the subquery is evaluated for all
// the different values that the `outer` columns have in `left` at once, and carries them as columns of its own.
Decorrelated push_down_domain(const Node* subquery, const ColumnSet& outer, Shared* left, Query& query);

// The same two for an aggregate with no keys, except that a left row for which it has no input gets no row.
std::optional<Decorrelated> pull_up_conditions(const Aggregate& scalar, const ColumnSet& outer, Query& query);
Decorrelated push_down_domain(const Aggregate& scalar, const ColumnSet& outer, Shared* left, Query& query);

}  // namespace tufa::core
