#pragma once

#include "planner/engine.h"

namespace tufa::core {

std::vector<StepTime> profile(std::string_view sql, const Snapshot& snapshot);

}  // namespace tufa::core
