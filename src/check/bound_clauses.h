#pragma once

#include <unordered_map>

#include "binder/block.h"

namespace tufa::core {

struct BoundCondition {
  Exprs conjuncts;
  List<Step> steps;
};

// What the binder last made of each piece of syntax. It binds some more than once.
struct BoundClauses {
  std::unordered_map<const ast::Source*, const Node*> sources;
  std::unordered_map<const ast::Expr*, BoundCondition> conditions;

  // Empty for a clause that is absent.
  BoundCondition condition(const ast::Expr* syntax) const {
    const auto found = conditions.find(syntax);
    return found == conditions.end() ? BoundCondition() : found->second;
  }
};

}  // namespace tufa::core
