#pragma once

#include "plan/node.h"

namespace tufa::core {

// Some sets of columns on which no two rows agree, with NULL equal to NULL. The empty set means at most one row.
List<ColumnSet> keys_of(const Node& node);
bool is_unique_on(const Node& node, const ColumnSet& columns);

// Whether, given the columns that `node` does not produce, at most one of its rows satisfies the conjuncts.
bool matches_at_most_once(const Node& node, Exprs conjuncts);

bool has_exactly_one_row(const Node& node);

}  // namespace tufa::core
