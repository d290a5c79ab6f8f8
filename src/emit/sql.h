#pragma once

#include <string>

#include "emit/plan_view.h"
#include "types/engine.h"

namespace tufa::core {

// The optimized query, before exchanges. `lead`, such as CREATE TABLE t AS, goes after any SET and before the query.
std::string query_sql(const PlanView& plan, Target target, std::string_view lead = {});

// One stage, reading its inputs as tables named by `edges`.
std::string stage_sql(const PlanView& plan, const Labels& labels, const Stage& stage, List<Edge> edges);
// The same with calls of accumulators for its exact distinct counts and percentiles. Nothing if it has none.
std::optional<std::string> accumulator_sql(const PlanView& plan, const Labels& labels, const Stage& stage,
                                           List<Edge> edges);

}  // namespace tufa::core
