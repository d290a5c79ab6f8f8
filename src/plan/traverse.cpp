#include "plan/traverse.h"

#include "plan/build.h"

namespace tufa::core {
namespace {

const Expr* mapped(const Expr* expr, ExprMap change) { return expr == nullptr ? nullptr : change(expr); }
SortKey mapped(SortKey key, ExprMap change) { return {change(key.value), key.descending, key.nulls_first}; }
Computed mapped(Computed column, ExprMap change) { return {column.id, change(column.value)}; }
Call mapped(const Call& call, ExprMap change) { return map_exprs(call, change); }

template <class T>
List<T> mapped(List<T> items, ExprMap change) {
  return map_list(items, [&](const T& item) { return mapped(item, change); });
}

template <class T, class Item>
const Node* map_member(const Node& node, List<Item> T::* member, ExprMap change) {
  const List<Item> items = mapped(node.to<T>().*member, change);
  if (unchanged(node.to<T>().*member, items)) return &node;
  T* copy = copy_node(node.to<T>());
  copy->*member = items;
  return copy;
}

const Node* map_values(const Values& values, ExprMap change) {
  Vec<Exprs> rows;
  for (size_t i = 0; i < values.rows.size(); ++i) {
    const Exprs row = mapped(values.rows[i], change);
    if (unchanged(values.rows[i], row)) continue;
    if (rows.empty()) rows.append(values.rows);
    rows[i] = row;
  }
  if (rows.empty()) return &values;
  Values* copy = copy_node(values);
  copy->rows = rows.list();
  return copy;
}

const Node* map_sort(const Sort& sort, ExprMap change) {
  const List<SortKey> keys = mapped(sort.keys, change);
  const Expr* limit = mapped(sort.limit, change);
  const Expr* offset = mapped(sort.offset, change);
  if (unchanged(sort.keys, keys) && limit == sort.limit && offset == sort.offset) return &sort;
  Sort* copy = copy_node(sort);
  copy->keys = keys;
  copy->limit = limit;
  copy->offset = offset;
  return copy;
}

void add_ordered_output(const Node& node, Vec<ColumnId>& columns) {
  Workspace::check_stack();
  if (const auto* project = node.as<Project>(); project != nullptr && project->selected) {
    return columns.append(*project->selected);
  }
  if (const auto* aggregate = node.as<Aggregate>()) columns.append(aggregate->keys);
  for (const Node* input : passed_inputs(node)) add_ordered_output(*input, columns);
  add_defined_columns(node, columns);
}

}  // namespace

Call map_exprs(const Call& call, ExprMap change) {
  Call copy = call;
  copy.args = mapped(call.args, change);
  copy.filter = mapped(call.filter, change);
  copy.order = mapped(call.order, change);
  copy.window_order = mapped(call.window_order, change);
  copy.frame_start = mapped(call.frame_start, change);
  copy.frame_end = mapped(call.frame_end, change);
  return copy;
}

const Node* map_exprs(const Node& node, ExprMap change) {
  switch (node.kind) {
    case Kind::Values: return map_values(node.to<Values>(), change);
    case Kind::Filter: return map_member(node, &Filter::conjuncts, change);
    case Kind::Project: return map_member(node, &Project::computed, change);
    case Kind::Aggregate: return map_member(node, &Aggregate::calls, change);
    case Kind::Window: return map_member(node, &Window::calls, change);
    case Kind::Sort: return map_sort(node.to<Sort>(), change);
    case Kind::Unnest: return map_member(node, &Unnest::items, change);
    case Kind::Join: return map_member(node, &Join::conjuncts, change);
    case Kind::Apply: return map_member(node, &Apply::conjuncts, change);
    default: return &node;
  }
}

void for_each_expr(const Node& node, FunctionRef<void(const Expr&)> visit) {
  map_exprs(node, [&](const Expr* expr) {
    visit(*expr);
    return expr;
  });
}

void for_each_expr(const Call& call, FunctionRef<void(const Expr&)> visit) {
  map_exprs(call, [&](const Expr* expr) {
    visit(*expr);
    return expr;
  });
}

ColumnSet used_columns(const Call& call) {
  ColumnSet used;
  map_exprs(call, [&](const Expr* expr) { return used |= expr->columns, expr; });
  return used;
}

ColumnSet used_columns(const Node& node) {
  ColumnSet used;
  if (node.inputs.empty()) return used;
  map_exprs(node, [&](const Expr* expr) { return used |= expr->columns, expr; });
  if (const auto* aggregate = node.as<Aggregate>()) used |= ColumnSet(aggregate->keys);
  if (const auto* window = node.as<Window>()) used |= ColumnSet(window->partition);
  if (const auto* set_op = node.as<SetOp>()) {
    for (const Columns sources : set_op->sources) used |= ColumnSet(sources);
  }
  return used;
}

bool is_volatile(const Node& node) {
  bool found = false;
  map_exprs(node, [&](const Expr* expr) { return found |= expr->is_volatile, expr; });
  return found;
}

void add_defined_columns(const Node& node, Vec<ColumnId>& columns) {
  switch (node.kind) {
    case Kind::Scan: return columns.append(node.to<Scan>().columns);
    case Kind::Values: return columns.append(node.to<Values>().columns);
    case Kind::SharedScan: return columns.append(node.to<SharedScan>().columns);
    case Kind::Receive: return columns.append(node.to<Receive>().columns);
    case Kind::SetOp: return columns.append(node.to<SetOp>().columns);
    case Kind::Project:
      for (const Computed& column : node.to<Project>().computed) columns.push_back(column.id);
      return;
    case Kind::Unnest:
      for (const Computed& item : node.to<Unnest>().items) columns.push_back(item.id);
      if (const std::optional<ColumnId> ordinality = node.to<Unnest>().ordinality) columns.push_back(*ordinality);
      return;
    case Kind::Apply:
      if (node.to<Apply>().type == JoinType::Mark) columns.push_back(node.to<Apply>().mark);
      return;
    default:
      for (const Call& call : calls_of(node)) columns.push_back(call.output);
  }
}

Nodes passed_inputs(const Node& node) {
  switch (node.kind) {
    case Kind::Aggregate:
    case Kind::SetOp: return {};
    case Kind::Join: return node.inputs.first(node.to<Join>().type >= JoinType::Semi ? 1 : 2);
    case Kind::Apply: return node.inputs.first(node.to<Apply>().type >= JoinType::Semi ? 1 : 2);
    default: return node.inputs;
  }
}

Columns ordered_output(const Node& node) {
  Vec<ColumnId> columns;
  add_ordered_output(node, columns);
  return columns.list();
}

List<Call> calls_of(const Node& node) {
  if (const auto* aggregate = node.as<Aggregate>()) return aggregate->calls;
  return node.kind == Kind::Window ? node.to<Window>().calls : List<Call>();
}

void for_each_node(const Node& root, KindMask kinds, FunctionRef<void(const Node&)> visit) {
  if ((root.kinds & kinds) == 0) return;
  Workspace::check_stack();
  for (const Node* input : root.inputs) for_each_node(*input, kinds, visit);
  if ((mask_of(root.kind) & kinds) != 0) visit(root);
}

const Node* transform_up(const Node* root, KindMask kinds, FunctionRef<const Node*(const Node*)> change) {
  if ((root->kinds & kinds) == 0) return root;
  Workspace::check_stack();
  const Node* node =
      with_inputs(*root, map_list(root->inputs, [&](const Node* input) { return transform_up(input, kinds, change); }));
  return (mask_of(node->kind) & kinds) != 0 ? change(node) : node;
}

}  // namespace tufa::core
