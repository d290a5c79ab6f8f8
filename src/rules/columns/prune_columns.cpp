#include <algorithm>
#include <ranges>

#include "plan/build.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

// The items that stand where a needed column does.
template <class T>
List<T> those_needed(List<T> items, Columns columns, const ColumnSet& needed) {
  size_t next = 0;
  return filter_list(items, [&](const T& /*item*/) { return needed.contains(columns[next++]); });
}

bool all_needed(Columns columns, const ColumnSet& needed) {
  return std::ranges::all_of(columns, [&](ColumnId id) { return needed.contains(id); });
}

const Node* prune_scan(const Scan& scan, const ColumnSet& needed) {
  if (all_needed(scan.columns, needed)) return &scan;
  Scan* narrow = copy_node(scan);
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
const Node* prune_calls(const T& node, const ColumnSet& needed) {
  const List<Call> calls = filter_list(node.calls, [&](const Call& call) { return needed.contains(call.output); });
  if (calls.size() == node.calls.size()) return &node;
  T* narrow = copy_node(node);
  narrow->calls = calls;
  return narrow;
}

const Node* prune(const Node* node, const ColumnSet& needed);

// The other set operations compare whole rows.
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

// Leaves out what the node itself computes in vain. Null where that is all that it does.
const Node* drop_unread(const Node& node, const ColumnSet& needed) {
  if (const auto* project = node.as<Project>()) {
    const List<Computed> computed =
        filter_list(project->computed, [&](const Computed& each) { return needed.contains(each.id); });
    return computed.empty()                              ? nullptr
           : computed.size() == project->computed.size() ? &node
                                                         : make_project(node.input(), computed);
  }
  if (const auto* window = node.as<Window>()) {
    const Node* narrow = prune_calls(*window, needed);
    return calls_of(*narrow).empty() ? nullptr : narrow;
  }
  // With at most one match, a left join yields each left row exactly once.
  const auto* join = node.as<Join>();
  const bool is_idle = join != nullptr && join->type == JoinType::Left &&
                       !needed.intersects(output_of(*join->right())) &&
                       matches_at_most_once(*join->right(), join->conjuncts);
  return is_idle ? nullptr : node.kind == Kind::Aggregate ? prune_calls(node.to<Aggregate>(), needed) : &node;
}

const Node* prune(const Node* node, const ColumnSet& needed) {
  Workspace::check_stack();
  switch (node->kind) {
    case Kind::Scan: return prune_scan(node->to<Scan>(), needed);
    case Kind::Values: return prune_values(node->to<Values>(), needed);
    case Kind::SharedScan: return prune_shared_scan(node->to<SharedScan>(), needed);
    case Kind::SetOp: return prune_set_op(node->to<SetOp>(), needed);
    default: break;
  }
  const Node* narrow = drop_unread(*node, needed);
  if (narrow == nullptr) return prune(node->input(), needed);
  const auto* aggregate = narrow->as<Aggregate>();
  if (aggregate != nullptr && aggregate->keys.empty() && aggregate->calls.empty()) return make_one_row();
  ColumnSet below = used_columns(*narrow);
  if (aggregate == nullptr) below |= needed;
  const Nodes inputs = map_list(narrow->inputs, [&](const Node* input) { return prune(input, below); });
  if (const auto* join = narrow->as<Join>(); join != nullptr && join->type == JoinType::Inner) {
    if (is_bare_row(*inputs[0]) || is_bare_row(*inputs[1]))
      return make_filter(inputs[is_bare_row(*inputs[0]) ? 1 : 0], join->conjuncts);
  }
  return with_inputs(*narrow, inputs);
}

}  // namespace

bool prune_columns(RuleContext& cx) {
  Query& query = cx.query;
  const List<Shared*> shared_plans = query.shared_plans();
  for (Shared* shared : shared_plans) shared->needed = {};
  const Node* before = std::exchange(query.root, prune(query.root, result_columns(query)));
  bool changed = before != query.root;
  // Readers first, so that each knows all that is asked of it.
  for (Shared* shared : std::views::reverse(shared_plans)) {
    shared->columns = shared->needed.list();
    before = std::exchange(shared->root, prune(shared->root, shared->needed));
    changed |= before != shared->root;
  }
  return changed;
}

}  // namespace tufa::core
