#include "plan/build.h"

#include <algorithm>

#include "plan/traits.h"

namespace tufa::core {

bool Call::operator==(const Call& other) const {
  return function == other.function && output == other.output && unchanged(args, other.args) &&
         filter == other.filter && unchanged(order, other.order) && unchanged(window_order, other.window_order) &&
         frame_start == other.frame_start && frame_end == other.frame_end;
}

size_t position_in(Columns columns, ColumnId column) { return std::ranges::find(columns, column) - columns.begin(); }

ColumnSet Aggregate::common_keys() const {
  ColumnSet common(keys);
  for (const ColumnSet& set : sets) common &= set;
  return common;
}

bool Aggregate::has_empty_set() const { return keys.empty() || std::ranges::any_of(sets, &ColumnSet::empty); }

void link(Node& node, Kind kind, Nodes inputs) {
  node = Node{.kind = kind,
              .has_sorted_input = node.has_sorted_input,
              .kinds = mask_of(kind),
              .inputs = inputs,
              .hints = node.hints};
  for (const Node* input : inputs) {
    node.kinds |= input->kinds;
    node.depth = std::max(node.depth, input->depth + 1);
  }
}

const Node* with_inputs(const Node& node, Nodes inputs) {
  if (std::ranges::equal(node.inputs, inputs)) return &node;
  return visit(node, [&](const auto& original) -> const Node* { return copy_node(original, inputs); });
}

const Node* with_input(const Node& node, const Node* input) {
  return node.input() == input ? &node : with_inputs(node, keep({input}));
}

Exprs conjuncts_in(const Node& node) {
  switch (node.kind) {
    case Kind::Filter: return node.to<Filter>().conjuncts;
    case Kind::Join: return node.to<Join>().conjuncts;
    case Kind::Apply: return node.to<Apply>().conjuncts;
    case Kind::Scan:
    case Kind::Values:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Project:
    case Kind::Aggregate:
    case Kind::Window:
    case Kind::Sort:
    case Kind::Unnest:
    case Kind::Recursion:
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::WorkingScan:
    case Kind::SetOp: break;
  }
  return {};
}

const Node* with_conjuncts(const Node& node, Exprs conjuncts) {
  if (unchanged(conjuncts_in(node), conjuncts)) return &node;
  if (node.kind == Kind::Filter) return make_filter(node.input(), conjuncts);
  return visit(node, [&](const auto& original) -> const Node* {
    auto* copy = copy_node(original);
    if constexpr (requires { copy->conjuncts; }) copy->conjuncts = conjuncts;
    if constexpr (requires { copy->selectivity; }) copy->selectivity = 0;
    return copy;
  });
}

const Node* make_one_row() {
  auto* values = make_node<Values>();
  values->rows = keep({Exprs()});
  return values;
}

const Node* make_empty(Columns columns) {
  auto* values = make_node<Values>();
  values->columns = columns;
  return values;
}

const Node* make_filter(const Node* input, Exprs conjuncts) {
  if (conjuncts.empty()) return input;
  auto* filter = make_node<Filter>(input);
  filter->conjuncts = conjuncts;
  return filter;
}

const Node* make_project(const Node* input, List<Computed> computed) {
  if (computed.empty()) return input;
  auto* project = make_node<Project>(input);
  project->computed = computed;
  return project;
}

const Node* make_aggregate(const Node* input, Columns keys, List<Call> calls) {
  auto* aggregate = make_node<Aggregate>(input);
  aggregate->keys = keys;
  aggregate->calls = calls;
  return aggregate;
}

const Node* make_join(JoinType type, const Node* left, const Node* right, Exprs conjuncts, const Hints* hints) {
  auto* join = make_node<Join>(keep({left, right}));
  join->type = type;
  join->conjuncts = conjuncts;
  join->hints = hints;
  return join;
}

const Node* rejoin(const Node& original, JoinType type, const Node* left, const Node* right, Exprs conjuncts) {
  return make_join(type, left, right, conjuncts, original.hints);
}

const Node* make_apply(JoinType type, const Node* left, const Node* right, Exprs conjuncts, ColumnId mark) {
  auto* apply = make_node<Apply>(keep({left, right}));
  apply->type = type;
  apply->conjuncts = conjuncts;
  if (type == JoinType::Mark) apply->marks = keep({mark});
  return apply;
}

const Node* make_union(Nodes inputs, Columns columns, List<Columns> sources) {
  auto* set_op = make_node<SetOp>(inputs);
  set_op->columns = columns;
  set_op->sources = sources;
  return set_op;
}

ComputedIndex::ComputedIndex(List<Computed> computed) : sorted_(computed) {
  std::ranges::sort(sorted_, {}, &Computed::id);
  for (const Computed& column : sorted_) columns_.add(column.id);
}

const Expr* ComputedIndex::value_of(ColumnId column) const {
  return std::ranges::lower_bound(sorted_, column, {}, &Computed::id)->value;
}

const Expr* ComputedIndex::inline_into(const Expr* expr) const {
  return substitute(expr, columns_, [&](ColumnId column) { return value_of(column); });
}

}  // namespace tufa::core
