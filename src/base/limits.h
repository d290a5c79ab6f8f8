#pragma once

#include <cstdint>

#include "base/workspace.h"

namespace tufa::core {

// What one query may cost. Each is a setting, described in docs/settings.md.
struct Limits {
  int64_t text_bytes = int64_t{16} << 20;
  int64_t nesting = 200;
  int64_t plan_depth = 1000;
  int64_t expression_size = 2'000'000;
  int64_t grouping_sets = 4096;
  int64_t planning_bytes = int64_t{1} << 30;
  int64_t stack_bytes = Workspace::default_stack_bytes;

  bool operator==(const Limits&) const = default;
};

}  // namespace tufa::core
