#include "rules/builtin.h"

#include <array>

namespace tufa::core {
namespace {

using enum Phase;

constexpr KindMask on_filter = mask_of(Kind::Filter);
constexpr KindMask on_join = mask_of(Kind::Join);
constexpr KindMask on_aggregate = mask_of(Kind::Aggregate);
constexpr KindMask on_anything = all_kinds;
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
    {.name = "AnswerFromCube",
     .summary = "an aggregate over facts merges the components and sketches of a cube, at its grain or a coarser one",
     .phases = during(Basic),
     .kinds = on_aggregate,
     .pass = answer_from_cubes,
     .changes_aggregate_functions = true},
    {"SimplifyExpressions", "folds constants, and simplifies AND, OR, NOT, CASE and COALESCE",
     during(Basic, FilterPushdown, ProjectPushdown), on_operators | mask_of(Kind::Values, Kind::Apply),
     simplify_expressions},
    {"FilterBelowSubquery", "a filter on the outer rows comes before a subquery that can fail", during(Basic),
     on_filter | mask_of(Kind::Apply), filter_below_subquery},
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

    {.name = "RepeatSharedInStep",
     .summary = "in a recursive WITH, a shared plan that reads the last round's rows is copied to each of its readers",
     .phases = during(Basic, FilterPushdown),
     .kinds = mask_of(Kind::SharedScan),
     .rewrite = repeat_shared_in_step,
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
    {.name = "InferPredicates",
     .summary = "a filter on a join key is repeated on the other side, and each table gets its part of a join's OR",
     .phases = in_pushdown,
     .kinds = on_join,
     .pass = infer_predicates,
     .runs_last = true},

    {.name = "PruneColumns",
     .summary = "drops the columns, calls and left joins that nothing reads",
     .phases = during(ProjectPushdown),
     .kinds = on_anything,
     .pass = prune_columns,
     .cleans_up_after = during(ProjectPushdown, Prune)},
    {"MergeProjects", "two projections in a row become one", during(ProjectPushdown), mask_of(Kind::Project),
     merge_projects},

    {.name = "ReduceJoinsAndDistincts",
     .summary = "where only the presence of rows matters, a join becomes a semi-join or an anti-join or is dropped, "
                "and so is a DISTINCT",
     .phases = during(Prune),
     .kinds = on_join | on_aggregate,
     .pass = reduce_joins_and_distincts},
    {"MergeRanges", "a conjunct that another implies is dropped, and two that contradict become FALSE", during(Prune),
     on_filter, merge_ranges},
    {"PropagateEmpty", "an operator that can have no rows is dropped", during(Prune),
     on_operators | mask_of(Kind::SetOp), propagate_empty},
    {"RemoveNeedlessDistinct", "DISTINCT or GROUP BY over rows that already differ is dropped", during(Prune),
     on_aggregate, remove_needless_distinct},
    {"DropDeterminedGroupKeys", "a group key that follows from the others is carried along, and not hashed",
     during(Prune), on_aggregate, drop_determined_group_keys},
    {"CaseToFilter", "agg(CASE WHEN c THEN x END) becomes agg(x) FILTER (WHERE c)", during(Prune), on_aggregate,
     case_to_filter},
    {"MergeUnions", "a UNION ALL of UNION ALLs becomes one", during(Prune), mask_of(Kind::SetOp), merge_unions},
    {"MergeLimits", "two limits in a row become one", during(Prune), mask_of(Kind::Sort), merge_limits},
    {.name = "DropDeterminedSortKeys",
     .summary = "a sort key that follows from those before it is dropped, and a sort left without any",
     .phases = during(Prune),
     .kinds = on_anything,
     .pass = drop_determined_sort_keys,
     .runs_last = true},
    {.name = "PushLimits",
     .summary = "a limit is repeated in each branch of a UNION ALL, and on the left side of a left join",
     .phases = during(Prune),
     .kinds = mask_of(Kind::Sort),
     .pass = push_limits,
     .runs_last = true},

    {.name = "SendKeysAhead",
     .summary = "an aggregate that is joined with a small filtered table makes only the groups that the join keeps",
     .phases = during(JoinOrder),
     .kinds = on_join,
     .pass = send_keys_ahead},
    {.name = "OrderJoins",
     .summary = "orders joins so that they yield the fewest rows, by dynamic programming or else greedily",
     .phases = during(JoinOrder),
     .kinds = on_join,
     .pass = order_joins},
    {.name = "ShareCommonSubplans",
     .summary = "a join or an aggregate that occurs twice, and has few rows, is computed once",
     .phases = during(JoinOrder),
     .kinds = on_join | on_aggregate,
     .pass = share_common_subplans},
    {.name = "AggregateEarly",
     .summary = "a join's side or a union's branch is aggregated first, where statistics say that it shrinks",
     .phases = during(JoinOrder),
     .kinds = on_aggregate,
     .pass = aggregate_early},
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
