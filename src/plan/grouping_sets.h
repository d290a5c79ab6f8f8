#pragma once

#include "plan/query.h"

namespace tufa::core {

// GROUPING calls that together tell the rows of any two of the aggregate's sets apart.
List<Call> set_identifiers(const Aggregate& aggregate, Query& query);

// What a GROUPING call gives in the rows of `set`.
int64_t grouping_value(const Call& grouping, const ColumnSet& set);

}  // namespace tufa::core
