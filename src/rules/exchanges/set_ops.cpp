#include <algorithm>

#include "plan/build.h"
#include "rules/exchanges/placement.h"

namespace tufa::core {
namespace {

using enum Partitioning::Type;

// A branch's columns for some of the operation's own.
Columns in_branch(Columns columns, const SetOp& set_op, size_t branch) {
  if (unchanged(columns, set_op.columns)) return set_op.sources[branch];
  return map_list(columns, [&](ColumnId id) { return set_op.source_of(id, branch); });
}

// What two partitionings over the same columns have in common.
Partitioning common_partitioning(const Partitioning& a, const Partitioning& b) {
  if (a.type != Hashed || b.type != Hashed || a.keys.size() != b.keys.size()) return {Arbitrary};
  const ColumnSet* other = b.keys.data();
  const List<ColumnSet> keys = map_list(a.keys, [&](const ColumnSet& key) { return key & *other++; });
  return std::ranges::any_of(keys, &ColumnSet::empty) ? Partitioning{Arbitrary} : Partitioning{Hashed, keys};
}

Partitioning partitioning_above(const Placed& input, const SetOp& set_op, size_t branch) {
  return input.partitioning.renamed(set_op.sources[branch], set_op.columns);
}

// Parallel branches stay where they are. The others go through a random exchange, so that each row is on one worker.
Partitioning align_union(const SetOp& set_op, Vec<Placed>& inputs, Placer& placer) {
  Partitioning partitioning = partitioning_above(inputs[0], set_op, 0);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].partitioning.is_parallel())
      inputs[i] = placer.exchange(inputs[i], Distribution::Random, ColumnSet(set_op.sources[i]));
    partitioning = common_partitioning(partitioning, partitioning_above(inputs[i], set_op, i));
  }
  return partitioning;
}

// Equal rows agree on any of their columns, so a hash that one input has already serves for all.
Partitioning align_equal_rows(const SetOp& set_op, Vec<Placed>& inputs, const ColumnSet& wanted_keys, Placer& placer) {
  Columns keys;
  for (size_t i = 0; i < inputs.size() && keys.empty(); ++i) {
    Vec<ColumnId> own;
    for (const ColumnSet& key : partitioning_above(inputs[i], set_op, i).keys) own.push_back(key.first());
    keys = own.list();
  }
  if (keys.empty()) keys = placer.hashable(placer.keys_to_hash(set_op.columns, wanted_keys, set_op));
  if (keys.empty()) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = placer.colocate(inputs[i], {}, ColumnSet(set_op.sources[i]));
    return {Single};
  }
  const Partitioning partitioning = Partitioning::hashed(keys);
  const auto is_in_place = [&](size_t i) {
    return common_partitioning(partitioning, partitioning_above(inputs[i], set_op, i)).type == Hashed;
  };
  const bool all_parallel =
      std::ranges::all_of(inputs, [](const Placed& input) { return input.partitioning.is_parallel(); });
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (is_in_place(i)) continue;
    if (all_parallel && placer.trusts_layout(set_op)) return {Arbitrary};
    inputs[i] =
        placer.exchange(inputs[i], Distribution::Hash, ColumnSet(set_op.sources[i]), in_branch(keys, set_op, i));
  }
  return partitioning;
}

}  // namespace

Placed place_set_op(const SetOp& set_op, const ColumnSet& wanted_keys, Placer& placer) {
  const Columns wanted = filter_list(set_op.columns, [&](ColumnId id) { return wanted_keys.contains(id); });
  Vec<Placed> inputs;
  for (size_t i = 0; i < set_op.inputs.size(); ++i)
    inputs.push_back(
        placer.place(*set_op.inputs[i], {ColumnSet(set_op.sources[i]), ColumnSet(in_branch(wanted, set_op, i))}));
  const auto any_input = [&](auto test) { return std::ranges::any_of(inputs, test, &Placed::partitioning); };
  Partitioning partitioning{any_input([](const Partitioning& each) { return each.type == Single; }) ? Single
                                                                                                    : Replicated};
  if (any_input(&Partitioning::is_parallel)) {
    partitioning = set_op.type == SetOp::Type::Union ? align_union(set_op, inputs, placer)
                                                     : align_equal_rows(set_op, inputs, wanted_keys, placer);
  }
  Vec<const Node*> nodes;
  for (const Placed& input : inputs) nodes.push_back(input.node);
  return {with_inputs(set_op, nodes.list()), partitioning};
}

}  // namespace tufa::core
