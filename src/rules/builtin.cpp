#include "rules/builtin.h"

#include <array>

namespace tufa::core {
namespace {

using enum Phase;

constexpr KindMask on_filter = mask_of(Kind::Filter);
constexpr KindMask on_join = mask_of(Kind::Join);
constexpr KindMask on_anything = UINT16_MAX;
constexpr KindMask on_operators =
    mask_of(Kind::Filter, Kind::Project, Kind::Aggregate, Kind::Window, Kind::Sort, Kind::Unnest, Kind::Join);
constexpr PhaseMask in_pushdown = during(FilterPushdown);

constexpr auto rule_table = std::to_array<Rule>({
    // First, so that it sees each call as it was written, and none that another rule makes.
    {.name = "ApproximateAggregates",
     .summary = "on request, exact distinct counts and percentiles become their bounded SMART forms",
     .phases = during(Basic),
     .kinds = mask_of(Kind::Aggregate),
     .pass = approximate_aggregates,
     .required = true,
     .changes_aggregate_functions = true},
    {.name = "InlineSharedPlans",
     .summary = "a WITH clause or view that is read once takes its reader's place",
     .phases = during(Basic),
     .kinds = mask_of(Kind::SharedScan),
     .pass = inline_shared_plans},
    {"SimplifyExpressions", "folds constants, and simplifies AND, OR, NOT, CASE and COALESCE",
     during(Basic, FilterPushdown, ProjectPushdown), on_operators | mask_of(Kind::Values, Kind::Apply),
     simplify_expressions},
    {.name = "LowerMark",
     .summary = "IN, ANY and ALL used as values become aggregates of their subquery",
     .phases = during(Basic),
     .kinds = mask_of(Kind::Apply),
     .rewrite = lower_mark,
     .required = true},
    {.name = "UnnestSubquery",
     .summary = "a subquery, correlated or not, becomes a join",
     .phases = during(Basic),
     .kinds = mask_of(Kind::Apply),
     .rewrite = unnest_subquery,
     .required = true},

    {"DropNeedlessNullTests", "decides tests for NULL on values that cannot be NULL", in_pushdown, on_filter | on_join,
     drop_needless_null_tests},
    {"MergeFilters", "two filters in a row become one", in_pushdown, on_filter, merge_filters},
    {"ReduceOuterJoin", "an outer join whose padded rows are all rejected stops making them", in_pushdown,
     on_filter | on_join, reduce_outer_join},
    {"FilterIntoJoin", "a filter becomes part of an inner join's condition, or moves to a join's preserved side",
     in_pushdown, on_filter, filter_into_join},
    {"FilterBelowProject", "a filter moves below the columns that are computed under it", in_pushdown, on_filter,
     filter_below_project},
    {"FilterBelowAggregate", "a filter on group keys moves below the aggregate", in_pushdown, on_filter,
     filter_below_aggregate},
    {"FilterBelowWindow", "a filter on partition keys moves below the window", in_pushdown, on_filter,
     filter_below_window},
    {"FilterBelowUnnest", "a filter that reads no item moves below UNNEST", in_pushdown, on_filter,
     filter_below_unnest},
    {"FilterBelowSetOp", "a filter is copied into each input of a set operation", in_pushdown, on_filter,
     filter_below_set_op},
    {"PushJoinCondition", "a part of a join's condition that reads one side moves to that side", in_pushdown, on_join,
     push_join_condition},
    {"SplitNullAwareAntiJoin", "NOT IN becomes an anti-join on equality and a check for NULLs", in_pushdown, on_join,
     split_null_aware_anti_join},

    {.name = "PruneColumns",
     .summary = "drops the columns, calls and left joins that nothing reads",
     .phases = during(ProjectPushdown),
     .kinds = on_anything,
     .pass = prune_columns,
     .cleans_up_after = during(ProjectPushdown, Prune)},
    {"MergeProjects", "two projections in a row become one", during(ProjectPushdown), mask_of(Kind::Project),
     merge_projects},

    {"PropagateEmpty", "an operator that can have no rows is dropped", during(Prune),
     on_operators | mask_of(Kind::SetOp), propagate_empty},
    {"RemoveNeedlessDistinct", "DISTINCT over rows that already differ is dropped", during(Prune),
     mask_of(Kind::Aggregate), remove_needless_distinct},

    {.name = "OrderJoins",
     .summary = "orders joins so that they yield the fewest rows, by dynamic programming or else greedily",
     .phases = during(JoinOrder),
     .kinds = on_join,
     .pass = order_joins},
    {.name = "InsertExchanges",
     .summary = "splits aggregates and sorts, places exchanges, and cuts the plan into stages",
     .phases = during(PostLogical),
     .kinds = on_anything,
     .pass = insert_exchanges,
     .required = true},
});

}  // namespace

List<Rule> builtin_rules() { return rule_table; }

}  // namespace tufa::core
