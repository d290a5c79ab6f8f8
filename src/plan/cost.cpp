#include "plan/cost.h"

#include <cmath>

#include "plan/properties.h"

namespace tufa::core {
namespace {

Volume whole_volume(const Node& node, Query& query) { return estimate_volume(node, output_of(node), query); }

bool is_broadcast_input(const Node& node) {
  return node.kind == Kind::Receive && node.to<Receive>().distribution == Distribution::Broadcast;
}

double join_cost(const Node& join, const Costs& costs, Query& query) {
  const Volume left = whole_volume(*join.left(), query);
  const Volume right = whole_volume(*join.right(), query);
  const double table = is_broadcast_input(*join.left())    ? costs.building_with_copies(left, right)
                       : is_broadcast_input(*join.right()) ? costs.building_with_copies(right, left)
                                                           : costs.building(left, right);
  return costs.handling(left.rows + right.rows) + table;
}

double exchange_cost(const Receive& receive, const Costs& costs, Query& query) {
  if (receive.bloom_filter_bytes > 0) return costs.exchanging_filters(receive.bloom_filter_bytes);
  const Volume volume = whole_volume(receive, query);
  const double kept = receive.from->shared_name.empty() ? 0 : costs.keeping(volume) / 2;
  if (receive.distribution == Distribution::Local) return kept;
  return kept + (receive.distribution == Distribution::Broadcast ? costs.broadcasting(volume) : costs.moving(volume));
}

}  // namespace

Volume estimate_volume(const Node& node, const ColumnSet& needed, Query& query) {
  return {estimate_rows(node, query), bytes_of_row(estimate_width(needed & output_of(node), query))};
}

bool partial_aggregate_pays(Columns keys, const Node& input, double saved_per_row, Query& query) {
  if (!groups_are_measured(keys, input, query)) return false;
  const double groups = estimate_groups(keys, input, query);
  if (groups * 4 > static_cast<double>(query.options.groups_limit)) return false;
  const Costs costs(query.options);
  const double rows = estimate_rows(input, query);
  const Volume parts{groups * query.options.parallelism(), bytes_of_row(estimate_width(ColumnSet(keys), query))};
  return (rows - parts.rows) * saved_per_row > costs.handling(rows) + costs.holding(parts);
}

double estimate_cost(const Node& node, Query& query) {
  const Costs costs(query.options);
  const double rows = estimate_rows(node, query);
  double input_rows = 0;
  for (const Node* input : node.inputs) input_rows += estimate_rows(*input, query);
  if (node.has_sorted_input) return node.kind == Kind::Sort ? 0 : costs.reading(input_rows);
  switch (node.kind) {
    case Kind::Scan: return costs.reading(stored_rows(*node.to<Scan>().table));
    case Kind::Receive: return exchange_cost(node.to<Receive>(), costs, query);
    case Kind::SharedScan: return costs.keeping(whole_volume(node, query)) / 2;
    case Kind::Join:
    case Kind::Apply: return join_cost(node, costs, query);
    case Kind::Aggregate:
    case Kind::Sort:
    case Kind::Window:
    case Kind::Recursion: return costs.handling(input_rows) + costs.holding(whole_volume(node, query));
    case Kind::SetOp:
      if (node.to<SetOp>().type == SetOp::Type::Union) return 0;
      return costs.handling(input_rows) + costs.holding(whole_volume(*node.input(), query));
    case Kind::Custom: return costs.handling(std::max(input_rows, rows));
    case Kind::Barrier: return 0;
    case Kind::Filter: return costs.reading(input_rows);
    case Kind::Project: return node.to<Project>().computed.empty() ? 0 : costs.reading(rows);
    case Kind::Values:
    case Kind::Unnest:
    case Kind::WorkingScan:
    case Kind::ConnectorScan: break;
  }
  return costs.reading(rows);
}

}  // namespace tufa::core
