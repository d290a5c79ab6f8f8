#include "plan/barriers.h"
#include "plan/build.h"
#include "plan/memory.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

Call approximated(const Call& call, Query& query) {
  const Function* bounded = bounded_form_of(call);
  if (bounded == nullptr) return call;
  if (!query.workers_support(*bounded)) {
    query.warn(format("{} stays exact: the workers do not support {}",
                      call.distinct ? "COUNT(DISTINCT)" : call.function->name, bounded->name));
    return call;
  }
  // A table keeps no mark of it, as a result does.
  if (query.write != nullptr) {
    query.warn(format("{} may get estimates: {} runs as {}", excerpt(query.write->table->name()),
                      call.distinct ? "COUNT(DISTINCT)" : call.function->name, bounded->name));
  }
  // The output column is the same, so the call keeps its name and type.
  Call result = call;
  result.function = bounded;
  result.distinct = false;
  result.params = params_for(*bounded, query.options);
  result.tuning = tuning_for(*bounded, query.options);
  if (!result.params.empty()) {
    const Slot text = query.literals.constant(Value::of_text(result.params));
    result.args = concat(call.args, keep({make_leaf(Op::Literal, TypeId::Varchar, text)}));
  }
  result.approximation = make<Approximation>(Approximation{call, query.options.approximate_level});
  return result;
}

}  // namespace

bool approximate_aggregates(RuleContext& cx) {
  Query& query = cx.query;
  if (!query.options.use_approximate_function) {
    cx.decline("use.approximate.function is off");
    return false;
  }
  const auto rewrite = [&](const Node* node) -> const Node* {
    const auto& aggregate = node->to<Aggregate>();
    const List<Call> calls = map_list(aggregate.calls, [&](const Call& call) { return approximated(call, query); });
    if (unchanged(aggregate.calls, calls)) return node;
    Aggregate* copy = copy_node(aggregate);
    copy->calls = calls;
    return copy;
  };
  // An estimate in a policy would show other rows than it names.
  return rewrite_open_roots(query, [&](const Node* root, const Shared* /*shared*/) {
    return transform_up_to_barriers(root, mask_of(Kind::Aggregate), rewrite);
  });
}

}  // namespace tufa::core
