#pragma once

#include "plan/query.h"

namespace tufa::core {

// `expr` in terms of the columns that hold these dimensions. Null where it tells apart rows that agree on them all.
const Expr* over_dimensions(const Expr* expr, List<Computed> dimensions, Query& query);

}  // namespace tufa::core
