#include "plan/build.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

// These skip a NULL as if its row were not there.
bool skips_nulls(const Function& function) {
  return function.declaration == nullptr &&
         (function.intermediate.decomposition != nullptr || function.ignores_duplicates);
}

Call with_case_as_filter(const Call& call) {
  if (call.args.size() != 1 || call.args[0]->op != Op::Case || !skips_nulls(*call.function)) return call;
  const Expr& choice = *call.args[0];
  // An engine may evaluate the argument for rows that the filter drops.
  if (choice.args.size() != 3 || choice.arg(2).op != Op::Null || !cannot_fail(choice.arg(1)) ||
      (call.filter != nullptr && choice.arg(0).needs_guard))
    return call;
  Call filtered = call;
  filtered.args = choice.args.subspan(1, 1);
  filtered.filter = call.filter == nullptr ? choice.args[0] : make_test(Op::And, {call.filter, choice.args[0]});
  return filtered;
}

}  // namespace

Rewrite case_to_filter(const Node& node, RuleContext& cx) {
  const auto& aggregate = node.to<Aggregate>();
  // An engine keeps a selection of rows for each FILTER. DuckDB keeps a copy of all the arguments too.
  constexpr size_t most_calls = 32;
  if (aggregate.calls.size() > most_calls || cx.query.options.sql_target == Target::DuckDb)
    return cx.decline("a FILTER for each call would take more memory than it saves time");
  const List<Call> calls = map_list(aggregate.calls, with_case_as_filter);
  if (unchanged(aggregate.calls, calls)) return cx.decline("no argument is a CASE of one safe value, else NULL");
  Aggregate* copy = copy_node(aggregate);
  copy->calls = calls;
  return copy;
}

}  // namespace tufa::core
