#include "rules/rule.h"

#include <algorithm>
#include <array>

namespace tufa::core {

std::string_view name_of(Phase phase) {
  static constexpr std::array<std::string_view, phase_count> names{"BASIC", "FILTER_PUSHDOWN", "PROJECT_PUSHDOWN",
                                                                   "PRUNE", "JOIN_ORDER",      "POST_LOGICAL"};
  return names[static_cast<size_t>(phase)];
}

Phase phase_named(std::string_view name) {
  std::vector<std::string_view> known;
  for (size_t i = 0; i < phase_count; ++i) {
    known.push_back(name_of(static_cast<Phase>(i)));
    if (equal_ignoring_case(name, known.back())) return static_cast<Phase>(i);
  }
  fail(Code::BadSetting, {}, format("unknown phase {}", excerpt(name)), format("the phases are {}", join(known, ", ")));
}

bool rewrite_roots(Query& query, FunctionRef<const Node*(const Node*)> change) {
  bool changed = false;
  const auto rewrite = [&](const Node*& root) { changed |= std::exchange(root, change(root)) != root; };
  for (Shared* shared : query.shared_plans()) rewrite(shared->root);
  rewrite(query.root);
  return changed;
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
