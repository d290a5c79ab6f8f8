#pragma once

#include <tufa/planner.h>

#include "emit/plan_instance.h"

namespace tufa::core {

// The plan after one rule.
struct PlanStep {
  std::string title;
  std::string diff;
  std::string text;
};

struct PageContents {
  std::string_view sql;
  const std::vector<PlanStep>& steps;
  size_t steps_left_out;
  const std::vector<StageActuals>& actuals;  // Empty, or for each stage.
};

// One page that needs no other file: the stage graph, each stage's operators, and the steps. The plan must have its
// costs.
std::string plan_html(const PlanInstance& plan, const PageContents& contents);

}  // namespace tufa::core
