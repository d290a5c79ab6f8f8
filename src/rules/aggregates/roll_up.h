#pragma once

#include "plan/query.h"

namespace tufa::core {

// Whether the call can be computed for parts of a group, and those results aggregated, as counts are summed.
bool rolls_up(const Call& call, const Query& query);
// Such a call rolls up only if no two parts have a value in common.
bool is_exact_distinct_count(const Call& call);

// Splits calls between two aggregates: a partial one over parts of each group, and one above it that combines them.
class RollUp {
 public:
  explicit RollUp(Query& query) : query_(query) {}

  void add(const Call& call);
  // Leaves the call as it is, in the upper aggregate.
  void add_whole(const Call& call) { upper_.push_back(call); }

  List<Call> part_calls() const { return lower_.list(); }
  List<Call> whole_calls() const { return upper_.list(); }
  List<Computed> finished() const { return finished_.list(); }
  Aggregate* parts(const Node* input, Columns keys) const;
  // The upper aggregate, which replaces `original`. `input` has the columns of part_calls().
  const Node* whole(const Aggregate& original, const Node* input) const;

 private:
  Query& query_;
  Vec<Call> lower_;
  Vec<Call> upper_;
  Vec<Computed> finished_;
};

}  // namespace tufa::core
