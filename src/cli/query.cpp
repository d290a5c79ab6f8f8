#include "cli/query.h"

namespace tufa::cli {
namespace {

Result<Operator> relation_of(const std::string& substrait, const Planner& planner) {
  try {
    Builder builder = planner.builder().value();
    return builder.substrait(substrait);
  } catch (const BadResult& failure) {
    return failure.error();
  }
}

}  // namespace

Result<Plan> Query::plan(const Planner& planner) const {
  if (!is_substrait) return planner.plan(text);
  const Result<Operator> relation = relation_of(text, planner);
  return relation ? planner.plan(*relation) : relation.error();
}

Result<Explanation> Query::explain(const Planner& planner, const ExplainOptions& options) const {
  if (!is_substrait) return planner.explain(text, options);
  const Result<Operator> relation = relation_of(text, planner);
  return relation ? planner.explain(*relation, options) : relation.error();
}

}  // namespace tufa::cli
