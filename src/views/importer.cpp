#include "views/importer.h"

#include "plan/traverse.h"

namespace tufa::core {

ColumnId Importer::copy(ColumnId stored) {
  const ColumnId id = query_->add_column(from_->column(stored));
  map(stored, query_->reference(id));
  return id;
}

bool Importer::can_import(const Expr& expr) const {
  bool is_mapped = !expr.is_volatile;
  expr.columns.for_each([&](ColumnId column) { is_mapped &= columns_[column] != nullptr; });
  return is_mapped;
}

// Every node is made anew, since rules mark the ones that they have seen, and other threads read the view's.
const Expr* Importer::import(const Expr* expr) {
  if (expr->is_column()) return columns_[expr->id];
  if (expr->op == Op::Literal)
    return make_leaf(Op::Literal, expr->type, query_->literals.constant(from_->literals.values()[expr->id]));
  if (is_leaf(expr->op)) return make_leaf(expr->op, expr->type, expr->id);
  Workspace::check_stack();
  return make_expr(expr->op, expr->type, (*this)(expr->args), expr->function);
}

const Expr* Importer::operator()(const Expr* expr) { return can_import(*expr) ? import(expr) : nullptr; }

Exprs Importer::operator()(Exprs exprs) {
  return map_list(exprs, [&](const Expr* each) { return import(each); });
}

std::optional<Call> Importer::operator()(const Call& call) {
  bool is_mapped = true;
  for_each_expr(call, [&](const Expr& expr) { is_mapped &= can_import(expr); });
  if (!is_mapped) return std::nullopt;
  Call copy = map_exprs(call, [&](const Expr* expr) { return import(expr); });
  copy.span = {};
  return copy;
}

}  // namespace tufa::core
