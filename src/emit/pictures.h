#pragma once

#include <string>

#include "emit/plan_instance.h"

namespace tufa::core {

// The stage graph, for Graphviz.
std::string plan_dot(const PlanInstance& plan);

}  // namespace tufa::core
