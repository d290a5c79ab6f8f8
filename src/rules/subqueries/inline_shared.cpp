#include "plan/build.h"
#include "plan/rename.h"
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

// A shared plan is computed once, before its readers start. One that reads a working table has other rows in each
// round.
Rewrite repeat_shared_in_step(const Node& node, RuleContext& cx) {
  const auto& scan = node.to<SharedScan>();
  if (scan.shared->working_tables.empty()) return no_match;
  if (may_differ_between_runs(*scan.shared->root)) {
    refuse({},
           "in a recursive WITH, a subquery that reads the WITH, has a LIMIT or a volatile call, and is needed twice");
  }
  Vec<Renaming> renamings;
  for (size_t i = 0; i < scan.columns.size(); ++i) renamings.push_back({scan.sources[i], scan.columns[i]});
  return copy_with_new_columns(*scan.shared->root, renamings.list(), cx.query);
}

}  // namespace tufa::core
