#pragma once

#include <string>

#include "emit/plan_instance.h"

namespace tufa::core {

// The stage graph, for Graphviz.
std::string plan_dot(const PlanInstance& plan);

// The plan after one rule.
struct PlanStep {
  std::string title;
  std::string diff;
  std::string text;
};

// One page that needs no other file: the stage graph, each stage's operators, and the steps.
std::string plan_html(const PlanInstance& plan, std::string_view sql, const std::vector<PlanStep>& steps);

}  // namespace tufa::core
