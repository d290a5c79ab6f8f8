#include "check/warning_search.h"

#include <algorithm>

#include "check/empty_filters.h"
#include "plan/properties.h"

namespace tufa::core {

void WarningSearch::condition(const ast::Expr& syntax, Exprs conjuncts, List<Step> steps) {
  clauses_.conditions[&syntax] = {conjuncts, keep(steps)};
}

void WarningSearch::search(const ast::Expr& syntax, const Bound& subquery) {
  const ColumnSet& not_null = not_null_columns(*subquery.plan);
  const auto nullable =
      std::ranges::find_if(subquery.columns, [&](const OutputColumn& column) { return !not_null.contains(column.id); });
  if (nullable != subquery.columns.end()) nullable_searches_[&syntax] = nullable->name;
}

void WarningSearch::select(const ast::Select& syntax, const Node& from, const Node& grouped, Exprs qualify,
                           Query& query) {
  for (Warning& warning : cross_products_.in_select(syntax, clauses_, query))
    suspected_products_.push_back(std::move(warning));
  for (const ast::Source* source : syntax.from) check_joins(*source, query);
  if (syntax.where != nullptr)
    check_filter(*syntax.where, clauses_.condition(syntax.where).conjuncts, keep({&from}), query);
  if (syntax.having != nullptr) {
    const Node* groups = &grouped;
    while (groups->kind != Kind::Aggregate && !groups->inputs.empty()) groups = groups->input();
    check_filter(*syntax.having, clauses_.condition(syntax.having).conjuncts, keep({groups}), query);
  }
  if (syntax.qualify != nullptr) check_filter(*syntax.qualify, qualify, keep({&grouped}), query);
  for (const ast::SelectItem& item : syntax.items) check_not_in(*item.value, false);
}

void WarningSearch::passed(std::string_view step) {
  if (!suspected_products_.empty() && step == name_of(Phase::JoinOrder) && cross_products_.remains_in(*query_))
    warnings_.insert(warnings_.end(), suspected_products_.begin(), suspected_products_.end());
}

void WarningSearch::check_joins(const ast::Source& source, Query& query) {
  Workspace::check_stack();
  for (const ast::Source* join = &source; join->kind == ast::Source::Kind::Join; join = join->left) {
    check_joins(*join->right, query);
    if (join->on == nullptr) continue;
    check_filter(*join->on, clauses_.condition(join->on).conjuncts,
                 keep({clauses_.sources.at(join->left), clauses_.sources.at(join->right)}), query);
  }
}

void WarningSearch::check_filter(const ast::Expr& syntax, Exprs conjuncts, Nodes inputs, Query& query) {
  check_not_in(syntax, false);
  // FALSE says that no row is meant. So does 1 = 0 where a table is made, which is how its columns are copied.
  if ((syntax.kind == ast::Expr::Kind::Operator && syntax.op == Op::False) ||
      (kind_ == Outline::Kind::CreateTableAs && columns_of(conjuncts).empty()))
    return;
  const auto warn = [&](std::string_view why) {
    warnings_.push_back({WarningCode::EmptyFilter, syntax.span, format("no row can pass this condition: {}", why)});
  };
  switch (find_contradiction(conjuncts, inputs, query)) {
    case Contradiction::None: break;
    case Contradiction::InItself: return warn("it is never true");
    case Contradiction::WithNotNull: return warn("it tests for NULL what cannot be NULL");
    case Contradiction::WithEarlierFilter: return warn("it contradicts a filter that its rows have passed");
  }
}

void WarningSearch::check_not_in(const ast::Expr& syntax, bool is_negated) {
  Workspace::check_stack();
  const auto nullable = nullable_searches_.find(&syntax);
  // It may also be written as <> ALL.
  if (nullable != nullable_searches_.end() &&
      (syntax.all ? syntax.op == Op::NotEqual && !is_negated : syntax.op == Op::Equal && is_negated)) {
    const std::string_view name = nullable->second.text;
    warnings_.push_back({WarningCode::NullableNotIn, syntax.span,
                         format("NOT IN is true for no row if its subquery yields a NULL, and {} may be NULL",
                                name.starts_with("EXPR$") ? "its column" : excerpt(name)),
                         "write NOT EXISTS, or add IS NOT NULL to the subquery"});
  }
  const auto is_null = [](const ast::Expr* item) {
    return item->kind == ast::Expr::Kind::Operator && item->op == Op::Null;
  };
  const auto is = [&](Op op) { return syntax.kind == ast::Expr::Kind::Operator && syntax.op == op; };
  if (is_negated && is(Op::In) && std::ranges::any_of(syntax.args.subspan(1), is_null)) {
    warnings_.push_back({WarningCode::NullableNotIn, syntax.span,
                         "NOT IN is true for no row, since its list has a NULL", "test with IS NOT NULL"});
  }
  for (const ast::Expr* arg : syntax.args) {
    if (arg != nullptr) check_not_in(*arg, is(Op::Not) ? !is_negated : is_negated && (is(Op::And) || is(Op::Or)));
  }
  if (syntax.call != nullptr && syntax.call->filter != nullptr) check_not_in(*syntax.call->filter, false);
}

void WarningSearch::add_plan_warnings(const CompiledPlan& plan) {
  for (const auto& [call, remedy, operator_name] : plan.lowered->unbounded) {
    if (call == nullptr) {
      warnings_.push_back({WarningCode::UnboundedAggregate,
                           {},
                           format("{} keeps values without bound", operator_name),
                           std::string(remedy)});
      continue;
    }
    // A call in another view has no place here. It is told of where it runs, but not again for each view above it.
    if (!call->span.known() && kind_ == Outline::Kind::CreateView) continue;
    warnings_.push_back({WarningCode::UnboundedAggregate, call->span,
                         format("{}{}{} keeps values without bound", call->function->name,
                                call->distinct ? "(DISTINCT)" : "", call->span.known() ? "" : " in a view or subquery"),
                         std::string(remedy)});
  }
  for (const std::string_view message : plan.lowered->warnings)
    warnings_.push_back({WarningCode::Plan, {}, std::string(message)});
}

std::vector<Warning> unknown_options(List<QueryOption> options, const Options& defaults) {
  std::vector<Warning> warnings;
  for (const QueryOption& option : options) {
    for (const std::string_view message : apply_options({.options = {&option, 1}}, defaults).warnings)
      warnings.push_back({WarningCode::UnknownOption, option.span, std::string(message)});
  }
  return warnings;
}

std::vector<Warning> WarningSearch::finish(const CompiledPlan& plan) {
  add_plan_warnings(plan);
  const auto key = [](const Warning& warning) {
    return std::tuple(warning.span.begin, warning.code, std::string_view(warning.message));
  };
  std::ranges::sort(warnings_, {}, key);
  warnings_.erase(std::ranges::unique(warnings_, {}, key).begin(), warnings_.end());
  return std::move(warnings_);
}

}  // namespace tufa::core
