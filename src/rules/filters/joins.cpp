#include <algorithm>

#include "plan/build.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

Split split_within(Exprs conjuncts, const Node& side) {
  const ColumnSet& columns = output_of(side);
  return split_movable(conjuncts, [&](const Expr& each) { return each.columns.subset_of(columns); });
}

bool is_cross_join(const Node& node) {
  return node.kind == Kind::Join && node.to<Join>().type == JoinType::Inner && conjuncts_in(node).empty();
}

// Moves the equalities that can fail and satisfy `is_wanted` to those that are chosen.
Split with_guarded_keys(const Split& split, FunctionRef<bool(const Expr&)> is_wanted) {
  if (!any_needs_guard(split.rest)) return split;
  Vec<const Expr*> chosen(split.chosen);
  Vec<const Expr*> rest;
  for (const Expr* each : split.rest)
    (each->is_movable() && may_be_join_key(*each) && is_wanted(*each) ? chosen : rest).push_back(each);
  return {chosen.list(), rest.list()};
}

// A cross join drops no rows, so it guards nothing, and it takes an equality as its key even if that can fail.
// Such an equality for a join further down is left to OrderJoins, unless the join order is fixed.
Split split_for_inner_join(Exprs conjuncts, const Join& join, const Options& options) {
  const Split safe = split_within(conjuncts, join);
  if (!is_cross_join(join) || !any_needs_guard(safe.rest)) return safe;
  const auto is_key = [&](const Expr* each) {
    return as_equality(*each, output_of(*join.left()), output_of(*join.right())).has_value();
  };

  const bool keeps_order = options.keep_join_order || join.hints != nullptr;
  return with_guarded_keys(safe, [&](const Expr& each) { return keeps_order || is_key(&each); });
}

// The conjuncts of a join's own condition that can be applied to one side.
Split split_for_side(Exprs conjuncts, const Node& side) {
  const Split safe = split_within(conjuncts, side);
  if (!is_cross_join(side)) return safe;
  return with_guarded_keys(safe, [&](const Expr& each) { return each.columns.subset_of(output_of(side)); });
}

bool is_outer(const Node& node) {
  return node.kind == Kind::Join && (node.to<Join>().type == JoinType::Left || node.to<Join>().type == JoinType::Full);
}

// The same join, without the padded rows that have NULL in one of `rejected`.
const Node* without_padding(const Node* node, const ColumnSet& rejected) {
  if (!is_outer(*node)) return node;
  const Join& join = node->to<Join>();
  const bool pads_left = join.type == JoinType::Full && !rejected.intersects(output_of(*join.left()));
  const bool pads_right = !rejected.intersects(output_of(*join.right()));
  if (pads_right && (pads_left || join.type == JoinType::Left)) return node;
  if (pads_left) return rejoin(join, JoinType::Left, join.right(), join.left(), join.conjuncts);
  return rejoin(join, pads_right ? JoinType::Left : JoinType::Inner, join.left(), join.right(), join.conjuncts);
}

}  // namespace

// A row that fails the condition above has no effect on the result, except on a side that a join preserves.
Rewrite reduce_outer_join(const Node& node, RuleContext& cx) {
  if (!is_outer(*node.inputs.front()) && !is_outer(*node.inputs.back())) return no_match;
  const JoinType type = node.kind == Kind::Join ? node.to<Join>().type : JoinType::Inner;
  if (type == JoinType::Full) return cx.decline("the join above keeps the rows that fail its condition");
  const ColumnSet rejected = null_rejected_by(conjuncts_in(node));
  const bool keeps_left = keeps_unmatched_left_rows(type);
  const Node* result =
      with_inputs(node, map_list(node.inputs, [&](const Node* input) {
                    return keeps_left && input == node.left() ? input : without_padding(input, rejected);
                  }));
  return result != &node ? result : cx.decline("the condition can hold for a padded row");
}

Rewrite filter_into_join(const Node& node, RuleContext& cx) {
  const auto* join = node.input()->as<Join>();
  if (join == nullptr) return no_match;
  if (join->type == JoinType::Full) return cx.decline("dropping a row of either side would pad its matches");
  const Exprs conjuncts = node.to<Filter>().conjuncts;
  const auto reads_left = [&](const Expr& each) { return each.columns.subset_of(output_of(*join->left())); };
  const auto [moved, kept] = join->type == JoinType::Inner  ? split_for_inner_join(conjuncts, *join, cx.query.options)
                             : join->type == JoinType::Left ? split_for_same_values(conjuncts, reads_left)
                                                            : split_movable(conjuncts, reads_left);
  if (moved.empty()) return cx.decline("no conjunct reads the preserved side alone, or the join may guard it");
  if (join->type == JoinType::Inner)
    return make_filter(rejoin(*join, join->type, join->left(), join->right(), concat(join->conjuncts, moved)), kept);
  return make_filter(rejoin(*join, join->type, make_filter(join->left(), moved), join->right(), join->conjuncts), kept);
}

// A row that fails its own part of the condition matches nothing, so it can go unless its side is preserved.
Rewrite push_join_condition(const Node& node, RuleContext& cx) {
  const Join& join = node.to<Join>();
  if (join.conjuncts.empty()) return no_match;
  if (join.type == JoinType::Full) return cx.decline("both sides are preserved");
  const bool keeps_left = keeps_unmatched_left_rows(join.type);
  const Split left = keeps_left ? Split{{}, join.conjuncts} : split_for_side(join.conjuncts, *join.left());
  const Split right = split_for_side(left.rest, *join.right());
  if (left.chosen.empty() && right.chosen.empty())
    return cx.decline("no conjunct reads only a side that can lose rows");
  return rejoin(join, join.type, make_filter(join.left(), left.chosen), make_filter(join.right(), right.chosen),
                right.rest);
}

}  // namespace tufa::core
