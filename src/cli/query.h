#pragma once

#include <tufa/tufa.h>

namespace tufa::cli {

// What a command plans: SQL, or the bytes of a Substrait plan.
struct Query {
  const std::string& text;
  bool is_substrait = false;

  Result<Plan> plan(const Planner& planner) const;
  Result<Explanation> explain(const Planner& planner, const ExplainOptions& options) const;
};

}  // namespace tufa::cli
