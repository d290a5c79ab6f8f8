#include "extensions/workbench.h"
#include "planner/api/constants.h"
#include "planner/api/view_access.h"

// Reading an expression.
namespace tufa {

std::string Expression::name() const { return std::string(core::name_of(*expr_)); }
view::ExprKind Expression::kind() const { return core::view_enum(expr_->op); }
std::string Expression::type() const {
  return bench_->run([&] { return core::to_string(expr_->type); });
}
view::Type Expression::data_type() const { return core::ViewAccess::wrap(expr_->type); }
std::vector<Expression> Expression::args() const { return core::Handles::of(*this).wrap(expr_->args); }

std::vector<Expression> Expression::columns() const {
  return bench_->run([&] { return core::Handles::of(*this).wrap(expr_->columns.list()); });
}

Constant Expression::value() const {
  return bench_->run([&]() -> Constant {
    core::require_of_caller(expr_->is_constant(), core::format("{} is no literal, and so has no value", name()));
    if (expr_->op == core::Op::Null) return {};
    if (expr_->op != core::Op::Literal) return expr_->op == core::Op::True;
    return to_constant(bench_->query->literals.pin(expr_->id, "its value, which the engine read"), expr_->type);
  });
}

bool Expression::is_volatile() const { return !expr_->is_movable(); }
bool Expression::needs_guard() const { return expr_->needs_guard; }
bool Expression::never_fails() const {
  return bench_->run([&] { return cannot_fail(*expr_); });
}

}  // namespace tufa
