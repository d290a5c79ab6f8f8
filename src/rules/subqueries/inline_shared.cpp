#include "plan/build.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {

bool inline_shared_plans(RuleContext& cx) {
  // A long chain of WITH clauses stays in pieces, each shallow enough for the stack.
  constexpr uint32_t deepest = 100;
  const auto inlined = [&](const Node* node) {
    const auto& scan = node->to<SharedScan>();
    if (scan.shared->readers > 1 || scan.shared->root->depth > deepest) return node;
    Vec<Computed> copies;
    for (size_t i = 0; i < scan.columns.size(); ++i) {
      if (scan.columns[i] != scan.sources[i]) copies.push_back({scan.columns[i], cx.query.reference(scan.sources[i])});
    }
    return make_project(scan.shared->root, copies.list());
  };
  return rewrite_roots(cx.query,
                       [&](const Node* root) { return transform_up(root, mask_of(Kind::SharedScan), inlined); });
}

}  // namespace tufa::core
