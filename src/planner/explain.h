#pragma once

#include "planner/engine.h"

namespace tufa::core {

Explanation explain(std::string_view sql, const ExplainOptions& options, const Snapshot& snapshot);

}  // namespace tufa::core
