#include <algorithm>

#include "plan/build.h"
#include "rules/builtin.h"

namespace tufa::core {

// Only columns and constants are copied up, so nothing is computed more often than before.
Rewrite merge_projects(const Node& node, RuleContext& cx) {
  const auto* lower = node.input()->as<Project>();
  if (lower == nullptr) return no_match;
  const ComputedIndex below(lower->computed);
  bool repeats_work = false;
  const List<Computed> upper = map_list(node.to<Project>().computed, [&](const Computed& column) {
    (column.value->columns & below.columns()).for_each([&](ColumnId id) {
      repeats_work |= !is_leaf(below.value_of(id)->op);
    });
    return Computed{column.id, repeats_work ? column.value : below.inline_into(column.value)};
  });
  if (repeats_work) return cx.decline("the upper reads a column that the lower computes");
  return make_project(lower->input(), concat(lower->computed, upper));
}

}  // namespace tufa::core
