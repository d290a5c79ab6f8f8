#pragma once

#include <tufa/physical.h>

#include <string>

#include "emit/plan_instance.h"

namespace tufa::core {

// The physical plan on one line, as docs/plan.schema.json describes it.
std::string plan_json(const PlanInstance& plan, bool with_sql);
// The same as values.
physical::Plan plan_structs(const PlanInstance& plan, bool with_sql);

}  // namespace tufa::core
