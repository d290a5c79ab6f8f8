#include "base/callback.h"
#include "extensions/workbench.h"
#include "plan/barriers.h"
#include "plan/properties.h"
#include "plan/traverse.h"

// Running the rules of an engine's own.
namespace tufa::core {
namespace {

// `wrap` makes the handle that the rule is given.
Rewrite call_user_rule(RuleContext& cx, FunctionRef<Operator(const Handles&)> wrap) {
  const auto& rule = *static_cast<const tufa::Rule*>(cx.rule->user);
  const LentHandles handles(cx.query, &cx);
  Rewriter rewriter = handles.rewriter();
  return call_back({Code::BadRule, "rule", rule.name}, [&]() -> Rewrite {
    const std::optional<Operator> result = rule.rewrite(wrap(handles), rewriter);
    return result ? handles.node_of(*result) : no_match;
  });
}

Rewrite run_user_rule(const Node& node, RuleContext& cx) {
  return call_user_rule(cx, [&](const Handles& handles) { return handles.wrap(node); });
}

bool run_user_rule_once(RuleContext& cx) {
  const auto rewrite = [&](const Node* node) {
    const Rewrite result = run_user_rule(*node, cx);
    if (result == no_match) return node;
    check_replacement(*node, output_of(*node), *result, cx);
    return result;
  };
  return rewrite_open_roots(cx.query, [&](const Node* root, const Shared* /*shared*/) {
    return transform_up_to_barriers(root, cx.rule->kinds, rewrite);
  });
}

// The rule is shown only the columns that are read above the root, and must keep only those.
bool run_user_pass(RuleContext& cx) {
  Query& query = cx.query;
  return rewrite_open_roots(query, [&](const Node* root, const Shared* shared) {
    Vec<OutputColumn> columns;
    if (shared != nullptr) {
      for (const ColumnId id : shared->columns) columns.push_back({Name(query.column(id).name), id});
    } else {
      for (const ResultColumn& column : query.result) columns.push_back({Name(column.name), column.id});
    }
    const Bound whole{root, columns.list(), shared != nullptr ? List<SortKey>() : query.order};
    const Rewrite result = call_user_rule(cx, [&](const Handles& handles) { return handles.wrap(whole); });
    if (result == no_match) return root;
    check_replacement(*root, shared != nullptr ? ColumnSet(shared->columns) : result_columns(query), *result, cx);
    return result;
  });
}

std::shared_ptr<const RuleSet> with_user_rule(const RuleSet& rules, const tufa::Rule& rule) {
  using Runs = tufa::Rule::Runs;
  const auto require = [](bool holds, std::string_view message) {
    if (!holds) fail(Code::BadRule, {}, message);
  };
  const auto kept = std::make_shared<const tufa::Rule>(rule);
  Rule added{.name = kept->name,
             .phases = during(phase_named(rule.phase)),
             .rewrite = rule.runs == Runs::UntilSettled ? run_user_rule : nullptr,
             .pass = rule.runs == Runs::Once          ? run_user_rule_once
                     : rule.runs == Runs::OnWholePlan ? run_user_pass
                                                      : nullptr,
             .required = rule.required,
             .changes_aggregate_functions = rule.changes_aggregate_functions,
             .on_by_default = rule.on_by_default,
             .user = kept.get()};
  if (const std::optional<Kind> kind = kind_named(rule.matches)) added.kinds = mask_of(*kind);
  if (rule.runs == Runs::OnWholePlan && rule.matches.empty()) added.kinds = all_kinds;
  require(added.kinds != 0, format("there is no operator {}", excerpt(rule.matches)));
  require(!rule.name.empty() && rule.rewrite, "a rule needs a name and a function");
  require(!rule.required || rule.on_by_default, "a required rule must be on by default");
  auto extended = std::make_shared<RuleSet>(rules);
  extended->add(added, kept);
  return extended;
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Result<void> Planner::add_rule(const Rule& rule) {
  return core::guarded({}, [&] {
    engine_->change([&](core::Snapshot& snapshot) { snapshot.rules = core::with_user_rule(*snapshot.rules, rule); });
  });
}

}  // namespace tufa
