#include "plan/traverse.h"

#include <algorithm>
#include <array>

#include "plan/map_members.h"
#include "plan/properties.h"

namespace tufa::core {
namespace {

template <Kind K>
constexpr std::string_view name_if_operator() {
  if constexpr (requires { Traits<K>::name; }) {
    return Traits<K>::name;
  } else {
    return {};
  }
}

// By the value of the Kind. Values that no operator has get an empty name.
constexpr auto kind_names = []<size_t... values>(std::index_sequence<values...>) {
  return std::array{name_if_operator<static_cast<Kind>(values)>()...};
}(std::make_index_sequence<most_kinds>());

const Expr* mapped(const Expr* expr, ExprMap change) { return expr == nullptr ? nullptr : change(expr); }
SortKey mapped(SortKey key, ExprMap change) { return {change(key.value), key.descending, key.nulls_first}; }
Computed mapped(Computed column, ExprMap change) { return {column.id, change(column.value)}; }
Call mapped(const Call& call, ExprMap change) { return map_exprs(call, change); }

template <class T>
List<T> mapped(List<T> items, ExprMap change) {
  return map_list(items, [&](const T& item) { return mapped(item, change); });
}

List<Exprs> mapped(List<Exprs> rows, ExprMap change) { return map_lists(rows, change); }

// Calls `action` with each expression in a member.
template <class Member, class Action>
void for_each_expr_in(const Member& value, const Action& action) {
  if constexpr (std::is_same_v<Member, const Expr*>) {
    if (value != nullptr) action(*value);
  } else if constexpr (std::is_same_v<Member, SortKey> || std::is_same_v<Member, Computed>) {
    action(*value.value);
  } else if constexpr (std::is_same_v<Member, Call>) {
    for_each_expr(value, action);
  } else {
    for (const auto& item : value) for_each_expr_in(item, action);
  }
}

template <class Action>
void for_each_own_expr(const Node& node, const Action& action) {
  for_each_member<Role::Evaluated, Role::Computed>(node, [&](const auto& value) { for_each_expr_in(value, action); });
}

// Calls `action` with each column that a member names or computes.
template <class Member, class Action>
void for_each_column_in(const Member& value, const Action& action) {
  if constexpr (std::is_same_v<Member, ColumnId>) {
    action(value);
  } else if constexpr (std::is_same_v<Member, std::optional<ColumnId>>) {
    if (value) action(*value);
  } else if constexpr (std::is_same_v<Member, ColumnSet>) {
    value.for_each(action);
  } else if constexpr (std::is_same_v<Member, Computed>) {
    action(value.id);
  } else if constexpr (std::is_same_v<Member, Call>) {
    action(value.output);
  } else {
    for (const auto& item : value) for_each_column_in(item, action);
  }
}

template <Role... roles, class Action>
void for_each_column(const Node& node, const Action& action) {
  for_each_member<roles...>(node, [&](const auto& value) { for_each_column_in(value, action); });
}

std::optional<Columns> selected_columns(const Node& node) {
  std::optional<Columns> columns;
  for_each_member<Role::Selected>(node, [&](const std::optional<Columns>& selected) { columns = selected; });
  return columns;
}

void add_ordered_output(const Node& node, Vec<ColumnId>& columns) {
  Workspace::check_stack();
  if (const std::optional<Columns> selected = selected_columns(node)) return columns.append(*selected);
  for_each_member<Role::Passed>(node, [&](Columns passed) { columns.append(passed); });
  for (const Node* input : passed_inputs(node)) add_ordered_output(*input, columns);
  add_defined_columns(node, columns);
}

}  // namespace

std::string_view name_of(Kind kind) { return kind_names[static_cast<size_t>(kind)]; }

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kind_names, [&](std::string_view each) { return equal_ignoring_case(each, name); });
  if (name.empty() || found == kind_names.end()) return std::nullopt;
  return static_cast<Kind>(found - kind_names.begin());
}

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
  return map_members<Role::Evaluated, Role::Computed>(node, [&](const auto& value) { return mapped(value, change); });
}

void for_each_expr(const Node& node, FunctionRef<void(const Expr&)> visit) { for_each_own_expr(node, visit); }

void for_each_expr(const Call& call, FunctionRef<void(const Expr&)> visit) {
  for_each_expr_in(call.args, visit);
  for_each_expr_in(call.filter, visit);
  for_each_expr_in(call.order, visit);
  for_each_expr_in(call.window_order, visit);
  for_each_expr_in(call.frame_start, visit);
  for_each_expr_in(call.frame_end, visit);
}

ColumnSet used_columns(const Call& call) {
  ColumnSet used;
  for_each_expr(call, [&](const Expr& expr) { used |= expr.columns; });
  return used;
}

ColumnSet used_columns(const Node& node) {
  ColumnSet used;
  for_each_own_expr(node, [&](const Expr& expr) { used |= expr.columns; });
  for_each_column<Role::Read, Role::Passed>(node, [&](ColumnId id) { used.add(id); });
  // A leaf may read its own columns, as a Scan's conjuncts do.
  if (node.inputs.empty() && !used.empty()) used -= ColumnSet(ordered_output(node));
  return used;
}

bool is_volatile(const Node& node) {
  bool found = node.kind == Kind::Custom && node.to<Custom>().traits->is_volatile;
  for_each_own_expr(node, [&](const Expr& expr) { found |= expr.is_volatile; });
  return found;
}

bool may_differ_between_runs(const Node& root) {
  bool differs = false;
  for_each_node(root, root.kinds, [&](const Node& node) {
    differs |= node.kind == Kind::Sort || is_volatile(node) ||
               (node.kind == Kind::Custom && !node.to<Custom>().traits->is_table_function) ||
               (node.kind == Kind::ConnectorScan && may_differ_between_runs(*node.to<ConnectorScan>().pushed));
  });
  return differs;
}

void add_defined_columns(const Node& node, Vec<ColumnId>& columns) {
  for_each_member<Role::Computed, Role::Defined>(node, [&]<class Member>(const Member& value) {
    if constexpr (std::is_same_v<Member, Columns>) {
      columns.append(value);
    } else {
      for_each_column_in(value, [&](ColumnId id) { columns.push_back(id); });
    }
  });
}

Nodes passed_inputs(const Node& node) {
  return node.inputs.first(visit(node, []<class T>(const T& typed) { return Traits<T::tag>::passed_inputs(typed); }));
}

ColumnSet derive_output(const Node& node) {
  if (const std::optional<Columns> selected = selected_columns(node)) return ColumnSet(*selected);
  ColumnSet output;
  for (const Node* input : passed_inputs(node)) output |= output_of(*input);
  for_each_column<Role::Passed, Role::Computed, Role::Defined>(node, [&](ColumnId id) { output.add(id); });
  return output;
}

Columns ordered_output(const Node& node) {
  Vec<ColumnId> columns;
  add_ordered_output(node, columns);
  return columns.list();
}

List<Call> calls_of(const Node& node) {
  List<Call> calls;
  for_each_member<Role::Computed>(node, [&]<class Member>(const Member& value) {
    if constexpr (std::is_same_v<Member, List<Call>>) calls = value;
  });
  return calls;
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
