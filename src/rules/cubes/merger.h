#pragma once

#include "plan/query.h"

namespace tufa::core {

// Builds an aggregate over one table of a cube, whose calls have the results of calls over the facts.
class Merger {
 public:
  explicit Merger(Query& query) : query_(&query) {}

  void add(const Call& call) { calls_.push_back(call); }
  // `parts` has a value for each of the call's components.
  void add_from_components(const Call& original, Exprs parts);
  bool needs_window() const { return !window_.empty(); }
  const Node* build(const Node* rows, Columns keys, List<ColumnSet> sets) const;

 private:
  const Expr* total(const Expr* value, Vec<Call>& calls);
  const Expr* mean(const Expr* count, const Expr* value, Vec<Call>& calls);

  Query* query_;
  Vec<Call> window_;
  Vec<Call> calls_;
  Vec<Computed> finished_;
};

}  // namespace tufa::core
