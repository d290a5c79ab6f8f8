#include "rules/exchanges/placement.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/hints.h"
#include "plan/memory.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/sorts/limits.h"

namespace tufa::core {
namespace {

using enum Spread::Type;

Spread spread_of(const Scan& scan) {
  if (scan.table->replicated) return {Replicated};
  Vec<ColumnId> keys;
  for (const uint32_t ordinal : scan.table->partitioned_by) {
    const auto found = std::ranges::find(scan.ordinals, ordinal);
    if (found == scan.ordinals.end()) return {Anywhere};
    keys.push_back(scan.columns[found - scan.ordinals.begin()]);
  }
  return keys.empty() ? Spread{Anywhere} : Spread::hashed(keys.list());
}

Spread with_copied_columns(Spread spread, const Project& project) {
  spread.keys = map_list(spread.keys, [&](ColumnSet key) {
    for (const Computed& column : project.computed) {
      if (column.value->is_column() && key.contains(column.value->id)) key.add(column.id);
    }
    return key;
  });
  return spread;
}

}  // namespace

Spread Spread::renamed(Columns from, Columns to) const {
  if (type != Hashed) return *this;
  const List<ColumnSet> new_keys = map_list(keys, [&](const ColumnSet& key) {
    ColumnSet columns;
    for (size_t i = 0; i < from.size(); ++i) {
      if (key.contains(from[i])) columns.add(to[i]);
    }
    return columns;
  });
  return std::ranges::any_of(new_keys, &ColumnSet::empty) ? Spread{Anywhere} : Spread{Hashed, new_keys};
}

Spread Spread::hashed(Columns columns) {
  Vec<ColumnSet> keys;
  for (const ColumnId column : columns) keys.push_back({column});
  return {Hashed, keys.list()};
}

bool Spread::groups(const ColumnSet& columns) const {
  if (type != Hashed) return type != Anywhere;
  return std::ranges::all_of(keys, [&](const ColumnSet& key) { return key.intersects(columns); });
}

Stage* Placer::add_stage(const Placed& input, const ColumnSet& needed) {
  const Columns all = ordered_output(*input.node);
  Columns columns = filter_list(all, [&](ColumnId id) { return needed.contains(id); });
  const Node* root = input.node;
  if (columns.size() != all.size() || all.empty()) {
    Project* narrow = root->kind == Kind::Project ? copy_node(root->to<Project>()) : make_node<Project>(root);
    // Rows without columns still count, and need something to travel in.
    if (columns.empty()) {
      columns = keep({query.add_column({"present", TypeId::Boolean})});
      narrow->computed = keep({Computed{columns[0], make_truth(true)}});
    }
    narrow->selected = columns;
    root = narrow;
  }
  stages_.push_back(make<Stage>(Stage{
      .root = root, .columns = columns, .not_null = not_null_columns(*root), .parallel = input.spread.is_parallel()}));
  return stages_.back();
}

Placed Placer::exchange(const Placed& input, Distribution distribution, const ColumnSet& needed, Columns keys) {
  if (!query.options.multistage) distribution = Distribution::Singleton;
  // A shared stage can send straight to where its rows are wanted.
  const auto* direct = input.node->as<Receive>();
  Receive* receive = nullptr;
  if (direct != nullptr && !direct->from->shared_name.empty() && direct->keys.empty()) {
    receive = copy_node(*direct);
  } else {
    receive = make_node<Receive>();
    receive->from = add_stage(input, needed | ColumnSet(keys));
    receive->columns = receive->from->columns;
  }
  receive->distribution = distribution;
  switch (distribution) {
    case Distribution::Hash: receive->keys = keys; return {receive, Spread::hashed(keys)};
    case Distribution::Singleton: return {receive, {Single}};
    default: return {receive, {Anywhere}};
  }
}

Placed Placer::group(const Placed& input, Columns keys, const ColumnSet& needed) {
  if (input.spread.groups(ColumnSet(keys))) return {input.node, input.spread.once()};
  return exchange(input, keys.empty() ? Distribution::Singleton : Distribution::Hash, needed, keys);
}

Placed Placer::place_shared_scan(const SharedScan& scan) {
  const Stage& stage = *stages_[scan.shared->stage];
  Vec<std::pair<ColumnId, ColumnId>> own;
  for (size_t i = 0; i < scan.sources.size(); ++i) own.push_back({scan.sources[i], scan.columns[i]});
  std::ranges::sort(own);
  auto* receive = make_node<Receive>();
  receive->from = &stage;
  receive->distribution = stage.parallel ? Distribution::Local : Distribution::Singleton;
  receive->columns = map_list(stage.columns, [&](ColumnId source) {
    const auto* found = std::ranges::lower_bound(own, std::pair(source, ColumnId{0}));
    return found != own.end() && found->first == source ? found->second : query.copy_column(source);
  });
  return {receive, shared_spreads_[scan.shared->stage].renamed(stage.columns, receive->columns)};
}

bool Placer::spreads_evenly(Columns keys, const Node& input) {
  constexpr double values_per_worker = 25;
  return estimate_groups(keys, input, query) >= values_per_worker * static_cast<double>(query.options.workers);
}

Columns Placer::keys_to_hash(Columns keys, const ColumnSet& wanted, const Node& input) {
  const Columns some = filter_list(keys, [&](ColumnId key) { return wanted.contains(key); });
  return !some.empty() && some.size() < keys.size() && spreads_evenly(some, input) ? some : keys;
}

bool Placer::trusts_layout(const Node& node) {
  return node.hints != nullptr && !node.hints->asserts_layout.empty() &&
         trusts_layout_hint(node.hints->asserts_layout, query);
}

// The first rows of all are among the first rows of each worker.
Placed Placer::place_sort(const Sort& sort, const ColumnSet& needed) {
  const Sort* partial = sort.partial ? &sort : partial_sort(sort, query.literals);
  const auto* aggregate = sort.input()->as<Aggregate>();
  Placed input =
      aggregate != nullptr ? place_aggregate(*aggregate, no_keys_, partial, *this) : place(*sort.input(), needed);
  if (partial != nullptr && (sort.partial || input.spread.is_parallel())) {
    const Node* in_scan = sort.keys.empty() ? limit_in_scan(input.node, partial->limit) : nullptr;
    input = {in_scan != nullptr ? in_scan : copy_node(*partial, input.node), input.spread.once()};
  }
  return sort.partial ? input : Placed{with_input(sort, group(input, {}, needed).node), {Single}};
}

Placed Placer::place_window(const Window& window, Wants wants) {
  const ColumnSet partition(window.partition);
  const ColumnSet shared_keys = partition & wants.keys;
  Placed input = place(*window.input(), {wants.columns, shared_keys.empty() ? partition : shared_keys});
  if (!input.spread.groups(partition) && (partition.empty() || !trusts_layout(window)))
    input = group(input, keys_to_hash(window.partition, wants.keys, *window.input()), wants.columns);
  return {with_input(window, input.node), input.spread.once()};
}

Placed Placer::place(const Node& node, Wants wants) {
  Workspace::check_stack();
  switch (node.kind) {
    case Kind::Scan: return {with_columns_that_scan_gives(node.to<Scan>(), query), spread_of(node.to<Scan>())};
    case Kind::Values: return {&node, {is_volatile(node) ? Single : Replicated}};
    case Kind::SharedScan: return place_shared_scan(node.to<SharedScan>());
    case Kind::Aggregate: return place_aggregate(node.to<Aggregate>(), wants.keys, nullptr, *this);
    case Kind::Join: return place_join(node.to<Join>(), wants, *this);
    case Kind::SetOp: return place_set_op(node.to<SetOp>(), wants.keys, *this);
    default: break;
  }
  const ColumnSet& below = *make<ColumnSet>(wants.columns | used_columns(node));
  if (const auto* sort = node.as<Sort>()) return place_sort(*sort, below);
  if (const auto* window = node.as<Window>()) return place_window(*window, {below, wants.keys});
  Placed input = place(*node.input(), {below, wants.keys});
  if (const auto* project = node.as<Project>()) input.spread = with_copied_columns(input.spread, *project);
  return {node.kind == Kind::Filter ? filter_in_scan(node.to<Filter>(), input.node) : with_input(node, input.node),
          input.spread.type == Replicated && is_volatile(node) ? Spread{Single} : input.spread};
}

List<const Stage*> Placer::place_query() {
  for (Shared* shared : query.shared_plans()) {
    const ColumnSet columns(shared->columns);
    const Placed placed = place(*shared->root, columns);
    add_stage(placed, columns)->shared_name = shared->name;
    shared->stage = static_cast<uint32_t>(stages_.size() - 1);
    shared_spreads_.resize(stages_.size(), placed.spread.once());
  }
  ColumnSet needed;
  for (const ResultColumn& column : query.result) needed.add(column.id);
  const Node* root = select_result(query, group(place(*sort_result(query), needed), {}, needed).node);
  stages_.push_back(make<Stage>(Stage{.root = root, .columns = ordered_output(*root), .parallel = false}));
  Vec<const Stage*> stages;
  for (Stage* stage : stages_) {
    stage->id = static_cast<uint32_t>(stages_.size() - 1 - stages.size());
    if (query.options.states_estimates) stage->estimated_rows = estimate_rows(*stage->root, query);
    stages.push_back(stage);
  }
  return stages.list();
}

bool insert_exchanges(RuleContext& cx) {
  cx.query.staged = make<StagedPlan>(StagedPlan{Placer(cx.query).place_query()});
  bound_value_sizes(cx.query);
  return cx.query.stages().size() > 1;
}

}  // namespace tufa::core
