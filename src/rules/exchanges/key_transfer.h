#pragma once

#include "plan/cost.h"
#include "rules/exchanges/placement.h"

// Predicate transfer: before one side of a join is sent, it drops the rows whose key the other side lacks. It does so
// as near to its scan as it can, so each exchange and join on the way gains too.
namespace tufa::core {

class KeyTransfer {
 public:
  // Nothing unless statistics say that most of the target's rows have no match.
  static std::optional<KeyTransfer> between(const Node& source, ColumnId source_key, const Node& target,
                                            ColumnId target_key, Query& query);

  // Of the target's rows.
  double share_kept() const { return share_; }
  // What it costs, less what it spares within the target as that is placed now.
  double net_cost(Volume source, const Node& placed_target) const;
  // The target with its semi-join. `source` is the stage that the keys are read from.
  const Node* filtered_target(Shared* source) const;

 private:
  KeyTransfer(const Node& source, ColumnId source_key, const Node& target, ColumnId target_key, double share,
              Query& query)
      : source_(&source),
        target_(&target),
        query_(&query),
        source_key_(source_key),
        target_key_(target_key),
        share_(share) {}

  double cost_of_sending_keys() const;
  // 0 unless the engine has Bloom filters, and one costs less than the keys.
  int64_t bloom_filter_bytes() const;
  double cost_on_the_way(const Node& placed) const;
  const Node* filter_below(const Node& node, Shared* source) const;
  const Node* semi_join(const Node& input, Shared* source) const;
  // The input from which the key comes, if dropping a row there only drops rows with that key.
  std::optional<size_t> input_with_key(const Node& node) const;
  const Node* scan_of_key() const;

  const Node* source_;
  const Node* target_;
  Query* query_;
  ColumnId source_key_;
  ColumnId target_key_;
  double share_;
};

}  // namespace tufa::core
