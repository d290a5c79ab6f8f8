#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"
#include "plan/properties.h"

// Rows from an array, and an array from rows: UNNEST in the select list, and ARRAY(subquery).
namespace tufa::core {
namespace {

bool defines_any(const Step& step, const ColumnSet& columns) {
  if (step.value != nullptr || step.type == JoinType::Mark) return columns.contains(step.column);
  return output_of(*step.subquery).intersects(columns);
}

ColumnSet columns_read_by(const Step& step) {
  return step.value != nullptr ? step.value->columns : outer_columns(*step.subquery) | columns_of(step.conjuncts);
}

// Removes from `steps` those that `needed` depends on, and adds to `needed` what they read.
Steps take_needed_steps(Steps& steps, ColumnSet& needed) {
  Steps taken;
  Steps others;
  for (; !steps.empty(); steps.pop_back()) {
    const bool is_needed = defines_any(steps.back(), needed);
    if (is_needed) needed |= columns_read_by(steps.back());
    (is_needed ? taken : others).push_back(steps.back());
  }
  std::ranges::reverse(taken);
  std::ranges::reverse(others);
  steps = std::move(others);
  return taken;
}

}  // namespace

const Expr* bind_unnest_argument(const ast::Expr& syntax, Block& block) {
  check_plain(syntax, "no aggregate");
  if (block.select == nullptr || (block.clause != Clause::Select && block.clause != Clause::OrderBy)) {
    fail(Code::InvalidQuery, syntax.span, format("UNNEST cannot stand in {}", describe(block.clause)),
         "put it in FROM, or in the select list of a subquery");
  }
  if (syntax.args.size() != 1)
    fail(Code::BadCall, syntax.span, "outside FROM, UNNEST takes one argument", "write one UNNEST for each array");
  const Expr* argument = bind_expr(*syntax.args[0], block);
  require_type(*argument, syntax.span);
  return argument;
}

const Expr* add_unnest(const Expr* array, Span span, Block& block) {
  if (array->type.is(TypeId::Null)) array = coerce(array, Type().array(), block.query, span);
  if (!array->type.is_array())
    fail(Code::TypeMismatch, span, format("UNNEST takes an array, not {}", to_string(array->type)));
  array = block.over_groups(block.evaluated_once(array));
  for (const Computed& known : block.unnested) {
    if (same_expr(*known.value, *array, block.query.literals)) return block.query.reference(known.id);
  }
  block.unnested.push_back({block.query.add_column({"unnest", array->type.element()}), array});
  return block.query.reference(block.unnested.back().id);
}

const Expr* bind_select_unnest(const ast::Expr& syntax, Block& block) {
  return add_unnest(bind_unnest_argument(syntax, block), syntax.span, block);
}

// The other steps come last because a volatile item has a value for each row of the result, and one that can fail is
// not evaluated for an empty array.
const Node* build_unnest(const Node* input, Exprs qualify, Span span, Block& block) {
  ColumnSet needed = columns_of(qualify);
  Steps for_qualify = take_needed_steps(block.pending, needed);
  for (const Computed& item : block.unnested) needed |= item.value->columns;
  Steps for_arrays = take_needed_steps(block.pending, needed);
  const auto is_needed = [&](const Computed& item) { return needed.contains(item.id); };
  if (std::ranges::any_of(block.unnested, is_needed))
    refuse(span, "an UNNEST that QUALIFY or another UNNEST reads", "put it in a subquery");
  auto* unnest = make_node<Unnest>(apply_steps(make_filter(apply_steps(input, for_qualify), qualify), for_arrays));
  unnest->items = block.unnested.list();
  return apply_steps(unnest, block.pending);
}

const Expr* bind_array_subquery(const ast::Expr& syntax, Block& block) {
  Query& query = block.query;
  const Bound bound = bind_query(*syntax.query, block.inner_scope());
  if (bound.columns.size() > 1) {
    fail(Code::InvalidQuery, syntax.span,
         format("this subquery has {} columns, where ARRAY takes one", bound.columns.size()));
  }
  const Expr* item = query.reference(bound.columns[0].id);
  const Type type = item->type.array();
  Call collect = query.call("ARRAY_AGG", type, {item});
  collect.order = bound.order;
  if (!query.workers_support(*collect.function)) {
    fail(Code::UnsupportedByWorkers, syntax.span, "the workers do not support ARRAY_AGG, which ARRAY(subquery) needs",
         "the catalog's workerAggregates lists what they do");
  }
  block.add_subquery(JoinType::Inner, make_aggregate(bound.plan, {}, keep({collect})));
  return make_expr(Op::Coalesce, type, {query.reference(collect.output), make_expr(Op::Array, type, Exprs())});
}

}  // namespace tufa::core
