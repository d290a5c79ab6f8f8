#include "binder/block.h"

#include "binder/conversion.h"
#include "plan/build.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

const Expr* replace_keys(const Expr* expr, const ComputedKeys& keys, Query& query) {
  // A constant is the same with or without the key, except in a grouping set, where it must not turn NULL.
  if (expr->columns.empty()) return expr;
  if (const std::optional<ColumnId> key = keys.find(*expr, query.literals)) return query.reference(*key);
  Workspace::check_stack();
  return with_args(*expr, map_list(expr->args, [&](const Expr* arg) { return replace_keys(arg, keys, query); }));
}

}  // namespace

const Node* apply_steps(const Node* plan, Steps& steps) {
  Vec<Computed> batch;
  ColumnSet in_batch;
  const auto flush = [&] {
    plan = make_project(plan, std::exchange(batch, {}).list());
    in_batch = {};
  };
  for (const Step& step : steps) {
    if (step.value == nullptr || step.value->columns.intersects(in_batch)) flush();
    if (step.value == nullptr) {
      plan = make_apply(step.type, plan, step.subquery, step.conjuncts, step.column);
    } else {
      batch.push_back({step.column, step.value});
      in_batch.add(step.column);
    }
  }
  flush();
  steps.truncate(0);
  return plan;
}

Steps& Block::steps() {
  if (clause == Clause::GroupBy || clause == Clause::AggregateArgument) return before_grouping;
  return clause == Clause::WindowArgument ? before_windows : pending;
}

const Expr* Block::over_groups(const Expr* expr) {
  if (!is_above_grouping()) return expr;
  if (!computed_keys.empty()) expr = replace_keys(expr, computed_keys, query);
  // The large operand of a key does not pass the aggregate. Where it is read outside that key, it is computed again.
  for (const auto& [column, where] : large_operands_) {
    if (where != Clause::GroupBy || !expr->columns.contains(column.id)) continue;
    const Expr* again = query.reference(as_column(column.value, "value", {}));
    expr = substitute(expr, {column.id}, [&](ColumnId /*id*/) { return again; });
  }
  read_above_grouping |= expr->columns;
  return expr;
}

bool Block::is_grouped(const Expr* expr) {
  ColumnSet grouped = key_set | outer_references;
  for (const auto& [column, where] : large_operands_) {
    if (where == Clause::GroupBy && replace_keys(column.value, computed_keys, query)->columns.subset_of(grouped))
      grouped.add(column.id);
  }
  return replace_keys(expr, computed_keys, query)->columns.subset_of(grouped);
}

ColumnId Block::as_column(const Expr* expr, std::string_view name, Span span) {
  require_type(*expr, span);
  expr = over_groups(expr);
  if (expr->is_column() && !outer_references.contains(expr->id)) return expr->id;
  const ColumnId id = query.add_column({name, expr->type});
  steps().push_back({.column = id, .value = expr});
  return id;
}

// A step runs on every row, so it must not be one that a condition keeps from failing.
bool Block::can_compute_ahead(const Expr& expr) const {
  const bool has_rows = clause == Clause::Where || clause == Clause::GroupBy || clause == Clause::AggregateArgument ||
                        is_above_grouping();
  return has_rows && select != nullptr && !expr.needs_guard && !expr.checks_rows && !expr.columns.empty() &&
         expr.op != Op::Row && variables.empty();
}

// One that is written twice must get one column, or a select item would not match its group key or its sort key.
const Expr* Block::large_operand(const Expr* expr) {
  for (const auto& [column, earlier] : large_operands_) {
    const bool is_in_reach = earlier == Clause::GroupBy  ? clause == earlier || is_above_grouping()
                             : earlier == Clause::Select ? allows_windows(clause)
                                                         : clause == earlier && (clause == Clause::AggregateArgument ||
                                                                                 clause == Clause::WindowArgument);
    if (is_in_reach && same_expr(*column.value, *expr, query.literals)) return query.reference(column.id);
  }
  const ColumnId id = as_column(expr, "value", {});
  large_operands_.push_back({{id, expr}, clause});
  return query.reference(id);
}

const Expr* Block::evaluated_once(const Expr* expr, size_t uses) {
  constexpr size_t most_repeated_terms = 4000;
  if (!expr->is_volatile) {
    const bool is_large = expr->size > 3 && expr->size * uses > most_repeated_terms;
    return is_large && can_compute_ahead(*expr) ? large_operand(expr) : expr;
  }
  if (expr->op == Op::Row)
    return with_args(*expr, map_list(expr->args, [&](const Expr* arg) { return evaluated_once(arg); }));
  return query.reference(as_column(expr, "value", {}));
}

void Block::add_subquery(JoinType type, const Node* plan, Exprs conjuncts, ColumnId mark) {
  if (is_above_grouping()) read_above_grouping |= outer_columns(*plan);
  conjuncts = map_list(conjuncts, [&](const Expr* conjunct) { return over_groups(conjunct); });
  steps().push_back({.column = mark, .subquery = plan, .type = type, .conjuncts = conjuncts});
}

std::string_view describe(Clause clause) {
  switch (clause) {
    case Clause::From: return "FROM";
    case Clause::On: return "ON";
    case Clause::Where: return "WHERE";
    case Clause::GroupBy: return "GROUP BY";
    case Clause::AggregateArgument: return "the argument of an aggregate";
    case Clause::Values: return "VALUES";
    case Clause::Limit: return "LIMIT or OFFSET";
    case Clause::Scalar: return "a scalar expression";
    case Clause::Having: return "HAVING";
    case Clause::WindowArgument: return "a window function or its OVER clause";
    default: return "this clause";
  }
}

}  // namespace tufa::core
