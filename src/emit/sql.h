#pragma once

#include <string>

#include "emit/plan_instance.h"
#include "types/engine.h"

namespace tufa::core {

// The optimized query, from a plan without stages. `lead`, such as CREATE TABLE t AS, goes after any SET and before the
// query.
std::string query_sql(const PlanInstance& plan, Target target, std::string_view lead = {});

// What a connector is to run.
std::string pushed_sql(const PlanInstance& plan, const lowered::Node& root, Target target);

// One stage, which reads its inputs as tables.
std::string stage_sql(const PlanInstance& plan, const lowered::Stage& stage);
// The same with calls of accumulators for its exact distinct counts and percentiles. Nothing if it has none.
std::optional<std::string> accumulator_sql(const PlanInstance& plan, const lowered::Stage& stage);

}  // namespace tufa::core
