#include "plan/build.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

// Both treat each row of their first input by itself.
bool can_pass(const Node& node, const Expr& conjunct) {
  return (node.kind == Kind::Project || node.kind == Kind::Apply) &&
         conjunct.columns.subset_of(output_of(*node.input()));
}

bool passes_subquery_that_can_fail(const Node* node, const Expr& conjunct) {
  for (; can_pass(*node, conjunct); node = node->input()) {
    if (node->kind == Kind::Apply && subtree_needs_guard(*node->right())) return true;
  }
  return false;
}

const Node* with_filter_below(const Node* node, const Expr* conjunct) {
  if (!can_pass(*node, *conjunct)) return make_filter(node, keep({conjunct}));
  Workspace::check_stack();
  Vec<const Node*> inputs(node->inputs);
  inputs[0] = with_filter_below(node->input(), conjunct);
  return with_inputs(*node, inputs.list());
}

}  // namespace

// A row that the condition drops needs no subquery evaluated for it. Once the subquery is a join, filters move there
// anyway; but by then its outer values have been collected from all rows, and one that can fail would meet them all.
Rewrite filter_below_subquery(const Node& node, RuleContext& cx) {
  const auto* apply = node.as<Apply>();
  if (!node.contains(Kind::Apply) || (apply != nullptr && apply->type != JoinType::Inner)) return no_match;
  const Node* below = apply != nullptr ? apply : node.input();
  const auto [early, rest] =
      split_movable(conjuncts_in(node), [&](const Expr& each) { return passes_subquery_that_can_fail(below, each); });
  if (early.empty()) return cx.decline("no conjunct reads only the outer side of a subquery that can fail");
  if (apply != nullptr) below = with_conjuncts(*apply, rest);
  for (const Expr* conjunct : early) below = with_filter_below(below, conjunct);
  return apply != nullptr ? below : make_filter(below, rest);
}

}  // namespace tufa::core
