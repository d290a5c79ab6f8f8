#include "plan/dependencies.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/keys.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

constexpr size_t most_dependencies = 128;

}  // namespace

void Dependencies::add_computed(ColumnId column, const Expr& value) {
  if (known_.size() < most_dependencies && !value.is_volatile && respects_equality(value, value.columns))
    known_.push_back({value.columns, {column}});
}

void Dependencies::add_equalities(Exprs conjuncts) {
  for (const Expr* conjunct : conjuncts) {
    if (conjunct->op != Op::Equal && conjunct->op != Op::Same) continue;
    for (const size_t side : {0, 1}) {
      if (conjunct->arg(side).is_column()) add_computed(conjunct->arg(side).id, conjunct->arg(1 - side));
    }
  }
}

// What holds among an input's rows holds among any selection of them, also by way of columns that are dropped.
// It does not hold for a side that a join pads, or for keys that a grouping set blanks.
void Dependencies::collect(const Node& node) {
  if (known_.size() >= most_dependencies) return;
  Workspace::check_stack();
  if (node.kind == Kind::Scan || node.kind == Kind::Aggregate) {
    for (const ColumnSet& key : keys_of(node)) known_.push_back({key, output_of(node)});
  }
  if (const auto* join = node.as<Join>()) {
    if (join->type == JoinType::Full) return;
    if (join->type == JoinType::Inner) {
      add_equalities(join->conjuncts);
      collect(*join->right());
    }
  } else if (const auto* project = node.as<Project>()) {
    for (const Computed& column : project->computed) add_computed(column.id, *column.value);
  } else if (const auto* filter = node.as<Filter>()) {
    add_equalities(filter->conjuncts);
  } else if (node.inputs.size() != 1 || node.kind == Kind::SetOp ||
             (node.kind == Kind::Aggregate && !node.to<Aggregate>().sets.empty())) {
    return;
  }
  collect(*node.input());
}

bool Dependencies::determine(ColumnSet given, ColumnId column) const {
  for (bool grew = true; grew && !given.contains(column);) {
    grew = false;
    for (const Dependency& dependency : known_) {
      if (!dependency.from.subset_of(given) || dependency.to.subset_of(given)) continue;
      given |= dependency.to;
      grew = true;
    }
  }
  return given.contains(column);
}

}  // namespace tufa::core
