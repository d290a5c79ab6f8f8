#include "plan/formula.h"

#include <cmath>

#include "types/registry.h"

namespace tufa::core {

const Expr* make_formula(const Formula& formula, FunctionRef<const Expr*(std::string_view)> component,
                         Literals& literals) {
  if (formula.op == Op::Column) return make_cast(component(formula.name), TypeId::Double);
  if (formula.op == Op::Literal) {
    // A literal is always finite.
    if (std::isnan(formula.number))
      return make_cast(make_leaf(Op::Literal, TypeId::Varchar, literals.constant(Value::of_text("NaN"))),
                       TypeId::Double);
    return make_leaf(Op::Literal, TypeId::Double, literals.constant(Value::of_floating(formula.number)));
  }
  Vec<const Expr*> args;
  for (const Formula& arg : formula.args) args.push_back(make_formula(arg, component, literals));
  return make_expr(formula.op, is_comparison(formula.op) ? TypeId::Boolean : TypeId::Double, args.list(),
                   formula.op == Op::Call ? &builtin(formula.name) : nullptr);
}

}  // namespace tufa::core
