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

void Dependencies::add_keys(const Node& node) {
  for (const ColumnSet& key : keys_of(node)) known_.push_back({key, output_of(node)});
}

// A dependency among an input's rows also holds for any subset of them, even if it goes through dropped columns.
// It does not hold for a side that a join pads with NULLs, or for keys that a grouping set makes NULL.
void Dependencies::collect(const Node& node) {
  if (known_.size() >= most_dependencies) return;
  Workspace::check_stack();
  switch (node.kind) {
    case Kind::Scan: return add_keys(node);
    case Kind::Values:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Apply:
    case Kind::WorkingScan:
    case Kind::SetOp: return;
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::Recursion: return add_keys(node);
    case Kind::Filter: add_equalities(node.to<Filter>().conjuncts); break;
    case Kind::Project:
      for (const Computed& column : node.to<Project>().computed) add_computed(column.id, *column.value);
      break;
    case Kind::Aggregate:
      add_keys(node);
      if (!node.to<Aggregate>().sets.empty()) return;
      for (const Call& call : node.to<Aggregate>().calls) {
        if (!call.stands_for_key) continue;
        known_.push_back({{call.output}, call.args[0]->columns});
        known_.push_back({call.args[0]->columns, {call.output}});
      }
      break;
    case Kind::Window:
    case Kind::Sort:
    case Kind::Unnest: break;
    case Kind::Join:
      if (node.to<Join>().type == JoinType::Full) return;
      if (node.to<Join>().type == JoinType::Inner) {
        add_equalities(node.to<Join>().conjuncts);
        collect(*node.right());
      }
      break;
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
