#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/aggregates/roll_up.h"
#include "rules/builtin.h"

// Aggregates a join's side, or a union's branch, before the join or the union, where statistics say that it pays.
namespace tufa::core {
namespace {

// Below the join, a call is also evaluated on rows that the join would have dropped.
bool is_safe_on_any_row(const Call& call) {
  return (call.filter == nullptr || cannot_fail(*call.filter)) &&
         std::ranges::all_of(call.args, [](const Expr* arg) { return cannot_fail(*arg); });
}

// A sum of rows that the join then drops must not overflow. That takes nine digits more than its values have.
bool has_headroom(const Call& call, const Query& query) {
  constexpr int spare_digits = 9;
  const Type result = query.column(call.output).type;
  if (!call.function->adds_values || !result.is_exact()) return true;
  return result.as_decimal().precision - call.args[0]->type.as_decimal().precision >= spare_digits;
}

// Rows of a side that agree on all that is read of them above have the same matches, and land in the same groups.
const Node* below_join(const Aggregate& aggregate, const Join& join, size_t side, Query& query) {
  const Node& input = *join.inputs[side];
  const ColumnSet& own = output_of(input);
  ColumnSet read_above = ColumnSet(aggregate.keys) | columns_of(join.conjuncts);
  const auto moves = [&](const Call& call) {
    return rolls_up(call, query) && !call.stands_for_key && used_columns(call).subset_of(own) &&
           is_safe_on_any_row(call) && (join.type == JoinType::Left || has_headroom(call, query));
  };
  for (const Call& call : aggregate.calls) {
    if (moves(call)) continue;
    if ((!call.distinct && !call.function->ignores_duplicates) || !respects_equality(call, own)) return nullptr;
    read_above |= used_columns(call);
  }
  if (!respects_equality(join.conjuncts, own)) return nullptr;
  const Columns keys = (read_above & own).list();
  // If the join itself drops most rows, it is cheaper to run it first.
  if (keys.empty() || estimate_rows(join, query) < estimate_rows(input, query) / 2 ||
      !partial_aggregate_pays(keys, input, 2, query))
    return nullptr;
  RollUp steps(query);
  for (const Call& call : aggregate.calls) {
    if (moves(call)) {
      steps.add(call);
    } else {
      steps.add_whole(call);
    }
  }
  const Node* parts = steps.parts(&input, keys);
  return steps.whole(aggregate,
                     with_inputs(join, side == 0 ? keep({parts, join.right()}) : keep({join.left(), parts})));
}

const Node* below_union(const Aggregate& aggregate, const SetOp& set_op, Query& query) {
  // Workers reduce a union's rows before they send any, so this spares only the union's own work.
  constexpr double least_factor = 100;
  const auto keys_in = [&](size_t branch) {
    return map_list(aggregate.keys, [&](ColumnId key) { return set_op.source_of(key, branch); });
  };
  const auto moves = [&](const Call& call) { return rolls_up(call, query) && !call.stands_for_key; };
  if (aggregate.keys.empty() || !std::ranges::all_of(aggregate.calls, moves)) return nullptr;
  for (size_t branch = 0; branch < set_op.inputs.size(); ++branch) {
    if (!partial_aggregate_pays(keys_in(branch), *set_op.inputs[branch], least_factor, query)) return nullptr;
  }
  RollUp steps(query);
  for (const Call& call : aggregate.calls) steps.add(call);
  Vec<ColumnId> columns(aggregate.keys);
  for (const Call& call : steps.part_calls()) columns.push_back(call.output);
  Vec<const Node*> branches;
  Vec<Columns> sources;
  for (size_t branch = 0; branch < set_op.inputs.size(); ++branch) {
    Vec<ColumnId> outputs(keys_in(branch));
    Aggregate* parts = steps.parts(set_op.inputs[branch], ColumnSet(outputs.list()).list());
    parts->calls = map_list(parts->calls, [&](const Call& call) {
      Call own = map_exprs(call, [&](const Expr* expr) {
        return substitute(expr, expr->columns,
                          [&](ColumnId id) { return query.reference(set_op.source_of(id, branch)); });
      });
      own.output = query.copy_column(call.output);
      outputs.push_back(own.output);
      return own;
    });
    branches.push_back(parts);
    sources.push_back(outputs.list());
  }
  return steps.whole(aggregate, make_union(branches.list(), columns.list(), sources.list()));
}

const Node* aggregated_early(const Aggregate& aggregate, Query& query) {
  const Node& input = *aggregate.input();
  if ((input.kind != Kind::Join && input.kind != Kind::SetOp) || !aggregate.sets.empty() ||
      aggregate.hints != nullptr || is_volatile(aggregate) || is_volatile(input)) {
    return nullptr;
  }
  if (const auto* set_op = input.as<SetOp>())
    return set_op->type == SetOp::Type::Union ? below_union(aggregate, *set_op, query) : nullptr;
  const auto& join = input.to<Join>();
  if (join.type == JoinType::Full || join.hints != nullptr) return nullptr;
  const Node* early = below_join(aggregate, join, 0, query);
  return early == nullptr && join.type == JoinType::Inner ? below_join(aggregate, join, 1, query) : early;
}

}  // namespace

bool aggregate_early(RuleContext& cx) {
  Query& query = cx.query;
  if (query.options.aggregation_bytes > 0) {
    cx.decline("more aggregates would draw on maxAggregationBytes");
    return false;
  }
  cx.decline("no statistics show a side or a branch that its calls could shrink");
  const auto rewrite = [&](const Node* node) {
    const Node* early = aggregated_early(node->to<Aggregate>(), query);
    return early != nullptr ? early : node;
  };
  return rewrite_roots(query, [&](const Node* root) { return transform_up(root, mask_of(Kind::Aggregate), rewrite); });
}

}  // namespace tufa::core
