#include <algorithm>

#include "plan/build.h"
#include "plan/grouping_sets.h"
#include "plan/memory.h"
#include "plan/traverse.h"
#include "rules/exchanges/placement.h"

namespace tufa::core {
namespace {

bool can_split(const Call& call) { return !intermediate_of(call).format.empty(); }

Placed place_direct(Aggregate* aggregate, Placed input, const ColumnSet& needed, Placer& placer) {
  const ColumnSet common = aggregate->common_keys();
  input = placer.group(input, common.list(), needed);
  link(*aggregate, Kind::Aggregate, keep({input.node}));
  // An equal column that some set lacks is NULL there, and no longer tells where the row is.
  input.spread.keys = map_list(input.spread.keys, [&](const ColumnSet& key) { return key & common; });
  return {aggregate, input.spread};
}

// Each worker reduces its own rows to intermediate values, which meet by key and are merged.
// Grouping sets are expanded in the LEAF; to the FINAL, which set a row belongs to is one more key.
Placed place_split(Aggregate* final, const Node* input, Placer& placer) {
  Query& query = placer.query;
  Aggregate* leaf = copy_node(*final, input);
  Vec<ColumnId> keys(final->keys);
  Vec<Call> leaf_calls;
  Vec<Call> final_calls;
  for (Call call : final->sets.empty() ? final->calls : concat(final->calls, set_identifiers(*final, query))) {
    call.intermediate = &intermediate_of(call);
    leaf_calls.push_back(call);
    if (call.is_grouping()) {
      keys.push_back(call.output);
      continue;
    }
    const Column& result = query.column(call.output);
    const Declaration* declared = call.function->declaration;
    const Type type = declared != nullptr
                          ? declared->intermediate
                          : call.intermediate->type(call.args.empty() ? Type() : call.args[0]->type, result.type);
    const ColumnId partial = query.add_column({keep(format("partial_{}", result.name)), type});
    leaf_calls.back().output = partial;
    call.leaf = make<Call>(leaf_calls.back());
    // What follows the first argument of a percentile or a sketch is constant, and the merge needs it too.
    const bool repeats_constants = call.function->intermediate.growth != Growth::Fixed;
    call.args = concat(keep({query.reference(partial)}), repeats_constants ? call.args.subspan(1) : Exprs());
    call.filter = nullptr;
    final_calls.push_back(call);
  }
  leaf->mode = Aggregate::Mode::Leaf;
  leaf->calls = leaf_calls.list();
  const Placed merged = placer.group({leaf, {Spread::Type::Anywhere}}, keys.list(), ColumnSet(ordered_output(*leaf)));
  link(*final, Kind::Aggregate, keep({merged.node}));
  final->mode = Aggregate::Mode::Final;
  final->keys = keys.list();
  final->sets = {};
  final->calls = final_calls.list();
  return {final, merged.spread};
}

}  // namespace

Placed place_aggregate(const Aggregate& aggregate, Placer& placer) {
  const ColumnSet& needed = *make<ColumnSet>(used_columns(aggregate));
  const Placed input = placer.place(*aggregate.input(), needed);
  Aggregate* physical = copy_node(aggregate);
  physical->bounds = proven_bounds(aggregate, placer.query);
  if (input.spread.groups(aggregate.common_keys()) || !std::ranges::all_of(aggregate.calls, can_split)) {
    return place_direct(physical, input, needed, placer);
  }
  return place_split(physical, input.node, placer);
}

}  // namespace tufa::core
