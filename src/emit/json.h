#pragma once

#include <string>

#include "emit/plan_view.h"

namespace tufa::core {

// The physical plan on one line, as docs/plan.schema.json describes it.
std::string plan_json(const PlanView& plan, bool with_sql);

}  // namespace tufa::core
