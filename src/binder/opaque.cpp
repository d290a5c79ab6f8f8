#include <algorithm>

#include "binder/bind.h"
#include "plan/traverse.h"

// tufa knows neither when two opaque values are equal nor how they sort. So they can be passed on, counted, tested for
// NULL and cast to text, and nothing else.
namespace tufa::core {
namespace {

bool only_passes_on(const Expr& expr) {
  switch (expr.op) {
    case Op::IsNull:
    case Op::IsNotNull:
    case Op::Case:
    case Op::Coalesce:
    case Op::Row:
    case Op::Array:
    case Op::Subscript:
    case Op::SingleRow: return true;
    case Op::Cast: return expr.type.innermost().is(TypeId::Varchar);
    default: return is_field_access(expr);
  }
}

class OpaqueCheck {
 public:
  OpaqueCheck(const Query& query, Span span) : query_(query), span_(span) {}

  void check(const Node& node) const {
    for_each_expr(node, [&](const Expr& expr) { check(expr); });
    for (const Call& call : calls_of(node)) check(call);
    if (const auto* aggregate = node.as<Aggregate>()) check(aggregate->keys, "GROUP BY or DISTINCT");
    if (const auto* window = node.as<Window>()) check(window->partition, "PARTITION BY");
    if (const auto* sort = node.as<Sort>()) check(sort->keys);
    if (const auto* set_op = node.as<SetOp>(); set_op != nullptr && set_op->type != SetOp::Type::Union)
      check(set_op->columns, "INTERSECT or EXCEPT");
  }

  void check(List<SortKey> keys) const {
    for (const SortKey& key : keys) check(key.value->type, "ORDER BY");
  }

 private:
  void check(Type type, std::string_view use) const {
    if (!type.contains(is_opaque)) return;
    refuse(span_, format("{} on a value of type {}", use, excerpt(to_string(type))),
           "tufa does not know this type. Select the value as it is, or CAST it to VARCHAR");
  }

  void check(Columns columns, std::string_view use) const {
    for (const ColumnId id : columns) check(query_.column(id).type, use);
  }

  void check(const Expr& expr) const {
    Workspace::check_stack();
    for (const Expr* arg : expr.args) {
      if (!only_passes_on(expr)) check(arg->type, name_of(expr));
      check(*arg);
    }
  }

  void check(const Call& call) const {
    check(call.order);
    check(call.window_order);
    const Function& function = *call.function;
    if (!call.distinct &&
        (function.counts_values || function.takes_first_value || function.kind == Function::Kind::Window))
      return;
    for (const Expr* arg : call.args) check(arg->type, function.name);
  }

  const Query& query_;
  Span span_;
};

}  // namespace

void check_opaque_values(Query& query, Span span) {
  bool has_any = false;
  for (ColumnId id = 0; id < query.column_count() && !has_any; ++id) {
    const Type type = query.column(id).type;
    has_any = is_opaque(type) || (type.is_nested() && type.contains(is_opaque));
  }
  if (!has_any) return;
  const OpaqueCheck checker(query, span);
  const auto check_node = [&](const Node& node) { checker.check(node); };
  for_each_node(*query.root, all_kinds, check_node);
  for (const Shared* shared : query.shared_plans()) for_each_node(*shared->root, all_kinds, check_node);
  checker.check(query.order);
}

}  // namespace tufa::core
