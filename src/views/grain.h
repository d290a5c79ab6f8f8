#pragma once

#include "plan/query.h"

namespace tufa::core {

// `expr` in terms of the columns that hold these dimensions, and of those that are `kept` as they are. Null where it
// reads more than that.
const Expr* over_dimensions(const Expr* expr, List<Computed> dimensions, const ColumnSet& kept, Query& query);

}  // namespace tufa::core
