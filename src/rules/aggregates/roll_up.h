#pragma once

#include "plan/query.h"

namespace tufa::core {

// Whether an aggregate of the call's own results for parts of a group gives its result for the group.
bool rolls_up(const Call& call, const Query& query);
// Likewise, where no two parts have a value in common.
bool is_exact_distinct_count(const Call& call);

// Calls made in two steps: for parts of each group, and then over the parts.
class RollUp {
 public:
  explicit RollUp(Query& query) : query_(query) {}

  void add(const Call& call);
  // For a call that the second step can make by itself.
  void add_whole(const Call& call) { upper_.push_back(call); }

  List<Call> part_calls() const { return lower_.list(); }
  Aggregate* parts(const Node* input, Columns keys) const;
  // What takes the place of `original`, over an input that has the parts.
  const Node* whole(const Aggregate& original, const Node* input) const;

 private:
  Query& query_;
  Vec<Call> lower_;
  Vec<Call> upper_;
  Vec<Computed> finished_;
};

}  // namespace tufa::core
