#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/hints.h"
#include "plan/build.h"

namespace tufa::core {
namespace {

const Node* remove_duplicates(const Node* plan, List<SortKey> order, const Block& block) {
  ColumnSet seen;
  Vec<ColumnId> keys;
  const auto add = [&](ColumnId id) {
    if (!seen.contains(id)) keys.push_back(id);
    seen.add(id);
  };
  for (const SelectItem& item : block.items) add(item.id.value_or(0));
  // bind_order has checked that these follow from the items, so they split no group.
  for (const SortKey& key : order) add(key.value->id);
  return make_aggregate(plan, keys.list());
}

ColumnSet bind_distinct_on(Block& block) {
  ColumnSet keys;
  for (const ast::Expr* key : block.select->distinct_on) {
    if (const std::optional<ColumnId> column = bind_sort_column(*key, block)) keys.add(*column);
  }
  return keys;
}

// DISTINCT ON keeps the first row for each value of its keys. Aggregates would take each column from a row of its own.
const Node* keep_first_rows(const Node* plan, const ColumnSet& keys, List<SortKey> order, const Block& block) {
  const List<SortKey> within = filter_list(order, [&](const SortKey& key) { return !keys.contains(key.value->id); });
  const auto is_key = [&](const SelectItem& item) { return keys.contains(item.id.value_or(0)); };
  if (within.empty() && std::ranges::all_of(block.items, is_key)) return make_aggregate(plan, keys.list());
  const Expr* number = add_ranking("ROW_NUMBER", plan, keys.list(), within, block.query);
  return make_filter(plan, keep({make_test(Op::Equal, {number, block.query.integer(1)})}));
}

}  // namespace

// Not inlined, so that its locals take no stack while nested queries are bound.
[[gnu::noinline]] Bound bind_clauses(const ast::Query& syntax, const Source& from, Block& block) {
  const ast::Select& select = *syntax.select;
  const Node* plan = from.plan;
  expand_select_list(block);
  block.earlier_items = block.items.size();
  if (select.where != nullptr) {
    block.clause = Clause::Where;
    Condition where = bind_condition(*select.where, block);
    plan = apply_condition(plan, where);
  }
  bind_group_by(block);
  block.clause = Clause::Having;
  Condition having = select.having != nullptr ? bind_condition(*select.having, block) : Condition();
  bind_select_list(block);
  Exprs qualify;
  if (select.qualify != nullptr) {
    block.clause = Clause::Qualify;
    const Expr* condition = coerce_to_boolean(bind_expr(*select.qualify, block), block.query, select.qualify->span);
    qualify = conjuncts_of(block.over_groups(condition));
  }
  block.clause = Clause::OrderBy;
  List<SortKey> order = bind_order(syntax.order, block);
  const ColumnSet distinct_on = bind_distinct_on(block);

  const bool is_grouped = !block.sets.empty() || !block.aggregates.empty() || select.having != nullptr;
  if (is_grouped) plan = apply_condition(build_aggregate(plan, block), having);
  if (ClauseObserver* observer = clause_observer_of(block))
    observer->select(select, *from.plan, *plan, qualify, block.query);
  plan = build_windows(plan, block);
  plan = block.unnested.empty() ? make_filter(apply_steps(plan, block.pending), qualify)
                                : build_unnest(plan, qualify, syntax.span, block);
  if (select.distinct) plan = remove_duplicates(plan, order, block);
  // The standard promises no order here, but people expect a sorted subquery to stay sorted.
  if (syntax.order.empty() && !is_grouped && !select.distinct) order = from.order;
  if (!select.distinct_on.empty()) plan = keep_first_rows(plan, distinct_on, order, block);

  Vec<OutputColumn> columns;
  columns.reserve(block.items.size());
  for (const SelectItem& item : block.items) columns.push_back({item.name, item.id.value_or(0)});
  return {plan, columns.list(), order};
}

Bound bind_select(const ast::Query& syntax, Scope scope) {
  Block& block = *make<Block>(scope, Clause::From);
  block.select = syntax.select;
  const size_t earlier_queries = scope.binding.query_plans.size();
  const Source from = bind_from(syntax.select->from.list(), block);
  block.visible = from.relations;
  Bound bound = bind_clauses(syntax, from, block);
  if (scope.binding.keeps_references()) note_named_windows(block);
  if (!syntax.select->hints.empty()) {
    const Nodes nested = scope.binding.query_plans.list().subspan(earlier_queries);
    bound.plan = with_hints(bound.plan, syntax.select->hints, nested, syntax.span, block.query);
  }
  return bound;
}

}  // namespace tufa::core
