#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/subqueries/decorrelate.h"

namespace tufa::core {
namespace {

using Pulled = std::optional<Decorrelated>;

bool checks_rows(const Node& node) {
  bool checks = false;
  for_each_expr(node, [&](const Expr& expr) { checks |= expr.checks_rows; });
  return checks;
}

// Whether it can be evaluated on rows that the conditions pulled from its inputs would have removed.
bool tolerates_more_rows(const Node& node) {
  return !needs_guard(node) && (node.kind != Kind::Apply || !subtree_needs_guard(*node.right()));
}

// Whether pulling up the correlated conjuncts would expose a conjunct that can fail to rows that they now keep from it.
// That is no risk if it is the only correlated one, or if it is a join key that can fail only on the outer row.
bool loses_guard(Exprs conjuncts, Exprs correlated, const ColumnSet& outer) {
  return std::ranges::any_of(conjuncts, [&](const Expr* each) {
    if (!each->needs_guard || correlated.empty() || (correlated.size() == 1 && correlated[0] == each)) return false;
    const auto is_safe = [&](const Expr* side) { return !side->needs_guard || side->columns.subset_of(outer); };
    return !may_be_join_key(*each) || !std::ranges::all_of(each->args, is_safe);
  });
}

Pulled pull_from_condition(const Node& node, Nodes inputs, Exprs from_inputs, const ColumnSet& outer) {
  const auto reads_outer = [&](const Expr* each) { return each->columns.intersects(outer); };
  const Exprs correlated = filter_list(conjuncts_in(node), reads_outer);
  if (!all_movable(correlated) || loses_guard(conjuncts_in(node), correlated, outer) ||
      (!from_inputs.empty() && !tolerates_more_rows(node)))
    return std::nullopt;
  const Exprs own = filter_list(conjuncts_in(node), [&](const Expr* each) { return !reads_outer(each); });
  return Decorrelated{with_conjuncts(*with_inputs(node, inputs), own), concat(from_inputs, correlated)};
}

// A condition inner = outer picks the rows with one value of `inner`. Grouping by that value as well
// computes the groups for every left row at once.
Pulled pull_through_aggregate(const Aggregate& aggregate, const Decorrelated& input, const ColumnSet& outer,
                              Query& query) {
  Vec<ColumnId> keys(aggregate.keys);
  ColumnSet key_set(aggregate.keys);
  Vec<Computed> computed;
  Vec<const Expr*> conjuncts;
  for (const Expr* conjunct : input.conjuncts) {
    const ColumnSet inner_columns = conjunct->columns - outer;
    if (inner_columns.subset_of(ColumnSet(aggregate.keys)) && respects_equality(*conjunct, inner_columns)) {
      conjuncts.push_back(conjunct);
      continue;
    }
    const std::optional<Equality> equality = as_equality(*conjunct, output_of(*input.plan), outer);
    if (!equality) return std::nullopt;
    const Expr* inner = equality->left;
    const ColumnId key = inner->is_column() ? inner->id : query.add_column({"join_key", inner->type});
    if (!inner->is_column()) computed.push_back({key, inner});
    if (!key_set.contains(key)) keys.push_back(key);
    key_set.add(key);
    conjuncts.push_back(make_test(conjunct->op, {query.reference(key), equality->right}));
  }
  return Decorrelated{make_aggregate(make_project(input.plan, computed.list()), keys.list(), aggregate.calls),
                      conjuncts.list()};
}

// Whether a filter on the first input could instead be applied above the node, perhaps after changing the node.
bool lets_conditions_pass(const Node& node) {
  switch (node.kind) {
    case Kind::Filter:
    case Kind::Project:
    case Kind::Aggregate:
    case Kind::Unnest: return true;
    case Kind::Join: return node.to<Join>().type != JoinType::Full;
    case Kind::Apply: return node.to<Apply>().type != JoinType::Full;
    case Kind::Scan:
    case Kind::Values:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Window:
    case Kind::Sort:
    case Kind::Recursion:
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::WorkingScan:
    case Kind::SetOp: break;
  }
  return false;
}

}  // namespace

Pulled pull_up_conditions(const Node* subquery, const ColumnSet& outer, Query& query) {
  const Node& node = *subquery;
  if (!outer_columns(node).intersects(outer)) return Decorrelated{subquery, {}};
  Workspace::check_stack();
  if (!lets_conditions_pass(node) || checks_rows(node)) return std::nullopt;
  const Pulled first = pull_up_conditions(node.input(), outer, query);
  if (!first) return std::nullopt;
  if (node.kind == Kind::Filter) return pull_from_condition(node, keep({first->plan}), first->conjuncts, outer);
  if (node.kind == Kind::Join && node.to<Join>().type == JoinType::Inner) {
    const Pulled second = pull_up_conditions(node.right(), outer, query);
    if (!second) return std::nullopt;
    return pull_from_condition(node, keep({first->plan, second->plan}), concat(first->conjuncts, second->conjuncts),
                               outer);
  }
  if (used_columns(node).intersects(outer) || !tolerates_more_rows(node)) return std::nullopt;
  if (const auto* aggregate = node.as<Aggregate>()) {
    if (aggregate->has_empty_set() || !aggregate->sets.empty()) return std::nullopt;
    return pull_through_aggregate(*aggregate, *first, outer, query);
  }
  // What is left treats each row of its first input by itself, so a filter on that input can wait.
  if (node.inputs.size() == 1) return Decorrelated{with_input(node, first->plan), first->conjuncts};
  if (outer_columns(*node.right()).intersects(outer)) return std::nullopt;
  return Decorrelated{with_inputs(node, keep({first->plan, node.right()})), first->conjuncts};
}

Pulled pull_up_conditions(const Aggregate& scalar, const ColumnSet& outer, Query& query) {
  if (used_columns(scalar).intersects(outer) || checks_rows(scalar) || !tolerates_more_rows(scalar))
    return std::nullopt;
  const Pulled input = pull_up_conditions(scalar.input(), outer, query);
  return input ? pull_through_aggregate(scalar, *input, outer, query) : std::nullopt;
}

}  // namespace tufa::core
