#include <algorithm>
#include <ranges>

#include "plan/build.h"
#include "plan/dependencies.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/rename.h"
#include "rules/builtin.h"
#include "types/registry.h"

// Simplifies aggregates by means of unique keys and functional dependencies.
namespace tufa::core {
namespace {

// The call's value for a group of one row, or null.
const Expr* value_for_one_row(const Call& call, const ColumnSet& not_null, Query& query) {
  if (call.filter != nullptr || call.args.size() > 1) return nullptr;
  const Type type = query.column(call.output).type;
  if (call.function->counts_values) {
    if (call.args.empty() || (!may_be_null(*call.args[0], not_null) && cannot_fail(*call.args[0])))
      return query.integer(1, type);
    return make_expr(Op::Case, type,
                     {make_test(Op::IsNull, {call.args[0]}), query.integer(0, type), query.integer(1, type)});
  }
  if (!call.function->returns_lone_value) return nullptr;
  return same_representation(call.args[0]->type, type) ? call.args[0] : make_expr(Op::Cast, type, call.args);
}

}  // namespace

// Where the keys are a key of the input, each group is one row.
Rewrite remove_needless_distinct(const Node& node, RuleContext& cx) {
  const auto& aggregate = node.to<Aggregate>();
  if (!aggregate.sets.empty() || aggregate.keys.empty()) return no_match;
  if (!is_unique_on(*node.input(), ColumnSet(aggregate.keys))) return cx.decline("the input may have equal rows");
  Vec<Computed> values;
  Vec<Renaming> dropped_keys;
  for (const Call& call : aggregate.calls) {
    if (call.stands_for_key) {
      dropped_keys.push_back({call.args[0]->id, call.output});
      continue;
    }
    values.push_back({call.output, value_for_one_row(call, not_null_columns(*node.input()), cx.query)});
    if (values.back().value == nullptr) return cx.decline("a call has no plain form for one row");
  }
  return rename_columns(*make_project(node.input(), values.list()), dropped_keys.list(), cx.query);
}

// A key that follows from the others splits no group, so ANY_VALUE can carry it. The call's result takes over the
// key's id, which the operators above read, and the column gets a new id below the aggregate.
// One key always stays, since an aggregate without any has a row even for no input.
Rewrite drop_determined_group_keys(const Node& node, RuleContext& cx) {
  constexpr size_t most_keys_tried = 32;
  const auto& aggregate = node.to<Aggregate>();
  if (!aggregate.sets.empty() || aggregate.keys.size() < 2 || aggregate.keys.size() > most_keys_tried) return no_match;
  const Function& any_value = builtin("ANY_VALUE");
  if (aggregate.hints != nullptr || std::ranges::any_of(aggregate.calls, &Call::is_grouping) ||
      !cx.query.workers_support(any_value))
    return cx.decline("a hint or GROUPING speaks of the keys, or the workers lack ANY_VALUE");
  const Dependencies dependencies(*node.input());
  ColumnSet kept(aggregate.keys);
  for (const ColumnId key : std::views::reverse(aggregate.keys)) {
    const ColumnSet others = kept - ColumnSet{key};
    if (!others.empty() && dependencies.determine(others, key)) kept = others;
  }
  if (kept.size() == aggregate.keys.size()) return cx.decline("no key follows from the others");
  Vec<Call> calls;
  Vec<Renaming> renamings;
  for (const ColumnId key : aggregate.keys) {
    if (kept.contains(key)) continue;
    const ColumnId below = cx.query.copy_column_with_label(key);
    renamings.push_back({key, below});
    calls.push_back(
        {.function = &any_value, .output = key, .stands_for_key = true, .args = keep({cx.query.reference(below)})});
  }
  const Node* renamed = rename_columns(aggregate, renamings.list(), cx.query);
  return make_aggregate(renamed->input(), filter_list(aggregate.keys, [&](ColumnId key) { return kept.contains(key); }),
                        concat(calls.list(), renamed->to<Aggregate>().calls));
}

}  // namespace tufa::core
