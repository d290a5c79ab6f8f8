#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {

// cubes/answer.cpp has the matching, and why it is valid.
bool answer_from_cubes(RuleContext& cx) {
  Query& query = cx.query;
  cx.decline(query.cubes == nullptr ? "the catalog has no cube over these tables" : "no cube fits");
  if (query.cubes == nullptr) return false;
  const auto answer = [&](const Node* node) {
    const Node* plan = query.cubes->answer(node->to<Aggregate>(), query);
    return plan != nullptr ? plan : node;
  };
  return rewrite_roots(query, [&](const Node* root) { return transform_up(root, mask_of(Kind::Aggregate), answer); });
}

}  // namespace tufa::core
