#pragma once

#include "plan/query.h"

// Guesses, for choosing between plans that are all correct. They are derived only where there is a choice,
// and read literals through coarse buckets, so that most other values lead to the same plan.
namespace tufa::core {

double estimate_rows(const Node& node, Query& query);
// For a new node whose maker knows more than can be derived from it.
void assume_rows(const Node& node, double rows);
// The different values of an expression among `rows` rows of the tables it comes from.
double estimate_distinct(const Expr& value, double rows, const Query& query);
double estimate_groups(Columns keys, double rows, const Query& query);
// The share of rows that satisfy all the conjuncts.
double estimate_selectivity(Exprs conjuncts, Query& query);

}  // namespace tufa::core
