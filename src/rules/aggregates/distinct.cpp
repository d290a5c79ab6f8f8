#include "plan/keys.h"
#include "rules/builtin.h"

namespace tufa::core {

// Where the keys are a key of the input, each group is one row.
Rewrite remove_needless_distinct(const Node& node, RuleContext& cx) {
  const auto& aggregate = node.to<Aggregate>();
  if (!aggregate.calls.empty() || !aggregate.sets.empty() || aggregate.keys.empty()) return no_match;
  return is_unique_on(*node.input(), ColumnSet(aggregate.keys)) ? node.input()
                                                                : cx.decline("the input may have equal rows");
}

}  // namespace tufa::core
