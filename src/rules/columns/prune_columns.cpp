#include <algorithm>
#include <ranges>

#include "plan/build.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

// `items` has one entry for each of `columns`. Keeps those of the needed columns.
template <class T>
List<T> those_needed(List<T> items, Columns columns, const ColumnSet& needed) {
  size_t next = 0;
  return filter_list(items, [&](const T& /*item*/) { return needed.contains(columns[next++]); });
}

bool all_needed(Columns columns, const ColumnSet& needed) {
  return std::ranges::all_of(columns, [&](ColumnId id) { return needed.contains(id); });
}

template <class AnyScan>
const Node* prune_scan(const AnyScan& scan, const ColumnSet& needed) {
  if (all_needed(scan.columns, needed)) return &scan;
  AnyScan* narrow = copy_node(scan);
  narrow->columns = those_needed(scan.columns, scan.columns, needed);
  narrow->ordinals = those_needed(scan.ordinals, scan.columns, needed);
  return narrow;
}

const Node* prune_values(const Values& values, const ColumnSet& needed) {
  if (all_needed(values.columns, needed)) return &values;
  Values* narrow = copy_node(values);
  Vec<Exprs> rows;
  for (const Exprs row : values.rows) rows.push_back(those_needed(row, values.columns, needed));
  narrow->columns = those_needed(values.columns, values.columns, needed);
  narrow->rows = rows.list();
  return narrow;
}

const Node* prune_shared_scan(const SharedScan& scan, const ColumnSet& needed) {
  const Columns sources = those_needed(scan.sources, scan.columns, needed);
  scan.shared->needed |= ColumnSet(sources);
  if (sources.size() == scan.sources.size()) return &scan;
  SharedScan* narrow = copy_node(scan);
  narrow->columns = those_needed(scan.columns, scan.columns, needed);
  narrow->sources = sources;
  return narrow;
}

template <class T>
const T* prune_calls(const T& node, const ColumnSet& needed) {
  const List<Call> calls = filter_list(node.calls, [&](const Call& call) { return needed.contains(call.output); });
  if (calls.size() == node.calls.size()) return &node;
  T* narrow = copy_node(node);
  narrow->calls = calls;
  return narrow;
}

const Node* prune(const Node* node, const ColumnSet& needed);

// Only UNION ALL can lose columns: INTERSECT and EXCEPT compare whole rows.
const Node* prune_set_op(const SetOp& set_op, const ColumnSet& needed) {
  const bool narrows = set_op.type == SetOp::Type::Union && !all_needed(set_op.columns, needed);
  Vec<const Node*> inputs;
  Vec<Columns> sources;
  for (const Columns all : set_op.sources) {
    sources.push_back(narrows ? those_needed(all, set_op.columns, needed) : all);
    inputs.push_back(prune(set_op.inputs[inputs.size()], ColumnSet(sources.back())));
  }
  return narrows ? make_union(inputs.list(), those_needed(set_op.columns, set_op.columns, needed), sources.list())
                 : with_inputs(set_op, inputs.list());
}

bool is_bare_row(const Node& node) {
  return node.kind == Kind::Values && node.to<Values>().rows.size() == 1 && node.to<Values>().columns.empty();
}

const Node* prune_inputs(const Node& node, const ColumnSet& needed) {
  ColumnSet below = used_columns(node);
  if (!passed_inputs(node).empty()) below |= needed;
  return with_inputs(node, map_list(node.inputs, [&](const Node* input) { return prune(input, below); }));
}

const Node* prune_project(const Project& project, const ColumnSet& needed) {
  const List<Computed> computed =
      filter_list(project.computed, [&](const Computed& each) { return needed.contains(each.id); });
  if (computed.empty()) return prune(project.input(), needed);
  return prune_inputs(unchanged(project.computed, computed) ? project : *make_project(project.input(), computed),
                      needed);
}

const Node* prune_aggregate(const Aggregate& aggregate, const ColumnSet& needed) {
  const Aggregate& narrow = *prune_calls(aggregate, needed);
  return narrow.keys.empty() && narrow.calls.empty() ? make_one_row() : prune_inputs(narrow, needed);
}

const Node* prune_window(const Window& window, const ColumnSet& needed) {
  const Window& narrow = *prune_calls(window, needed);
  return narrow.calls.empty() ? prune(window.input(), needed) : prune_inputs(narrow, needed);
}

const Node* prune_barrier(const Barrier& barrier, const ColumnSet& needed) {
  if (all_needed(barrier.columns, needed)) return prune_inputs(barrier, needed);
  Barrier* narrow = copy_node(barrier);
  narrow->columns = those_needed(barrier.columns, barrier.columns, needed);
  narrow->unmasked &= needed;
  return prune_inputs(*narrow, needed);
}

// The engine knows its columns by their places, so it keeps them all.
const Node* prune_custom(const Custom& custom, const ColumnSet& needed) {
  if (custom.filterable.subset_of(needed)) return prune_inputs(custom, needed);
  Custom* narrow = copy_node(custom);
  narrow->filterable &= needed;
  return prune_inputs(*narrow, needed);
}

const Node* prune_join(const Join& join, const ColumnSet& needed) {
  // With at most one match, a left join yields each left row exactly once.
  if (join.type == JoinType::Left && !needed.intersects(output_of(*join.right())) &&
      matches_at_most_once(*join.right(), join.conjuncts))
    return prune(join.left(), needed);
  const Node* pruned = prune_inputs(join, needed);
  if (join.type != JoinType::Inner) return pruned;
  if (is_bare_row(*pruned->left())) return make_filter(pruned->right(), join.conjuncts);
  return is_bare_row(*pruned->right()) ? make_filter(pruned->left(), join.conjuncts) : pruned;
}

const Node* prune(const Node* node, const ColumnSet& needed) {
  Workspace::check_stack();
  switch (node->kind) {
    case Kind::Scan: return prune_scan(node->to<Scan>(), needed);
    case Kind::Values: return prune_values(node->to<Values>(), needed);
    case Kind::SharedScan: return prune_shared_scan(node->to<SharedScan>(), needed);
    case Kind::Project: return prune_project(node->to<Project>(), needed);
    case Kind::Aggregate: return prune_aggregate(node->to<Aggregate>(), needed);
    case Kind::Window: return prune_window(node->to<Window>(), needed);
    case Kind::Join: return prune_join(node->to<Join>(), needed);
    case Kind::SetOp: return prune_set_op(node->to<SetOp>(), needed);
    case Kind::WorkingScan: return prune_scan(node->to<WorkingScan>(), needed);
    case Kind::Barrier: return prune_barrier(node->to<Barrier>(), needed);
    case Kind::Custom: return prune_custom(node->to<Custom>(), needed);
    case Kind::ConnectorScan:
    case Kind::Recursion:
    case Kind::Receive:
    case Kind::Filter:
    case Kind::Sort:
    case Kind::Unnest:
    case Kind::Apply: break;
  }
  return prune_inputs(*node, needed);
}

}  // namespace

bool prune_columns(RuleContext& cx) {
  Query& query = cx.query;
  const List<Shared*> shared_plans = query.shared_plans();
  for (Shared* shared : shared_plans) shared->needed = {};
  const Node* before = std::exchange(query.root, prune(query.root, result_columns(query)));
  bool changed = before != query.root;
  // Readers come before the plans they read, so each `needed` is complete when its turn comes.
  for (Shared* shared : std::views::reverse(shared_plans)) {
    shared->columns = shared->needed.list();
    before = std::exchange(shared->root, prune(shared->root, shared->needed));
    changed |= before != shared->root;
  }
  return changed;
}

}  // namespace tufa::core
