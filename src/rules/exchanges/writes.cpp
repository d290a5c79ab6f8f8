#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/traverse.h"
#include "rules/exchanges/placement.h"

// Brings the rows of INSERT and CREATE TABLE AS to the workers that are to hold them, and adds up what those wrote.
namespace tufa::core {
namespace {

// The binder has seen to it that each is written.
Columns partition_keys(const WriteTarget& target, const Query& query) {
  Vec<ColumnId> keys;
  for (const uint32_t ordinal : target.table->partitioned_by)
    keys.push_back(query.result[std::ranges::find(target.ordinals, ordinal) - target.ordinals.begin()].id);
  return keys.list();
}

// That equal keys are together is not enough: they must be on the very worker that these keys, in this order, hash to.
bool is_hashed_by(const Partitioning& partitioning, Columns keys) {
  return partitioning.type == Partitioning::Type::Hashed &&
         std::ranges::equal(partitioning.keys, keys,
                            [](const ColumnSet& equal, ColumnId key) { return equal.contains(key); });
}

// Each copy of a replicated table counts all the rows.
const Node* total_count(const Stage& writing, const WriteTarget& target, Query& query) {
  auto* counts = make_node<Receive>();
  counts->from = &writing;
  counts->columns = writing.columns;
  assume_rows(*counts, writing.estimated_rows);
  auto* total = make_node<Aggregate>(counts);
  total->calls =
      keep({query.call(target.table->replicated ? "MAX" : "SUM", TypeId::BigInt, {query.reference(target.count)})});
  total->bounds.groups = 1;
  // A worker that finds its table there, under IF NOT EXISTS, need not send a count.
  const Expr* value =
      make_expr(Op::Coalesce, TypeId::BigInt, {query.reference(total->calls[0].output), query.integer(0)});
  auto* result = make_node<Project>(total);
  result->computed = keep({Computed{query.copy_column_with_label(target.count), value}});
  result->selected = keep({result->computed[0].id});
  return result;
}

}  // namespace

// A stage that runs once has no share of a table, so its rows must be sent to the workers even if any will do.
Placed Placer::place_written_rows(const WriteTarget& target) {
  const ColumnSet needed = result_columns(query);
  if (query.options.single_node) return place(*sort_result(query), needed);
  const Columns keys = target.table->replicated ? Columns() : partition_keys(target, query);
  Placed rows = place(*query.root, {needed, ColumnSet(keys)});
  if (target.table->replicated) {
    rows = exchange(rows, Distribution::Broadcast, needed);
  } else if (!keys.empty()) {
    if (!is_hashed_by(rows.partitioning, keys)) rows = exchange(rows, Distribution::Hash, needed, keys);
  } else if (!rows.partitioning.is_parallel()) {
    rows = exchange(rows, Distribution::Random, needed);
  }
  if (query.order.empty()) return rows;
  auto* sort = make_node<Sort>(rows.node);
  sort->keys = query.order;
  return {sort, rows.partitioning};
}

void Placer::place_write(const WriteTarget& target) {
  const Placed rows = place_written_rows(target);
  auto* writing = make<Stage>(Stage{.root = select_result(query, rows.node),
                                    .columns = keep({target.count}),
                                    .not_null = {target.count},
                                    .parallel = rows.partitioning.is_parallel(),
                                    .estimated_rows = query.options.parallelism(),
                                    .writes = true});
  stages_.push_back(writing);
  if (!writing->parallel) return;
  const Node* total = total_count(*writing, target, query);
  stages_.push_back(make<Stage>(Stage{.root = total, .columns = ordered_output(*total), .parallel = false}));
}

}  // namespace tufa::core
