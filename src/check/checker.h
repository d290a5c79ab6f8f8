#pragma once

#include <tufa/check.h>

#include "planner/engine.h"

namespace tufa::core {

CheckReport check_files(const std::vector<SqlFile>& files, const Snapshot& snapshot);

}  // namespace tufa::core
