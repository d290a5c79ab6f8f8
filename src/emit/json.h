#pragma once

#include <tufa/physical.h>

#include <string>

#include "emit/stencil.h"

namespace tufa::core {

// The physical plan on one line, as docs/plan.schema.json describes it.
std::string plan_json(const PlanInstance& plan, bool with_sql);
// The same as values.
physical::Plan plan_structs(const PlanInstance& plan, bool with_sql);
// For that without SQL. It points into the plan, which has these literals.
std::unique_ptr<Stencil> json_stencil(const PlanInstance& plan, const Literals& literals, size_t most_bytes);

}  // namespace tufa::core
