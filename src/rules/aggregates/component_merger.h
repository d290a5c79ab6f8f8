#pragma once

#include "plan/query.h"

namespace tufa::core {

// Builds an aggregate over rows that each stand for a part of a group, as those of a cube do. Its calls have the
// results of calls over the whole group.
class ComponentMerger {
 public:
  explicit ComponentMerger(Query& query) : query_(&query) {}

  void add(const Call& call) { calls_.push_back(call); }
  // `parts` has a value for each of the call's components.
  void add_from_components(const Call& original, Exprs parts);
  bool needs_window() const { return !window_.empty(); }
  const Node* build(const Node* rows, Columns keys, List<ColumnSet> sets) const;

 private:
  using PartNamed = FunctionRef<const Expr*(std::string_view)>;

  const Expr* number(double value);
  const Expr* is_constant(const Expr* count, const Expr* part_mean, const Expr* squares);
  const Expr* products(std::string_view name, PartNamed part);
  const Expr* total(const Expr* value, Vec<Call>& calls);
  const Expr* mean(const Expr* count, const Expr* value, Vec<Call>& calls);

  Query* query_;
  Vec<Call> window_;
  Vec<Call> calls_;
  Vec<Computed> finished_;
};

}  // namespace tufa::core
