#include "plan/guards.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

bool cast_can_fail(Type from, Type to) {
  if (from.is(TypeId::Null) || to.is(TypeId::Varchar) || same_representation(from, to)) return false;
  if (from.is(TypeId::Varchar) || from.is(TypeId::Json) || to.is(TypeId::Enum)) return true;
  if (to.is(TypeId::Json)) return from.is(TypeId::Enum);
  if (from.is_struct() && to.is_struct()) {
    return std::ranges::any_of(to.fields(), [&](const Field& field) {
      const std::optional<size_t> position = from.find_field(field.name);
      return position && cast_can_fail(from.child(*position), field.type);
    });
  }
  // Keys that become equal are an error too.
  if (from.is(TypeId::Map) && !same_representation(from.child(0), to.child(0))) return true;
  if (from.is_nested()) {
    const auto is_safe = [](const Field& a, const Field& b) { return !cast_can_fail(a.type, b.type); };
    return !std::ranges::equal(from.children(), to.children(), is_safe);
  }
  if (to.is(TypeId::Real)) return from.is(TypeId::Double);
  if (!to.is_exact()) return false;
  if (from.is(TypeId::Boolean)) return to.is(TypeId::Decimal) && to.precision == to.scale;
  if (from.is_floating()) return true;
  const Type narrow = from.as_decimal();
  const Type wide = to.as_decimal();
  const int spare_digits = (wide.precision - wide.scale) - (narrow.precision - narrow.scale);
  if (from.is_integer() && to.is_integer()) return spare_digits < 0;
  // Rounding 9.9 up takes another digit, and an integer type holds only some numbers of its greatest length.
  if (to.is_integer() || wide.scale < narrow.scale) return spare_digits < 1;
  return spare_digits < 0;
}

}  // namespace

bool fails_for_some_values(const Expr& expr) {
  const auto is_open = [](const Expr* arg) { return !arg->is_constant(); };
  switch (expr.op) {
    case Op::Cast: return cast_can_fail(expr.arg(0).type, expr.type);
    // Some engines raise an error for a divisor of zero.
    case Op::Divide:
    case Op::Modulo: return !columns_of(expr.args.subspan(1)).empty();
    // A pattern may not end in its escape.
    case Op::Like:
    case Op::ILike: return expr.args.size() == 3 && std::ranges::any_of(expr.args.subspan(1), is_open);
    case Op::Call:
      return expr.function->fails == Fails::ForSomeValues || (expr.function->fails == Fails::ForSomeLaterArguments &&
                                                              std::ranges::any_of(expr.args.subspan(1), is_open));
    default: return false;
  }
}

bool any_needs_guard(Exprs exprs) { return std::ranges::any_of(exprs, &Expr::needs_guard); }

bool needs_guard(const Node& node) {
  bool found = node.kind == Kind::Custom;
  for_each_expr(node, [&](const Expr& expr) { found |= expr.needs_guard; });
  return found;
}

bool subtree_needs_guard(const Node& root) {
  bool found = false;
  for_each_node(root, root.kinds, [&](const Node& node) { found = found || needs_guard(node); });
  return found;
}

bool may_be_join_key(const Expr& conjunct) {
  if (conjunct.op != Op::Equal && conjunct.op != Op::Same) return false;
  const ColumnSet& left = conjunct.arg(0).columns;
  const ColumnSet& right = conjunct.arg(1).columns;
  return !left.empty() && !right.empty() && !left.intersects(right);
}

const Node* make_guarded_filter(const Node* input, Exprs conjuncts) {
  if (!any_needs_guard(conjuncts)) return make_filter(input, conjuncts);
  const Node* plan = make_filter(input, filter_list(conjuncts, [](const Expr* each) { return !each->needs_guard; }));
  for (const Expr* conjunct : conjuncts) {
    if (conjunct->needs_guard) plan = make_filter(plan, keep({conjunct}));
  }
  return plan;
}

}  // namespace tufa::core
