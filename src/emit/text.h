#pragma once

#include <string>

#include "emit/plan_instance.h"

namespace tufa::core {

// The plan as a tree for people: its stages if it has them, else the logical plan as it stands.
// It has no blank line, and no control character from a user's text.
std::string plan_text(const PlanInstance& plan);

struct PlanParts {
  std::vector<std::string> stages;  // Each one's own tree, in the order of the stages.
  std::string notes;
};

PlanParts plan_parts(const PlanInstance& plan);

// For people, such as 1.5 MiB and 2.4k.
std::string size_text(int64_t bytes);
std::string count_text(double count);

// A call, for a message.
std::string call_text(const Call& call, const PlanInstance& plan);

// The call or the operator that has no memory bound.
std::string blamed_text(const lowered::Unbounded& unbounded, const PlanInstance& plan);

}  // namespace tufa::core
