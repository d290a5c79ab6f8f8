#pragma once

#include "binder/block.h"

namespace tufa::core {

// Sees what each clause of the statement's own text is bound to, which a plan does not record.
// A scan gains columns until its SELECT is bound, so only `select` and `search` may ask for a node's properties.
class ClauseObserver {
 public:
  // An item of FROM, or a side of a join.
  virtual void source(const ast::Source& syntax, const Node& plan) = 0;
  // WHERE, ON or HAVING.
  virtual void condition(const ast::Expr& syntax, Exprs conjuncts, List<Step> steps) = 0;
  // IN, ANY or ALL over a subquery.
  virtual void search(const ast::Expr& syntax, const Bound& subquery) = 0;
  // After all its parts. `grouped` is its plan through HAVING.
  virtual void select(const ast::Select& syntax, const Node& from, const Node& grouped, Exprs qualify,
                      Query& query) = 0;

 protected:
  ~ClauseObserver() = default;
};

inline ClauseObserver* clause_observer_of(const Block& block) {
  return block.scope.binding.view_depth == 0 ? block.query.clause_observer : nullptr;
}

}  // namespace tufa::core
