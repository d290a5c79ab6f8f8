#include <algorithm>

#include "plan/build.h"
#include "plan/cost.h"
#include "plan/equality.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/aggregates/component_merger.h"
#include "rules/aggregates/roll_up.h"
#include "rules/builtin.h"
#include "types/registry.h"

// Aggregates a join's side, or a union's branch, before the join or the union, where statistics say that it pays.
namespace tufa::core {
namespace {

// Decimals with few digits have room for any sum or product, in the narrowest type that an engine would use.
bool is_safe_arithmetic(const Expr& expr) {
  Workspace::check_stack();
  constexpr int most_narrow_digits = 18;
  const bool has_room = is_arithmetic(expr.op) && !is_division(expr.op) && expr.type.is(TypeId::Decimal) &&
                        expr.type.precision <= most_narrow_digits;
  return has_room ? std::ranges::all_of(expr.args, [](const Expr* arg) { return is_safe_arithmetic(*arg); })
                  : cannot_fail(expr);
}

// Below the join, a call is also evaluated on rows that the join would have dropped.
bool is_safe_on_any_row(const Call& call) {
  return (call.filter == nullptr || cannot_fail(*call.filter)) &&
         std::ranges::all_of(call.args, [](const Expr* arg) { return is_safe_arithmetic(*arg); });
}

// A sum of rows that the join then drops must not overflow. That takes nine digits more than its values have.
bool has_headroom(const Call& call, const Query& query) {
  constexpr int spare_digits = 9;
  const Type result = query.column(call.output).type;
  // A mean's sum has 38 digits, or is a BIGINT of narrower integers.
  if (!call.function->adds_values)
    return call.args.empty() || !call.args[0]->type.is(TypeId::Decimal) || !result.is_floating() ||
           call.args[0]->type.precision + spare_digits <= max_precision;
  if (!result.is_exact()) return true;
  return result.as_decimal().precision - call.args[0]->type.as_decimal().precision >= spare_digits;
}

// A mean or a variance. Each is put together from counts, sums and means, which any engine has.
bool has_components(const Call& call, const Query& query) {
  const Decomposition* decomposition = call.function->intermediate.decomposition;
  if (decomposition == nullptr || decomposition->components.size() == 1 || call.args.size() != 1) return false;
  // Some engines fail on the variance of an infinity, which may be in a row that the join drops.
  const bool may_fail =
      call.args[0]->type.is_floating() &&
      std::ranges::count(decomposition->components, Component::Merge::Products, &Component::merge) > 0;
  return !may_fail && !call.distinct && call.order.empty() && !query.worker_aggregates;
}

// Adds the calls that make its components, and gives those.
Exprs add_component_calls(const Call& call, Vec<Call>& calls, Query& query) {
  const auto add = [&](std::string_view function, Type type, const Expr* value) {
    calls.push_back(query.call(function, type, {value}));
    calls.back().filter = call.filter;
    query.rename_column(calls.back().output, keep(format("part_{}", lower(function))));
    return query.reference(calls.back().output);
  };
  const Expr* value = call.args[0];
  const Expr* count = add("COUNT", TypeId::BigInt, value);
  Vec<const Expr*> parts;
  for (const Component& component : call.function->intermediate.decomposition->components) {
    const Type type = component.type(value->type, TypeId::Double);
    if (component.merge == Component::Merge::Products) {
      parts.push_back(make_expr(Op::Multiply, type, {add("VAR_POP", type, value), make_cast(count, type)}));
    } else {
      const bool needs_room = type.is(TypeId::Decimal) && value->type.is_integer();
      parts.push_back(
          component.accumulate == "COUNT"
              ? count
              : add(component.accumulate, type, needs_room ? make_cast(value, value->type.as_decimal()) : value));
    }
  }
  return parts.list();
}

const Node* aggregated_early(const Aggregate& aggregate, Query& query);

// Rows of a side that agree on all that is read of them above have the same matches, and land in the same groups.
const Node* below_join(const Aggregate& aggregate, const Join& join, size_t side, Query& query) {
  const Node& input = *join.inputs[side];
  const ColumnSet& own = output_of(input);
  ColumnSet read_above = ColumnSet(aggregate.keys) | columns_of(join.conjuncts);
  const auto moves = [&](const Call& call) {
    return (rolls_up(call, query) || has_components(call, query)) && !call.stands_for_key &&
           used_columns(call).subset_of(own) && is_safe_on_any_row(call) &&
           (join.type == JoinType::Left || has_headroom(call, query));
  };
  for (const Call& call : aggregate.calls) {
    if (moves(call)) continue;
    if ((!call.distinct && !call.function->ignores_duplicates) || !respects_equality(call, own)) return nullptr;
    read_above |= used_columns(call);
  }
  if (!respects_equality(join.conjuncts, own)) return nullptr;
  const Columns keys = (read_above & own).list();
  // A row less spares the join that row, and the aggregate above its matches. A join that is no broadcast also moves
  // it.
  const Costs costs(query.options);
  const Volume volume = estimate_volume(input, read_above | used_columns(aggregate), query);
  const Volume other = estimate_volume(*join.inputs[1 - side], read_above, query);
  const double moved = std::min(costs.moving(volume), costs.broadcasting(other)) / volume.rows;
  const double saved = costs.handling(1 + estimate_rows(join, query) / volume.rows) + moved;
  if (keys.empty() || !partial_aggregate_pays(keys, input, saved, query)) return nullptr;
  const auto joined = [&](const Aggregate* first_parts) {
    const Node* parts = aggregated_early(*first_parts, query);
    if (parts == nullptr) parts = first_parts;
    return with_inputs(join, side == 0 ? keep({parts, join.right()}) : keep({join.left(), parts}));
  };
  RollUp steps(query);
  ComponentMerger merger(query);
  Vec<Call> components;
  for (const Call& call : aggregate.calls) {
    if (!moves(call)) {
      steps.add_whole(call);
    } else if (rolls_up(call, query)) {
      steps.add(call);
    } else {
      merger.add_from_components(call, add_component_calls(call, components, query));
    }
  }
  Aggregate* parts = steps.parts(&input, keys);
  parts->calls = concat(parts->calls, components.list());
  if (components.empty()) return steps.whole(aggregate, joined(parts));
  for (const Call& call : steps.whole_calls()) merger.add(call);
  return make_project(merger.build(joined(parts), aggregate.keys, {}), steps.finished());
}

const Node* below_union(const Aggregate& aggregate, const SetOp& set_op, Query& query) {
  // Workers reduce a union's rows before they send any, so this spares the aggregate above and little else.
  const double saved = Costs(query.options).handling(1.01);
  const auto keys_in = [&](size_t branch) {
    return map_list(aggregate.keys, [&](ColumnId key) { return set_op.source_of(key, branch); });
  };
  const auto moves = [&](const Call& call) { return rolls_up(call, query) && !call.stands_for_key; };
  if (aggregate.keys.empty() || !std::ranges::all_of(aggregate.calls, moves)) return nullptr;
  for (size_t branch = 0; branch < set_op.inputs.size(); ++branch) {
    if (!partial_aggregate_pays(keys_in(branch), *set_op.inputs[branch], saved, query)) return nullptr;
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
  Workspace::check_stack();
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
