#include "binder/parameters.h"

#include "binder/bind.h"
#include "plan/build.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

int64_t probe_shape(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const size_t items = values[0].is_nested() ? values[0].items.size() : 0;
  return static_cast<int64_t>(items << 8U | static_cast<size_t>(values[0].kind));
}

// The shape is checked in an earlier step, so the item exists.
std::optional<Value> fold_item(List<Value> arguments, Type /*result*/) {
  return arguments[0].items[static_cast<size_t>(arguments[1].exact)];
}

// A plan's literals are flat and never NULL, so it depends on a value's shape.
const Expr* parameter_value(Slot slot, Type type, Literals& literals) {
  literals.observe(probe_shape, {&slot, 1}, "whether it is NULL, and how many items it has");
  const Value value = literals.values()[slot];
  if (value.is_null()) return make_null(type);
  if (value.kind == Value::Kind::Text && (type.is_floating() || type.is(TypeId::Json)))
    return make_expr(Op::Cast, type, {make_leaf(Op::Literal, TypeId::Varchar, slot)});
  if (!value.is_nested()) return make_constant(type, slot, literals);
  Vec<const Expr*> items;
  for (size_t i = 0; i < value.items.size(); ++i) {
    const Slot position = literals.constant(Value::of_integer(i));
    const std::optional<Slot> item = literals.derive(fold_item, {}, {{slot, position}}, "its items");
    items.push_back(parameter_value(item.value_or(0), type.child(i), literals));
  }
  return make_expr(type.is_array() ? Op::Array : Op::Row, type, items.list());
}

const Expr* with_values(const Expr* expr, Exprs values) {
  if (expr->op == Op::Parameter) return values[expr->id - 1];
  Workspace::check_stack();
  return with_args(*expr, map_list(expr->args, [&](const Expr* arg) { return with_values(arg, values); }));
}

// What binding checks of a literal in these places.
const Node* with_counts_checked(const Node* node, Query& query) {
  for (const Call& call : calls_of(*node)) {
    for (const Expr* offset : {call.frame_start, call.frame_end}) {
      if (offset != nullptr && (offset->op == Op::Null || is_negative_literal(*offset, query)))
        fail(Code::InvalidQuery, {}, "the offset of a frame cannot be NULL or negative");
    }
  }
  if (node->kind != Kind::Sort) return node;
  Sort* sort = copy_node(node->to<Sort>());
  for (const Expr** count : {&sort->limit, &sort->offset}) {
    if (*count != nullptr && is_negative_literal(**count, query))
      fail(Code::InvalidQuery, {}, "a count of rows cannot be negative");
    if (*count != nullptr && (*count)->op == Op::Null) *count = nullptr;
  }
  return sort->limit == nullptr && sort->offset == nullptr ? sort->input() : sort;
}

}  // namespace

void fill_parameters(Query& query, Slot first) {
  Vec<const Expr*> values;
  for (const Type type : query.parameter_types)
    values.push_back(parameter_value(first + static_cast<Slot>(values.size()), type, query.literals));
  const auto fill = [&](const Node* node) {
    const Node* filled = map_exprs(*node, [&](const Expr* expr) { return with_values(expr, values.list()); });
    return filled == node ? node : with_counts_checked(filled, query);
  };
  for (Shared* shared : query.shared_plans()) shared->root = transform_up(shared->root, all_kinds, fill);
  query.root = transform_up(query.root, all_kinds, fill);
  query.parameter_types.truncate(0);
  query.parameter_names = {};
}

}  // namespace tufa::core
