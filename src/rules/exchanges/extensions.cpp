#include "plan/extensions.h"

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/exchanges/placement.h"

// Places the operators of an engine's own, and what its connectors read.
namespace tufa::core {
namespace {

// Only one input can stay as it is hashed: two may list their keys in different orders.
void hash_inputs(Vec<Placed>& inputs, const Custom& custom, const ColumnSet& needed, Placer& placer) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = inputs.size() == 1 ? placer.colocate(inputs[i], custom.keys[i], needed)
                                   : placer.exchange(inputs[i], Distribution::Hash, needed, custom.keys[i]);
  }
}

void broadcast_later_inputs(Vec<Placed>& inputs, const ColumnSet& needed, Placer& placer) {
  for (size_t i = 1; i < inputs.size(); ++i) {
    if (inputs[i].partitioning.type != Partitioning::Type::Replicated)
      inputs[i] = placer.exchange(inputs[i], Distribution::Broadcast, needed);
  }
}

}  // namespace

Placed place_custom(const Custom& custom, Requirements required, Placer& placer) {
  using enum Partitioning::Type;
  using Needs = CustomTraits::Needs;
  const CustomTraits& traits = *custom.traits;
  const Options& options = placer.query.options;
  if (custom.inputs.empty())
    return {&custom, {traits.needs == Needs::OnePlace || options.single_node ? Single : Arbitrary}};
  const ColumnSet& needed = *make<ColumnSet>(used_columns(custom) | required.columns);
  Vec<Placed> inputs;
  for (const Node* input : custom.inputs) inputs.push_back(placer.place(*input, needed));
  const auto is_parallel = [](const Placed& input) { return input.partitioning.is_parallel(); };
  const bool may_spread = options.multistage || inputs.size() == 1;
  if (traits.needs == Needs::Hashed && may_spread && std::ranges::any_of(inputs, is_parallel)) {
    hash_inputs(inputs, custom, needed, placer);
  } else if (traits.needs == Needs::Anywhere && may_spread && is_parallel(inputs[0])) {
    broadcast_later_inputs(inputs, needed, placer);
  } else {
    for (Placed& input : inputs) input = placer.colocate(input, {}, needed);
  }
  Vec<const Node*> nodes;
  for (const Placed& input : inputs) nodes.push_back(input.node);
  const Partitioning& first = inputs[0].partitioning;
  return {with_inputs(custom, nodes.list()),
          traits.passes_input || !first.is_parallel() ? first : Partitioning{Arbitrary}};
}

Placed place_connector_scan(const ConnectorScan& scan, const ColumnSet& needed, Query& query) {
  Vec<ColumnId> columns;
  Vec<ColumnId> sources;
  for (size_t i = 0; i < scan.columns.size(); ++i) {
    if (!needed.contains(scan.columns[i])) continue;
    columns.push_back(scan.columns[i]);
    sources.push_back(scan.sources[i]);
  }
  ConnectorScan* placed = copy_node(scan);
  // A query must select something, even if only the number of its rows matters.
  if (columns.empty()) {
    columns.push_back(query.add_column({"present", TypeId::Boolean}));
    sources.push_back(columns[0]);
    placed->pushed = make_project(scan.pushed, keep({Computed{columns[0], make_truth(true)}}));
  }
  placed->columns = columns.list();
  placed->sources = sources.list();
  placed->handle =
      scan.connector->handle(*scan.pushed, placed->pushed == scan.pushed ? placed->sources : Columns(), query);
  if (scan.properties != nullptr && scan.properties->rows) assume_rows(*placed, *scan.properties->rows);
  const bool is_row_by_row = (scan.pushed->kinds & ~mask_of(Kind::Scan, Kind::Filter, Kind::Project)) == 0;
  const bool is_parallel = scan.connector->is_parallel && is_row_by_row && !query.options.single_node;
  return {placed, {is_parallel ? Partitioning::Type::Arbitrary : Partitioning::Type::Single}};
}

}  // namespace tufa::core
