#include "rules/exchanges/key_transfer.h"

#include <algorithm>
#include <bit>

#include "plan/build.h"
#include "plan/properties.h"
#include "rules/filters/origins.h"

namespace tufa::core {

std::optional<KeyTransfer> KeyTransfer::between(const Node& source, ColumnId source_key, const Node& target,
                                                ColumnId target_key, Query& query) {
  const Distinct sent = estimate_distinct(source_key, source, query);
  const Distinct tested = estimate_distinct(target_key, target, query);
  const double share = sent.present / join_domain_size(sent, tested);
  if (!sent.measured || !tested.measured || share > 0.5) return std::nullopt;
  return KeyTransfer(source, source_key, target, target_key, share, query);
}

std::optional<size_t> KeyTransfer::input_with_key(const Node& node) const {
  // A condition that checks a subquery's rows must meet all the rows that it does as written.
  if (!all_movable(conjuncts_in(node))) return std::nullopt;
  const auto* join = node.as<Join>();
  const auto checks_rows = [](const Computed& each) { return each.value->checks_rows; };
  if (node.kind == Kind::Project && std::ranges::any_of(node.to<Project>().computed, checks_rows)) return std::nullopt;
  if (join == nullptr)
    return passes_column(node, target_key_) && node.hints == nullptr ? std::optional<size_t>(0) : std::nullopt;
  if (join->type == JoinType::Full || join->hints != nullptr) return std::nullopt;
  if (output_of(*join->left()).contains(target_key_)) return 0;
  return join->type == JoinType::Inner ? std::optional<size_t>(1) : std::nullopt;
}

// Null unless that is of a table which is divided among the workers.
const Node* KeyTransfer::scan_of_key() const {
  const Node* node = target_;
  while (const std::optional<size_t> input = input_with_key(*node)) node = node->inputs[*input];
  const auto* scan = node->as<Scan>();
  return scan != nullptr && !scan->table->replicated && scan->remote == nullptr ? node : nullptr;
}

double KeyTransfer::cost_on_the_way(const Node& placed) const {
  const Costs costs(query_->options);
  double cost = 0;
  for (const Node* node = &placed; node->kind != Kind::Scan;) {
    const auto* receive = node->as<Receive>();
    if (receive != nullptr && receive->distribution != Distribution::Local) cost += estimate_cost(*node, *query_);
    // An earlier transfer has made a stage of it, which will be made again.
    if (receive != nullptr && output_of(*receive->from->root).contains(target_key_)) {
      node = receive->from->root;
      continue;
    }
    const std::optional<size_t> input = input_with_key(*node);
    if (!input) break;
    if (node->kind == Kind::Join || node->kind == Kind::Aggregate)
      cost += costs.handling(estimate_rows(*node->inputs[*input], *query_));
    node = node->inputs[*input];
  }
  return cost;
}

double KeyTransfer::cost_of_sending_keys() const {
  const Costs costs(query_->options);
  const double distinct = estimate_distinct(source_key_, *source_, *query_).present * query_->options.parallelism();
  const bool sends_once =
      partial_aggregate_pays({&source_key_, 1}, *source_, costs.broadcasting({1, bytes_of_row(1)}), *query_) &&
      query_->options.aggregation_bytes == 0;
  const Volume keys{sends_once ? distinct : estimate_rows(*source_, *query_), bytes_of_row(1)};
  return costs.may_broadcast(keys) ? costs.broadcasting(keys) : impossible;
}

int64_t KeyTransfer::bloom_filter_bytes() const {
  // With 10 bits for each key, about one in a hundred of the other rows gets through.
  constexpr double bytes_per_key = 1.25;
  constexpr double fewest_bytes = 1 << 10;
  constexpr double most_bytes = 1 << 26;
  const Type type = query_->column(source_key_).type;
  if (!query_->engine.bloom_filters || !(type.is_integer() || type.is(TypeId::Varchar))) return 0;
  const double wanted = estimate_distinct(source_key_, *source_, *query_).present * bytes_per_key;
  if (wanted > most_bytes) return 0;
  const auto bytes = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max(wanted, fewest_bytes))));
  return Costs(query_->options).exchanging_filters(bytes) < cost_of_sending_keys() ? bytes : 0;
}

double KeyTransfer::net_cost(Volume source, const Node& placed_target) const {
  const Costs costs(query_->options);
  const int64_t filter_bytes = bloom_filter_bytes();
  const double sending = filter_bytes > 0 ? costs.exchanging_filters(filter_bytes) : cost_of_sending_keys();
  if (sending == impossible) return impossible;
  const Node* scan = scan_of_key();
  const double tested = estimate_rows(scan != nullptr ? *scan : *target_, *query_);
  const double spared = scan != nullptr ? (1 - share_) * cost_on_the_way(placed_target) : 0;
  // Rows that the test drops would have been handled by the join.
  return costs.keeping(source) + sending + costs.handling(tested - (1 - share_) * estimate_rows(*target_, *query_)) -
         spared;
}

const Node* KeyTransfer::semi_join(const Node& input, Shared* source) const {
  const SharedScan* keys = query_->read_shared(source, keep({source_key_}));
  auto* join = make_node<Join>(keep<const Node*>({&input, keys}));
  join->type = JoinType::Semi;
  join->conjuncts = keep({make_test(Op::Equal, {query_->reference(target_key_), query_->reference(keys->columns[0])})});
  join->selectivity = share_;
  join->only_filters = true;
  join->bloom_filter_bytes = bloom_filter_bytes();
  return join;
}

const Node* KeyTransfer::filter_below(const Node& node, Shared* source) const {
  Workspace::check_stack();
  // A scan's own filter is cheaper, and may be the scan's to apply.
  if (node.kind == Kind::Scan || (node.kind == Kind::Filter && node.input()->kind == Kind::Scan))
    return semi_join(node, source);
  Vec<const Node*> inputs(node.inputs);
  const Node*& input = inputs[input_with_key(node).value_or(0)];
  input = filter_below(*input, source);
  return with_inputs(node, inputs.list());
}

const Node* KeyTransfer::filtered_target(Shared* source) const {
  return scan_of_key() != nullptr ? filter_below(*target_, source) : semi_join(*target_, source);
}

}  // namespace tufa::core
