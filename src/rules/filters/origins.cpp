#include "rules/filters/origins.h"

#include <algorithm>

#include "plan/properties.h"

namespace tufa::core {

bool passes_column(const Node& node, ColumnId column) {
  if (const auto* aggregate = node.as<Aggregate>())
    return aggregate->sets.empty() && std::ranges::find(aggregate->keys, column) != aggregate->keys.end();
  return (node.kind == Kind::Filter || node.kind == Kind::Project) && output_of(*node.input()).contains(column);
}

void for_each_equated(const Join& join, FunctionRef<void(ColumnId left, ColumnId right)> visit) {
  for (const Expr* conjunct : join.conjuncts) {
    if (conjunct->op != Op::Equal || !conjunct->arg(0).is_column() || !conjunct->arg(1).is_column()) continue;
    const ColumnSet& left = output_of(*join.left());
    const size_t first = left.contains(conjunct->arg(0).id) ? 0 : 1;
    if (left.contains(conjunct->arg(first).id) && !left.contains(conjunct->arg(1 - first).id))
      visit(conjunct->arg(first).id, conjunct->arg(1 - first).id);
  }
}

void OriginSearch::for_each(ColumnId column, const Node& node, Visit visit) {
  if (!node.contains(Kind::Filter) || steps_left_ == 0) return;
  --steps_left_;
  Workspace::check_stack();
  if (const auto* filter = node.as<Filter>()) visit(*filter, column);
  if (passes_column(node, column)) return for_each(column, *node.input(), visit);
  const auto* join = node.as<Join>();
  if (join == nullptr) return;
  for_each(column, *join->inputs[output_of(*join->left()).contains(column) ? 0 : 1], visit);
  if (keeps_unmatched_left_rows(join->type)) return;
  for_each_equated(*join, [&](ColumnId left, ColumnId right) {
    if (left == column) for_each(right, *join->right(), visit);
    if (right == column) for_each(left, *join->left(), visit);
  });
}

}  // namespace tufa::core
