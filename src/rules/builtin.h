#pragma once

#include "rules/rule.h"

// The built-in rules, by folder. builtin.cpp says what each does, and when.
namespace tufa::core {

// aggregates/
bool approximate_aggregates(RuleContext& cx);
Rewrite remove_needless_distinct(const Node& node, RuleContext& cx);

// columns/
bool prune_columns(RuleContext& cx);
Rewrite merge_projects(const Node& node, RuleContext& cx);

// exchanges/
bool insert_exchanges(RuleContext& cx);

// filters/
Rewrite merge_filters(const Node& node, RuleContext& cx);
Rewrite filter_below_project(const Node& node, RuleContext& cx);
Rewrite filter_below_aggregate(const Node& node, RuleContext& cx);
Rewrite filter_below_window(const Node& node, RuleContext& cx);
Rewrite filter_below_unnest(const Node& node, RuleContext& cx);
Rewrite filter_below_set_op(const Node& node, RuleContext& cx);
Rewrite filter_into_join(const Node& node, RuleContext& cx);
Rewrite push_join_condition(const Node& node, RuleContext& cx);
Rewrite reduce_outer_join(const Node& node, RuleContext& cx);

// joins/
bool order_joins(RuleContext& cx);

// simplify/
Rewrite simplify_expressions(const Node& node, RuleContext& cx);
Rewrite drop_needless_null_tests(const Node& node, RuleContext& cx);
Rewrite propagate_empty(const Node& node, RuleContext& cx);

// subqueries/
bool inline_shared_plans(RuleContext& cx);
Rewrite lower_mark(const Node& node, RuleContext& cx);
Rewrite unnest_subquery(const Node& node, RuleContext& cx);
Rewrite split_null_aware_anti_join(const Node& node, RuleContext& cx);

}  // namespace tufa::core
