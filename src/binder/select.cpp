#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/hints.h"
#include "plan/build.h"

namespace tufa::core {
namespace {

void bind_select_list(Block& block) {
  block.clause = Clause::Select;
  block.sees_aliases = false;
  for (SelectItem& item : block.items) {
    // GROUP BY has already bound those that it names.
    const auto first_new = static_cast<ColumnId>(block.query.column_count());
    item.value = item.id ? block.query.reference(*item.id) : bind_expr(*item.syntax, block);
    if (item.id) block.mentions.push_back({*item.id, item.span});
    item.id = block.as_column(item.value, item.name.text, item.span);
    const bool is_own = *item.id >= first_new && block.query.column(*item.id).source == nullptr;
    if (is_own && item.is_aliased) block.query.rename_column(*item.id, item.name.text);
  }
  block.sees_aliases = true;
}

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

// Not inlined, so that its locals take no stack while nested queries are bound.
[[gnu::noinline]] Bound bind_clauses(const ast::Query& syntax, const Source& from, Block& block) {
  const ast::Select& select = *syntax.select;
  const Node* plan = from.plan;
  expand_select_list(block);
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

  const bool is_grouped = !block.sets.empty() || !block.aggregates.empty() || select.having != nullptr;
  if (is_grouped) plan = apply_condition(build_aggregate(plan, block), having);
  plan = make_filter(apply_steps(build_windows(plan, block), block.pending), qualify);
  if (select.distinct) plan = remove_duplicates(plan, order, block);
  // The standard promises no order here, but people expect a sorted subquery to stay sorted.
  if (syntax.order.empty() && !is_grouped && !select.distinct) order = from.order;

  Vec<OutputColumn> columns;
  columns.reserve(block.items.size());
  for (const SelectItem& item : block.items) columns.push_back({item.name, item.id.value_or(0)});
  return {plan, columns.list(), order};
}

}  // namespace

Bound bind_select(const ast::Query& syntax, Scope scope) {
  Block& block = *make<Block>(scope, Clause::From);
  block.select = syntax.select;
  const size_t earlier_queries = scope.binding.query_plans.size();
  const Source from = bind_from(syntax.select->from.list(), block);
  block.visible = from.relations;
  Bound bound = bind_clauses(syntax, from, block);
  if (!syntax.select->hints.empty()) {
    const Nodes nested = scope.binding.query_plans.list().subspan(earlier_queries);
    bound.plan = with_hints(bound.plan, syntax.select->hints, nested, syntax.span, block.query);
  }
  return bound;
}

}  // namespace tufa::core
