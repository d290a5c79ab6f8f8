#pragma once

#include "rules/rule.h"

// The built-in rules, by folder. builtin.cpp says what each does, and when.
namespace tufa::core {

// aggregates/
bool approximate_aggregates(RuleContext& cx);
Rewrite remove_needless_distinct(const Node& node, RuleContext& cx);
Rewrite drop_determined_group_keys(const Node& node, RuleContext& cx);
Rewrite case_to_filter(const Node& node, RuleContext& cx);
bool merge_scalar_aggregates(RuleContext& cx);
bool aggregate_early(RuleContext& cx);
bool answer_from_cubes(RuleContext& cx);
bool answer_from_views(RuleContext& cx);

// columns/
bool prune_columns(RuleContext& cx);
Rewrite merge_projects(const Node& node, RuleContext& cx);

// connectors/
bool push_into_connectors(RuleContext& cx);

// exchanges/
bool insert_exchanges(RuleContext& cx);

// filters/
Rewrite merge_filters(const Node& node, RuleContext& cx);
Rewrite filter_below_project(const Node& node, RuleContext& cx);
Rewrite filter_below_aggregate(const Node& node, RuleContext& cx);
Rewrite filter_below_window(const Node& node, RuleContext& cx);
Rewrite filter_below_unnest(const Node& node, RuleContext& cx);
Rewrite filter_below_barrier(const Node& node, RuleContext& cx);
Rewrite filter_below_custom(const Node& node, RuleContext& cx);
Rewrite filter_below_set_op(const Node& node, RuleContext& cx);
Rewrite filter_into_join(const Node& node, RuleContext& cx);
Rewrite push_join_condition(const Node& node, RuleContext& cx);
Rewrite reduce_outer_join(const Node& node, RuleContext& cx);
bool infer_predicates(RuleContext& cx);
bool filter_into_shared(RuleContext& cx);
Rewrite filter_before_row_check(const Node& node, RuleContext& cx);

// joins/
bool reduce_joins_and_distincts(RuleContext& cx);
bool drop_joins_by_foreign_keys(RuleContext& cx);
bool row_lists_to_joins(RuleContext& cx);
bool self_joins_to_windows(RuleContext& cx);
bool send_keys_ahead(RuleContext& cx);
bool order_joins(RuleContext& cx);

// simplify/
Rewrite simplify_expressions(const Node& node, RuleContext& cx);
Rewrite drop_needless_null_tests(const Node& node, RuleContext& cx);
Rewrite propagate_empty(const Node& node, RuleContext& cx);
Rewrite date_functions_to_ranges(const Node& node, RuleContext& cx);
Rewrite merge_ranges(const Node& node, RuleContext& cx);
Rewrite merge_unions(const Node& node, RuleContext& cx);

// sorts/
bool drop_determined_sort_keys(RuleContext& cx);
Rewrite merge_limits(const Node& node, RuleContext& cx);
bool push_limits(RuleContext& cx);

// subqueries/
bool share_common_subplans(RuleContext& cx);
bool inline_shared_plans(RuleContext& cx);
Rewrite repeat_shared_in_step(const Node& node, RuleContext& cx);
Rewrite filter_below_subquery(const Node& node, RuleContext& cx);
Rewrite lower_mark(const Node& node, RuleContext& cx);
Rewrite unnest_subquery(const Node& node, RuleContext& cx);
Rewrite split_null_aware_anti_join(const Node& node, RuleContext& cx);

}  // namespace tufa::core
