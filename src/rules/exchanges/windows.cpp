#include <algorithm>

#include "plan/build.h"
#include "plan/cost.h"
#include "plan/traverse.h"
#include "rules/exchanges/placement.h"

namespace tufa::core {
namespace {

// A row among the first of its partition is among the first on its own worker. And any other row still has those before
// it afterwards, so it is dropped all the same.
const Node* first_on_each_worker(const Window& window, const Expr& limit, const Node* input, const ColumnSet& needed,
                                 Query& query) {
  const Costs costs(query.options);
  const Volume all = estimate_volume(*window.input(), needed, query);
  const double groups = estimate_groups(window.partition, *window.input(), query);
  const double kept = std::min(all.rows, groups * query.options.parallelism() *
                                             estimate_count(limit.arg(1), "how many rows of a group it keeps", query));
  if (costs.moving({all.rows - kept, all.row_bytes}) + costs.handling(all.rows - kept) <= costs.handling(all.rows))
    return input;
  Window* own = copy_node(window, input);
  Call call = window.calls[0];
  call.output = query.add_column({"rank_on_worker", TypeId::BigInt});
  own->calls = keep({call});
  const Node* first = make_filter(own, keep({make_test(limit.op == Op::Less ? Op::Less : Op::LessOrEqual,
                                                       {query.reference(call.output), limit.args[1]})}));
  assume_rows(*first, kept);
  return first;
}

}  // namespace

Placed place_window(const Window& window, Exprs conjuncts_above, Requirements required, Placer& placer) {
  const ColumnSet& needed = *make<ColumnSet>(required.columns | used_columns(window));
  const ColumnSet partition(window.partition);
  const ColumnSet shared_keys = partition & required.keys;
  Placed input = placer.place(*window.input(), {needed, shared_keys.empty() ? partition : shared_keys});
  if (!input.partitioning.colocates(partition) && (partition.empty() || !placer.trusts_layout(window))) {
    if (const Expr* limit = rank_limit(window, conjuncts_above))
      input.node = first_on_each_worker(window, *limit, input.node, needed, placer.query);
    input = placer.colocate(input, placer.keys_to_hash(window.partition, required.keys, *window.input()), needed);
  }
  return {with_input(window, input.node), input.partitioning.evaluated_once()};
}

}  // namespace tufa::core
