#pragma once

#include <string>

#include "emit/plan_view.h"

namespace tufa::core {

// The optimized query, before exchanges, for DuckDB.
std::string query_sql(const PlanView& plan);

// One stage, reading its inputs as tables named by `edges`.
std::string stage_sql(const PlanView& plan, const Labels& labels, const Stage& stage, List<Edge> edges);
// The same with calls of accumulators for its exact distinct counts and percentiles. Nothing if it has none.
std::optional<std::string> accumulator_sql(const PlanView& plan, const Labels& labels, const Stage& stage,
                                           List<Edge> edges);

}  // namespace tufa::core
