#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/grouping_sets.h"
#include "plan/hints.h"
#include "plan/keys.h"
#include "plan/memory.h"
#include "plan/traverse.h"
#include "rules/aggregates/roll_up.h"
#include "rules/exchanges/placement.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

bool can_split(const Call& call) {
  const Intermediate& state = intermediate_of(call);
  // A collation says which values are equal and which is the least, and an intermediate value does not carry it.
  if (!std::ranges::all_of(call.args, [](const Expr* arg) { return is_hashable(arg->type); }) &&
      (call.distinct || !call.function->counts_values))
    return false;
  if (state.growth != Growth::DistinctValues || state.format.empty()) return !state.format.empty();
  // Engines merge sets by the bytes of their values. They know that there are two zeros, but not that a month is 30
  // days.
  const Type value = call.args[0]->type;
  return equal_means_identical(value) || value.is_floating() || (value.element().is_floating() && !call.distinct);
}

Placed place_direct(Aggregate* aggregate, Placed input) {
  const ColumnSet common = aggregate->common_keys();
  link(*aggregate, Kind::Aggregate, keep({input.node}));
  // A key is NULL in the rows of a grouping set that lacks it, so only the common keys still describe the partitioning.
  input.partitioning.keys = map_list(input.partitioning.keys, [&](const ColumnSet& key) { return key & common; });
  const bool is_lost = std::ranges::any_of(input.partitioning.keys, &ColumnSet::empty);
  return {aggregate, is_lost ? Partitioning{Partitioning::Type::Arbitrary} : input.partitioning.evaluated_once()};
}

// Whether each worker can keep only its own top N groups. A group in the overall top N is in the top N of every worker
// that has rows of it, provided that no groups tie. Without calls ties do no harm, since a group has nothing to merge.
bool can_trim_leaf(const Aggregate& aggregate, const Sort& trim) {
  const ColumnSet keys(aggregate.keys);
  const ColumnSet order = used_columns(trim);
  return aggregate.sets.empty() && !keys.empty() && order.subset_of(keys) && (aggregate.calls.empty() || order == keys);
}

// Each worker reduces its own rows to intermediate values, which meet by key and are merged.
// Grouping sets are expanded in the LEAF; to the FINAL, which set a row belongs to is one more key.
Placed place_split(Aggregate* final, const Node* input, Columns hashed, const Sort* trim, Placer& placer) {
  Query& query = placer.query;
  Aggregate* leaf = copy_node(*final, input);
  Vec<ColumnId> keys(final->keys);
  Vec<Call> leaf_calls;
  Vec<Call> final_calls;
  leaf->whole_calls = final->sets.empty() ? final->calls : concat(final->calls, set_identifiers(*final, query));
  final->whole_calls = filter_list(final->calls, [](const Call& call) { return !call.is_grouping(); });
  for (Call call : leaf->whole_calls) {
    leaf_calls.push_back(call);
    if (call.is_grouping()) {
      keys.push_back(call.output);
      continue;
    }
    const Column& result = query.column(call.output);
    const Declaration* declared = call.function->declaration;
    const Type type =
        declared != nullptr
            ? declared->intermediate
            : intermediate_of(call).type(
                  call.args.empty() ? Type() : (call.function->compares_values ? call.args.back() : call.args[0])->type,
                  result.type);
    const ColumnId partial = query.add_column({keep(format("partial_{}", result.name)), type});
    leaf_calls.back().output = partial;

    // What follows the first argument of a percentile or a sketch is constant, and the merge needs it too.
    const bool repeats_constants = call.function->intermediate.growth != Growth::Fixed;
    call.args = concat(keep({query.reference(partial)}), repeats_constants ? call.args.subspan(1) : Exprs());
    call.filter = nullptr;
    final_calls.push_back(call);
  }
  leaf->mode = Aggregate::Mode::Leaf;
  leaf->calls = leaf_calls.list();
  const Node* sent =
      trim != nullptr && can_trim_leaf(*final, *trim) ? static_cast<const Node*>(copy_node(*trim, leaf)) : leaf;
  const Placed merged = placer.colocate({sent, {Partitioning::Type::Arbitrary}},
                                        final->sets.empty() ? hashed : keys.list(), ColumnSet(ordered_output(*leaf)));
  link(*final, Kind::Aggregate, keep({merged.node}));
  final->mode = Aggregate::Mode::Final;
  final->keys = keys.list();
  final->sets = {};
  final->calls = final_calls.list();
  return {final, merged.partitioning};
}

// Whether statistics say that each worker finds nearly all of its rows different on these columns.
bool is_nearly_unique(Columns columns, const Node& input, Query& query) {
  if (is_unique_on(input, ColumnSet(columns))) return true;
  if (columns.empty() || !groups_are_measured(columns, input, query)) return false;
  // An estimate for several columns is their product, which is too high where they go together.
  const double rows = estimate_rows(input, query);
  return std::ranges::any_of(
      columns, [&](ColumnId id) { return estimate_distinct(id, input, query).present >= 0.8 * rows && rows >= 1000; });
}

// The column that all the distinct counts count, if the other calls can be made in parts.
std::optional<ColumnId> counted_column(const Aggregate& aggregate, const Query& query) {
  std::optional<ColumnId> counted;
  for (const Call& call : aggregate.calls) {
    if (!is_exact_distinct_count(call)) {
      if (!rolls_up(call, query)) return std::nullopt;
    } else if (call.args[0]->is_column() && is_hashable(call.args[0]->type) &&
               counted.value_or(call.args[0]->id) == call.args[0]->id) {
      counted = call.args[0]->id;
    } else {
      return std::nullopt;
    }
  }
  return aggregate.sets.empty() && query.workers_support(builtin("SUM")) ? counted : std::nullopt;
}

// Collecting values in a set before sending them pays only if a worker often sees the same value twice.
bool sets_save_little(const Aggregate& aggregate, ColumnId counted, Query& query) {
  const Node& input = *aggregate.input();
  const Columns pairs = (ColumnSet(aggregate.keys) | ColumnSet{counted}).list();
  const double rows = estimate_rows(input, query);
  constexpr double fewest_rows = 100'000;
  return rows >= fewest_rows && groups_are_measured(pairs, input, query) &&
         estimate_groups(pairs, input, query) * query.options.parallelism() >= rows;
}

bool trusts_values_apart(const Aggregate& aggregate, Query& query) {
  return aggregate.hints != nullptr && aggregate.hints->values_stay_apart &&
         trusts_layout_hint("is_leaf_return_final_result", query);
}

// No two workers have the same value, so their counts add up and no set travels.
Placed place_counted_apart(const Aggregate& aggregate, const Placed& input, Columns hashed, Placer& placer) {
  RollUp steps(placer.query);
  for (const Call& call : aggregate.calls) steps.add(call);
  Aggregate* parts = steps.parts(input.node, aggregate.keys);
  parts->bounds = aggregate.bounds;
  const Node* whole = steps.whole(aggregate, parts);
  Placed placed = place_split(copy_node(whole->input()->to<Aggregate>()), parts, hashed, nullptr, placer);
  placed.node = with_input(*whole, placed.node);
  return placed;
}

[[gnu::noinline]] Placed place_over(const Aggregate& aggregate, Placed input, Requirements required, const Sort* trim,
                                    Placer& placer) {
  Query& query = placer.query;
  Aggregate* physical = copy_node(aggregate);
  physical->bounds = proven_bounds(aggregate, query);
  const ColumnSet common = aggregate.common_keys();
  const bool skips_leaf = aggregate.hints != nullptr && aggregate.hints->skips_leaf && !common.empty();
  if (aggregate.partial || input.partitioning.colocates(common) ||
      (!skips_leaf && !common.empty() && placer.trusts_layout(aggregate)))
    return place_direct(physical, input);
  const Columns keys = aggregate.sets.empty() ? aggregate.keys : common.list();
  const Columns hashed = placer.keys_to_hash(keys, required.keys, *aggregate.input());
  const auto by_rows = [&] { return place_direct(physical, placer.colocate(input, hashed, required.columns)); };
  if (skips_leaf || !std::ranges::all_of(aggregate.calls, can_split)) return by_rows();
  if (!query.options.multistage) return place_split(physical, input.node, hashed, trim, placer);
  // A refusal for memory suggests a threshold, which is computed from this plan. So the plan must keep the LEAF and
  // FINAL that it would have with sketches.
  const std::optional<ColumnId> counted =
      query.options.require_bounded_memory ? std::nullopt : counted_column(aggregate, query);
  if (counted) {
    if (input.partitioning.colocates({*counted}) || trusts_values_apart(aggregate, query))
      return place_counted_apart(*physical, input, hashed, placer);
    if (sets_save_little(aggregate, *counted, query)) {
      if (placer.spreads_evenly(keys, *aggregate.input())) return by_rows();
      return place_counted_apart(*physical, placer.colocate(input, keep({*counted}), required.columns), hashed, placer);
    }
  }
  const bool is_trimmed = trim != nullptr && can_trim_leaf(aggregate, *trim);
  if (!keys.empty() && !is_trimmed && aggregate.sets.empty() && is_nearly_unique(keys, *aggregate.input(), query))
    return by_rows();
  return place_split(physical, input.node, hashed, trim, placer);
}

}  // namespace

Placed place_aggregate(const Aggregate& aggregate, const ColumnSet& wanted_keys, const Sort* trim, Placer& placer) {
  const ColumnSet& needed = *make<ColumnSet>(used_columns(aggregate));
  ColumnSet& keys = *make<ColumnSet>(aggregate.common_keys());
  if (aggregate.partial || keys.intersects(wanted_keys)) keys &= wanted_keys;
  return place_over(aggregate, placer.place(*aggregate.input(), {needed, keys}), {needed, wanted_keys}, trim, placer);
}

}  // namespace tufa::core
