#include "rules/rule.h"

#include <array>

namespace tufa::core {

std::string_view name_of(Phase phase) {
  static constexpr std::array<std::string_view, phase_count> names{"BASIC", "FILTER_PUSHDOWN", "PROJECT_PUSHDOWN",
                                                                   "PRUNE", "JOIN_ORDER",      "POST_LOGICAL"};
  return names[static_cast<size_t>(phase)];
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
    (conjunct->is_movable() && choose(*conjunct) ? chosen : rest).push_back(conjunct);
  return {chosen.list(), rest.list()};
}

}  // namespace tufa::core
