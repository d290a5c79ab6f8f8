#include "views/components.h"

#include "types/registry.h"

namespace tufa::core {

List<Component> components_of(const Call& call) {
  const Decomposition* decomposition = call.function->intermediate.decomposition;
  const bool is_plain = decomposition != nullptr && (!call.distinct || call.function->ignores_duplicates) &&
                        call.order.empty() && !call.function->takes_only_arrays;
  return is_plain ? decomposition->components : List<Component>();
}

std::pair<Call, Type> component_call(const Call& call, const Component& component, Type result) {
  const Type type = component.type(call.args.empty() ? Type() : call.args[0]->type, result);
  // A lone component is the call itself, over a part of the rows.
  if (components_of(call).size() == 1)
    return {{.function = call.function, .args = call.args, .filter = call.filter}, result};
  Call part{.function = &builtin(component.accumulate), .args = call.args, .filter = call.filter};
  if (component.operands == Component::Operands::FirstTwice) part.args = keep({call.args[0], call.args[0]});
  if (part.function->adds_values && type.is(TypeId::Decimal) && call.args[0]->type.is_integer())
    part.args = keep({make_expr(Op::Cast, call.args[0]->type.as_decimal(), call.args)});
  return {part, type};
}

const Expr* sketched_value(const Call& call, Type item) {
  const Expr* value =
      same_representation(call.args[0]->type, item) ? call.args[0] : make_expr(Op::Cast, item, {call.args[0]});
  return call.filter == nullptr ? value : make_expr(Op::Case, item, {call.filter, value, make_null(item)});
}

}  // namespace tufa::core
