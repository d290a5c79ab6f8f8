#include "rules/rule.h"

#include <algorithm>

#include "plan/barriers.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "plan/validator.h"

namespace tufa::core {

std::string_view name_of(Phase phase) {
  switch (phase) {
    case Phase::Basic: return "BASIC";
    case Phase::FilterPushdown: return "FILTER_PUSHDOWN";
    case Phase::ProjectPushdown: return "PROJECT_PUSHDOWN";
    case Phase::Prune: return "PRUNE";
    case Phase::JoinOrder: return "JOIN_ORDER";
    case Phase::PostLogical: break;
  }
  return "POST_LOGICAL";
}

Phase phase_named(std::string_view name) {
  std::vector<std::string_view> known;
  for (const Phase phase : phases_in_order) {
    known.push_back(name_of(phase));
    if (equal_ignoring_case(name, known.back())) return phase;
  }
  fail(Code::BadSetting, {}, format("unknown phase {}", excerpt(name)), format("the phases are {}", join(known, ", ")));
}

bool RuleContext::is_on(std::string_view name) const {
  const List<Rule> all = builtin_rules();
  return skipped == nullptr || skipped->empty() ||
         !skipped->contains(static_cast<uint32_t>(std::ranges::find(all, name, &Rule::name) - all.begin()));
}

bool rewrite_roots(Query& query, FunctionRef<const Node*(const Node*)> change) {
  bool changed = false;
  const auto rewrite = [&](const Node*& root) { changed |= std::exchange(root, change(root)) != root; };
  for (Shared* shared : query.shared_plans()) rewrite(shared->root);
  rewrite(query.root);
  return changed;
}

bool rewrite_open_roots(Query& query, FunctionRef<const Node*(const Node*, const Shared*)> change) {
  mark_shared_behind_barriers(query);
  bool changed = false;
  const auto rewrite = [&](const Node*& root, const Shared* shared) {
    changed |= std::exchange(root, change(root, shared)) != root;
  };
  for (Shared* shared : query.shared_plans()) {
    if (!shared->is_behind_barrier) rewrite(shared->root, shared);
  }
  rewrite(query.root, nullptr);
  return changed;
}

void check_replacement(const Node& before, const ColumnSet& needed, const Node& after, const RuleContext& cx) try {
  const Rule& rule = *cx.rule;
  validate(cx.query, after, outer_columns(before), rule.name);
  if (!needed.subset_of(output_of(after))) fail(Code::Internal, {}, format("{} lost a column", rule.name));
  if (rule.user == nullptr || rule.phases == during(Phase::Basic)) return;
  const auto check_no_subquery = [&](const auto& self, const Node& root) -> void {
    if (root.contains(Kind::Apply))
      fail(Code::Internal, {}, format("{} makes a subquery, which a rule can only in BASIC", rule.name));
    for_each_node(root, mask_of(Kind::SharedScan), [&](const Node& scan) {
      if (scan.to<SharedScan>().shared->readers == 0) self(self, *scan.to<SharedScan>().shared->root);
    });
  };
  check_no_subquery(check_no_subquery, after);
} catch (const Failure& failure) {
  fail(failure.code == Code::Internal && cx.rule->user != nullptr ? Code::BadRule : failure.code, {}, failure.message);
}

bool reads_a_table_twice(const Query& query) {
  Vec<const Table*> tables(query.tables.list());
  std::ranges::sort(tables);
  return std::ranges::adjacent_find(tables) != tables.end();
}

Split split_movable(Exprs conjuncts, FunctionRef<bool(const Expr&)> choose) {
  Vec<const Expr*> chosen;
  Vec<const Expr*> rest;
  for (const Expr* conjunct : conjuncts)
    (conjunct->is_movable() && !conjunct->needs_guard && choose(*conjunct) ? chosen : rest).push_back(conjunct);
  return {chosen.list(), rest.list()};
}

Split split_for_same_values(Exprs conjuncts, FunctionRef<bool(const Expr&)> choose) {
  const Split safe = split_movable(conjuncts, choose);
  const auto follows = [&](const Expr* each) { return each->needs_guard && each->is_movable() && choose(*each); };
  return std::ranges::all_of(safe.rest, follows) ? Split{conjuncts, {}} : safe;
}

}  // namespace tufa::core
