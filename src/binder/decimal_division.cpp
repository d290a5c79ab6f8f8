#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/registry.h"

// What sql.exactDecimalDivision makes of / and AVG.
namespace tufa::core {

bool divides_as_decimals(Type dividend, Type divisor, const Options& options) {
  const auto is_decimal = [](Type type) { return type.is(TypeId::Decimal) && !type.is_huge_integer; };
  const auto may_be_exact = [](Type type) { return type.is_exact() || type.is(TypeId::Null); };
  return options.divides_decimals_exactly && (is_decimal(dividend) || is_decimal(divisor)) && may_be_exact(dividend) &&
         may_be_exact(divisor);
}

const Expr* divide_decimals(const Expr* dividend, const Expr* divisor, Span span, Query& query) {
  const auto as_decimal = [&](const Expr* operand, const Expr* other) {
    const Type digits = (operand->type.is(TypeId::Null) ? other : operand)->type.as_decimal();
    return coerce(operand, Type::decimal(digits.precision, digits.scale), query, span);
  };
  const Exprs operands = keep({as_decimal(dividend, divisor), as_decimal(divisor, dividend)});
  return make_expr(Op::Call, decimal_quotient_type(operands[0]->type, operands[1]->type), operands,
                   &builtin("DECIMAL_DIVIDE"));
}

// An average is a sum over a count. Only binding the argument tells whether it is a DECIMAL, so the call is bound as it
// is and then replaced. Pruning drops it.
const Expr* bind_decimal_average(const ast::Expr& syntax, const Function& function, Block& block) {
  if (&function != &builtin("AVG")) return nullptr;
  const List<const Function*> averages = find_functions("AVG");
  const bool is_window = syntax.call->over != nullptr;
  const Expr* average =
      is_window ? bind_window_call(syntax, averages, {}, block) : bind_aggregate(syntax, averages, {}, block);
  const Call* written = is_window ? &block.windows.back().call : nullptr;
  for (Block* owner = &block; written == nullptr && average->is_column(); owner = owner->scope.outer) {
    const Call* found = std::ranges::find(owner->aggregates, average->id, &Call::output);
    if (found != owner->aggregates.end()) written = found;
  }
  if (written == nullptr || !divides_as_decimals(written->args[0]->type, TypeId::BigInt, block.query.options))
    return average;
  if (written->args[0]->is_volatile)
    refuse(syntax.span, "the exact AVG of a volatile DECIMAL", "compute it in a subquery");
  const auto part = [&](std::string_view name) {
    const ast::Expr& call = *renamed_call(syntax, name, syntax.args);
    return is_window ? bind_window_call(call, find_functions(name), {}, block)
                     : bind_aggregate(call, find_functions(name), {}, block);
  };
  const Expr* sum = part("SUM");
  return divide_decimals(sum, part("COUNT"), syntax.span, block.query);
}

}  // namespace tufa::core
