#include <algorithm>

#include "plan/cost.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/subqueries/subplan_matcher.h"

// Rows that are joined with an aggregate of those very rows, on its keys, each meet their own group. A window gives
// them that group's values without reading them twice (Zuzarte and others, WinMagic, 2003).
namespace tufa::core {
namespace {

// For want of a better figure before the joins are ordered: what it takes to read its tables and to handle its rows.
double rough_cost(const Node& plan, Query& query) {
  const Costs costs(query.options);
  double cost = 0;
  for_each_node(plan, mask_of(Kind::Scan, Kind::SharedScan, Kind::Join, Kind::Aggregate), [&](const Node& node) {
    const auto* scan = node.as<Scan>();
    cost += scan != nullptr ? costs.reading(stored_rows(*scan->table)) : costs.handling(estimate_rows(node, query));
  });
  return cost;
}

class WindowFinder {
 public:
  WindowFinder(const Join& join, size_t side, Query& query)
      : join_(join), aggregate_(join.inputs[side]->to<Aggregate>()), other_(*join.inputs[1 - side]), query_(query) {}

  const Node* rewrite() {
    Vec<const Expr*> rest;
    for (const Expr* conjunct : join_.conjuncts) {
      const auto equality = as_equality(*conjunct, ColumnSet(aggregate_.keys), output_of(other_));
      const bool is_key = conjunct->op == Op::Equal && equality && equality->left->is_column() &&
                          equality->right->is_column() && equal_means_identical(equality->left->type) &&
                          std::ranges::find(keys_, equality->left->id, &Computed::id) == keys_.end();
      is_key ? keys_.push_back({equality->left->id, equality->right}) : rest.push_back(conjunct);
      // No group is met by a NULL.
      if (is_key) rest.push_back(make_test(Op::IsNotNull, {equality->right}));
    }
    const Node* rows = keys_.size() == aggregate_.keys.size() ? with_window(other_) : nullptr;
    return rows != nullptr ? make_guarded_filter(make_project(rows, keys_.list()), rest.list()) : nullptr;
  }

 private:
  // Filters and inner joins above the rows only drop or repeat them, with the values that they have got.
  const Node* with_window(const Node& node) {
    Workspace::check_stack();
    if (!std::ranges::all_of(keys_, [&](const Computed& key) { return output_of(node).contains(key.value->id); }))
      return nullptr;
    if (const Node* window = window_over(node)) return window;
    const bool is_inner_join = node.kind == Kind::Join && node.to<Join>().type == JoinType::Inner;
    for (size_t i = 0; i < node.inputs.size() && (is_inner_join || node.kind == Kind::Filter); ++i) {
      Vec<const Node*> inputs(node.inputs);
      inputs[i] = with_window(*node.inputs[i]);
      if (inputs[i] != nullptr) return with_inputs(node, inputs.list());
    }
    return nullptr;
  }

  const Node* window_over(const Node& rows) {
    SubplanMatcher matcher(query_);
    if (!matcher.subsumes(rows, *aggregate_.input()) || may_differ_between_runs(rows) || !pays(rows) ||
        !std::ranges::all_of(keys_, [&](const Computed& key) { return matcher.counterpart(key.id) == key.value->id; }))
      return nullptr;
    auto* window = make_node<Window>(&rows);
    window->partition =
        ColumnSet(map_list(aggregate_.keys, [&](ColumnId key) { return matcher.counterpart(key); })).list();
    window->calls = map_list(aggregate_.calls, [&](const Call& call) {
      return map_exprs(call, [&](const Expr* expr) {
        return substitute(expr, expr->columns, [&](ColumnId id) { return query_.reference(matcher.counterpart(id)); });
      });
    });
    return window;
  }

  // The window moves and holds every row, where the aggregate does so only with groups. But the rows are made once, and
  // no join is needed. Other joins that would have dropped most of the rows first now come too late for that.
  bool pays(const Node& rows) const {
    if (!groups_are_measured(aggregate_.keys, *aggregate_.input(), query_)) return false;
    const Costs costs(query_.options);
    const Volume all = estimate_volume(rows, output_of(rows), query_);
    const Volume groups = estimate_volume(aggregate_, output_of(aggregate_), query_);
    const double joined = std::min(estimate_rows(other_, query_), all.rows);
    const double apart = rough_cost(*aggregate_.input(), query_) + costs.handling(joined + groups.rows) +
                         2 * costs.moving(groups) + costs.holding(groups);
    return costs.moving(all) + costs.holding(all) + costs.handling(all.rows) < apart;
  }

  const Join& join_;
  const Aggregate& aggregate_;
  const Node& other_;
  Query& query_;
  Vec<Computed> keys_;  // Each of the aggregate's, and the column that the join equates it with.
};

bool can_be_window(const Node& node) {
  const auto* aggregate = node.as<Aggregate>();
  const auto is_plain = [](const Call& call) {
    return call.function->intermediate.decomposition != nullptr && !call.distinct && call.order.empty() &&
           call.filter == nullptr;
  };
  return aggregate != nullptr && !aggregate->keys.empty() && aggregate->sets.empty() && !aggregate->calls.empty() &&
         aggregate->hints == nullptr && !is_volatile(node) && std::ranges::all_of(aggregate->calls, is_plain);
}

}  // namespace

bool self_joins_to_windows(RuleContext& cx) {
  Query& query = cx.query;
  cx.decline("no rows are joined with their own aggregate, where statistics say that a window costs less");
  if (!query.has_shared && !reads_a_table_twice(query)) return false;
  const auto rewrite = [&](const Node* node) {
    const auto& join = node->to<Join>();
    if (join.type != JoinType::Inner || join.hints != nullptr || !all_movable(join.conjuncts)) return node;
    for (const size_t side : {1, 0}) {
      if (const Node* window = can_be_window(*join.inputs[side]) ? WindowFinder(join, side, query).rewrite() : nullptr)
        return window;
    }
    return node;
  };
  return rewrite_roots(query, [&](const Node* root) {
    return root->contains(Kind::Aggregate) ? transform_up(root, mask_of(Kind::Join), rewrite) : root;
  });
}

}  // namespace tufa::core
