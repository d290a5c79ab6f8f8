#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "rules/exchanges/placement.h"

namespace tufa::core {
namespace {

// Whether the column's values are still as common as in its table: nothing on the way has tested or grouped it.
bool keeps_shares(const Node& root, ColumnId column) {
  const Node* node = &root;
  while (node->kind == Kind::Filter || node->kind == Kind::Project || node->kind == Kind::Join) {
    if (columns_of(conjuncts_in(*node)).contains(column) || !output_of(*node->input()).contains(column)) return false;
    node = node->input();
  }
  return node->kind == Kind::Scan && !columns_of(node->to<Scan>().conjuncts).contains(column);
}

}  // namespace

void warn_of_skew(const Node& sent, Columns keys, Query& query) {
  constexpr double fewest_rows = 100'000;
  const Column& column = query.column(keys[0]);
  if (keys.size() > 1 || column.source == nullptr || !column.table->rows) return;
  double share = 1 - stored_share_not_null(*column.table, *column.source);
  const double of_nulls = share;
  const ValueDistribution* distribution = column.source->statistics.distribution;
  for (const CommonValue& common : distribution != nullptr ? distribution->common : List<CommonValue>())
    share = std::max(share, common.share);
  // That worker has the one value besides its part of the others.
  const double workers = query.options.parallelism();
  const double load = share * workers + (1 - share);
  if (load < 2 || !keeps_shares(sent, keys[0]) || estimate_rows(sent, query) < fewest_rows) return;
  // The value is data, which not everyone who reads a plan may see.
  query.warn(format(
      "skew: {} of {}.{} has {:.0f}% of the rows, so hashing by it gives one worker {:.1f} times its share",
      share == of_nulls ? "NULL" : "one value", column.table->name(), column.source->name.text, share * 100, load));
}

}  // namespace tufa::core
