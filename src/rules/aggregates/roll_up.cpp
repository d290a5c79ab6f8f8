#include "rules/aggregates/roll_up.h"

#include "plan/build.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

const Function& merger_of(const Call& call) {
  if (is_exact_distinct_count(call)) return builtin("SUM");
  const Component::Merge merge = call.function->intermediate.decomposition->components[0].merge;
  return merge == Component::Merge::ByItself ? *call.function : builtin("SUM");
}

}  // namespace

bool is_exact_distinct_count(const Call& call) {
  return call.args.size() == 1 && !call.args[0]->type.is_array() &&
         (call.function->counts_distinct_exactly() || (call.function->counts_values && call.distinct));
}

bool rolls_up(const Call& call, const Query& query) {
  const Decomposition* decomposition = call.function->intermediate.decomposition;
  return decomposition != nullptr && decomposition->components.size() == 1 && !call.distinct && call.order.empty() &&
         query.workers_support(merger_of(call));
}

void RollUp::add(const Call& call) {
  const Column result = query_.column(call.output);
  lower_.push_back(call);
  lower_.back().output = query_.add_column({keep(format("part_{}", result.name)), result.type});
  upper_.push_back({.function = &merger_of(call),
                    .output = call.output,
                    .args = keep({query_.reference(lower_.back().output)}),
                    .span = call.span});
  if (call.function->nulls != Nulls::Never) return;
  // A count is 0 where a sum of no parts is NULL.
  upper_.back().output = query_.add_column({keep(format("total_{}", result.name)), TypeId::BigInt});
  const Expr* total =
      make_expr(Op::Coalesce, TypeId::BigInt, {query_.reference(upper_.back().output), query_.integer(0)});
  finished_.push_back({call.output, result.type == total->type ? total : make_expr(Op::Cast, result.type, {total})});
}

Aggregate* RollUp::parts(const Node* input, Columns keys) const {
  auto* aggregate = make_node<Aggregate>(input);
  aggregate->partial = true;
  aggregate->keys = keys;
  aggregate->calls = lower_.list();
  return aggregate;
}

const Node* RollUp::whole(const Aggregate& original, const Node* input) const {
  Aggregate* aggregate = copy_node(original, input);
  aggregate->calls = upper_.list();
  return make_project(aggregate, finished_.list());
}

}  // namespace tufa::core
