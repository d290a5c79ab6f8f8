#include "rules/exchanges/placement.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/hints.h"
#include "plan/memory.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/connectors/push_down.h"
#include "rules/exchanges/order.h"
#include "rules/sorts/limits.h"

namespace tufa::core {
namespace {

using enum Partitioning::Type;

Partitioning partitioning_of(const Scan& scan, const Options& options) {
  if (options.single_node) return {Single};
  if (scan.table->replicated) return {Replicated};
  Vec<ColumnId> keys;
  for (const uint32_t ordinal : scan.table->partitioned_by) {
    const auto found = std::ranges::find(scan.ordinals, ordinal);
    if (found == scan.ordinals.end() || !is_hashable(scan.table->columns[ordinal].type) ||
        (scan.table->columns[ordinal].is_padded && options.dialect == InputDialect::Postgres))
      return {Arbitrary};
    keys.push_back(scan.columns[found - scan.ordinals.begin()]);
  }
  return keys.empty() ? Partitioning{Arbitrary} : Partitioning::hashed(keys.list());
}

Partitioning with_copied_columns(Partitioning partitioning, const Project& project) {
  partitioning.keys = map_list(partitioning.keys, [&](ColumnSet key) {
    for (const Computed& column : project.computed) {
      if (column.value->is_column() && key.contains(column.value->id)) key.add(column.id);
    }
    return key;
  });
  return partitioning;
}

// Joins pass on every column, and a Project lists all that it passes on. In a long pipeline that would grow with its
// square.
[[gnu::noinline]] const Node* without_dead_columns(const Node* node, const ColumnSet& needed, const Query& query) {
  constexpr size_t most_dead_columns = 128;
  if (query.column_count() <= most_dead_columns || node->kind != Kind::Project) return node;
  const ColumnSet alive = output_of(*node) & needed;
  if (alive.empty() || output_of(*node).size() - alive.size() <= most_dead_columns) return node;
  Project* narrow = copy_node(node->to<Project>());
  narrow->selected = filter_list(ordered_output(*node), [&](ColumnId id) { return alive.contains(id); });
  return narrow;
}

// In the arena, so that a deep plan takes little stack.
const ColumnSet& with_columns_read_by(const Node& node, const ColumnSet& columns) {
  return *make<ColumnSet>(columns | used_columns(node));
}

}  // namespace

Partitioning Partitioning::renamed(Columns from, Columns to) const {
  if (type != Hashed) return *this;
  const List<ColumnSet> new_keys = map_list(keys, [&](const ColumnSet& key) {
    ColumnSet columns;
    for (size_t i = 0; i < from.size(); ++i) {
      if (key.contains(from[i])) columns.add(to[i]);
    }
    return columns;
  });
  return std::ranges::any_of(new_keys, &ColumnSet::empty) ? Partitioning{Arbitrary} : Partitioning{Hashed, new_keys};
}

Partitioning Partitioning::hashed(Columns columns) {
  Vec<ColumnSet> keys;
  for (const ColumnId column : columns) keys.push_back({column});
  return {Hashed, keys.list()};
}

bool Partitioning::colocates(const ColumnSet& columns) const {
  if (type != Hashed) return type != Arbitrary;
  return std::ranges::all_of(keys, [&](const ColumnSet& key) { return key.intersects(columns); });
}

Stage* Placer::add_stage(const Placed& input, const ColumnSet& needed) {
  const Columns all = ordered_output(*input.node);
  Columns columns = filter_list(all, [&](ColumnId id) { return needed.contains(id); });
  const Node* root = input.node;
  if (columns.size() != all.size() || all.empty()) {
    Project* narrow = root->kind == Kind::Project ? copy_node(root->to<Project>()) : make_node<Project>(root);
    // A stage must send at least one column, even if only the number of its rows matters.
    if (columns.empty()) {
      columns = keep({query.add_column({"present", TypeId::Boolean})});
      narrow->computed = keep({Computed{columns[0], make_truth(true)}});
    }
    narrow->selected = columns;
    root = narrow;
  }
  stages_.push_back(make<Stage>(Stage{.root = root,
                                      .columns = columns,
                                      .not_null = not_null_columns(*root),
                                      .parallel = input.partitioning.is_parallel()}));
  return stages_.back();
}

Placed Placer::exchange(const Placed& input, Distribution distribution, const ColumnSet& needed, Columns keys) {
  if (!query.options.multistage) distribution = Distribution::Singleton;
  // A shared stage can send straight to where its rows are wanted, unless each worker would get columns that it
  // ignores.
  const auto* direct = input.node->as<Receive>();
  Receive* receive = nullptr;
  if (direct != nullptr && !direct->from->shared_name.empty() && direct->keys.empty() &&
      (distribution != Distribution::Broadcast || !direct->from->parallel ||
       ColumnSet(direct->columns).subset_of(needed))) {
    receive = copy_node(*direct);
  } else {
    receive = make_node<Receive>();
    receive->from = add_stage(input, needed | ColumnSet(keys));
    receive->columns = receive->from->columns;
  }
  receive->distribution = distribution;
  switch (distribution) {
    case Distribution::Hash:
      receive->keys = keys;
      warn_of_skew(*input.node, keys, query);
      return {receive, Partitioning::hashed(keys)};
    case Distribution::Singleton: return {receive, {Single}};
    case Distribution::Broadcast:
    case Distribution::Random:
    case Distribution::Local: break;
  }
  return {receive, {Arbitrary}};
}

void Placer::add_shared_stage(const Placed& input, const ColumnSet& needed, Shared& shared) {
  Stage* stage = add_stage(input, needed);
  stage->shared_name = shared.name;
  shared.stage = static_cast<uint32_t>(shared_.size());
  shared_.push_back({stage, input.partitioning.evaluated_once()});
}

Shared* Placer::share(const Placed& input, const Node& logical, const ColumnSet& needed) {
  Shared* shared = query.share(&logical, (needed & output_of(logical)).list(), "keys");
  add_shared_stage(input, needed, *shared);
  return shared;
}

void Placer::remove_stages(size_t first, size_t end) {
  --second_tries_left_;
  std::move(stages_.begin() + end, stages_.end(), stages_.begin() + first);
  stages_.truncate(stages_.size() - (end - first));
}

Columns Placer::hashable(Columns keys) const {
  return filter_list(keys, [&](ColumnId key) { return is_hashable(query.column(key).type); });
}

Placed Placer::colocate(const Placed& input, Columns keys, const ColumnSet& needed) {
  if (input.partitioning.colocates(ColumnSet(keys))) return {input.node, input.partitioning.evaluated_once()};
  keys = hashable(keys);
  return exchange(input, keys.empty() ? Distribution::Singleton : Distribution::Hash, needed, keys);
}

Placed Placer::place_scan(const Scan& scan) {
  const Node* placed = with_columns_that_scan_gives(scan, query);
  scans_sorted_table_ |= !scan.table->sorted_by.empty();
  const auto is_row = [&](ColumnId id) { return query.column(id).type.is(TypeId::Row); };
  if (scan.table->scan.selects_fields && std::ranges::any_of(scan.columns, is_row)) {
    if (fields_read_ == nullptr) fields_read_ = make<FieldsRead>(query);
    Scan* narrow = copy_node(placed->to<Scan>());
    narrow->fields = fields_read_->paths_in(*narrow);
    placed = narrow;
  }
  return {placed, partitioning_of(scan, query.options)};
}

Placed Placer::place_shared_scan(const SharedScan& scan) {
  const Stage& stage = *shared_[scan.shared->stage].first;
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
  return {receive, shared_[scan.shared->stage].second.renamed(stage.columns, receive->columns)};
}

bool Placer::spreads_evenly(Columns keys, const Node& input) {
  constexpr double values_per_worker = 25;
  return estimate_groups(keys, input, query) >= values_per_worker * query.options.parallelism();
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
Placed Placer::place_sort(const Sort& sort, Requirements required) {
  const ColumnSet& needed = with_columns_read_by(sort, required.columns);
  const Sort* partial = sort.partial ? &sort : partial_sort(sort, query.literals);
  const auto* aggregate = sort.input()->as<Aggregate>();
  Placed input =
      aggregate != nullptr ? place_aggregate(*aggregate, no_keys_, partial, *this) : place(*sort.input(), needed);
  if (partial != nullptr && (sort.partial || input.partitioning.is_parallel())) {
    const Node* in_scan = sort.keys.empty() ? limit_in_scan(input.node, partial->limit) : nullptr;
    input = {in_scan != nullptr ? in_scan : copy_node(*partial, input.node), input.partitioning.evaluated_once()};
  } else if (partial != nullptr && sort.keys.empty() && query.options.single_node) {
    if (const Node* in_scan = limit_in_scan(input.node, partial->limit)) input.node = in_scan;
  }
  return sort.partial ? input : Placed{with_input(sort, colocate(input, {}, needed).node), {Single}};
}

// An operator that treats each row by itself runs wherever its input is.
Placed Placer::place_row_by_row(const Node& node, Requirements required) {
  const Requirements below{with_columns_read_by(node, required.columns), required.keys};
  const auto* window = is_in_step_ ? nullptr : node.input()->as<Window>();
  Placed input =
      window != nullptr ? place_window(*window, conjuncts_in(node), below, *this) : place(*node.input(), below);
  if (const auto* project = node.as<Project>()) input.partitioning = with_copied_columns(input.partitioning, *project);
  return {node.kind == Kind::Filter ? filter_in_scan(node.to<Filter>(), input.node)
                                    : without_dead_columns(with_input(node, input.node), required.columns, query),
          input.partitioning.type == Replicated && is_volatile(node) ? Partitioning{Single} : input.partitioning};
}

// No exchange can be repeated for each round, so all the rounds run in one stage, which is not parallel.
Placed Placer::place_recursion(const Recursion& recursion) {
  const ColumnSet& needed = *make<ColumnSet>(used_columns(recursion));
  assume_working_rows(recursion, query);
  const Placed first = colocate(place(*recursion.input(), needed), {}, needed);
  const bool was_in_step = std::exchange(is_in_step_, true);
  const Placed step = place(*recursion.step(), needed);
  is_in_step_ = was_in_step;
  return {with_inputs(recursion, keep({first.node, step.node})), {Single}};
}

// A part of a step that reads no working table is computed by the workers and gathered. So no operator above it in
// the step has a parallel input, and none gets an exchange.
Placed Placer::place_before_rounds(const Node& node, const ColumnSet& needed) {
  is_in_step_ = false;
  const Placed gathered = colocate(place(node, needed), {}, needed);
  is_in_step_ = true;
  return gathered;
}

Placed Placer::place(const Node& node, Requirements required) {
  Workspace::check_stack();
  if (is_in_step_ && !node.contains(Kind::WorkingScan)) return place_before_rounds(node, required.columns);
  switch (node.kind) {
    case Kind::Scan:
      if (node.to<Scan>().remote != nullptr)
        return place(*read_through_connector(node.to<Scan>(), {}, query), required);
      return place_scan(node.to<Scan>());
    case Kind::ConnectorScan: return place_connector_scan(node.to<ConnectorScan>(), required.columns, query);
    case Kind::Custom: return place_custom(node.to<Custom>(), required, *this);
    case Kind::Values: return {&node, {is_volatile(node) ? Single : Replicated}};
    case Kind::SharedScan: return place_shared_scan(node.to<SharedScan>());
    case Kind::Barrier:
    case Kind::Filter:
    case Kind::Project:
    case Kind::Unnest: return place_row_by_row(node, required);
    case Kind::Aggregate: return place_aggregate(node.to<Aggregate>(), required.keys, nullptr, *this);
    case Kind::Window: return place_window(node.to<Window>(), {}, required, *this);
    case Kind::Sort: return place_sort(node.to<Sort>(), required);
    case Kind::Join: return place_join(node.to<Join>(), required, *this);
    case Kind::SetOp: return place_set_op(node.to<SetOp>(), required.keys, *this);
    case Kind::Recursion: return place_recursion(node.to<Recursion>());
    case Kind::WorkingScan: return {&node, {Single}};
    case Kind::Receive:
    case Kind::Apply: break;
  }
  fail(Code::Internal, {}, format("the logical plan still has the operator {}", name_of(node.kind)));
}

void Placer::place_result() {
  ColumnSet needed;
  for (const ResultColumn& column : query.result) needed.add(column.id);
  const Node* root = select_result(query, colocate(place(*sort_result(query), needed), {}, needed).node);
  stages_.push_back(make<Stage>(Stage{.root = root, .columns = ordered_output(*root), .parallel = false}));
}

List<const Stage*> Placer::place_query() {
  for (Shared* shared : query.shared_plans()) {
    const ColumnSet columns(shared->columns);
    const Placed placed = place(*shared->root, columns);
    add_shared_stage(placed, columns, *shared);
  }
  query.write != nullptr ? place_write(*query.write) : place_result();
  if (scans_sorted_table_ || query.engine.knows_order()) use_order_of_rows(stages_.list(), query);
  Vec<const Stage*> stages;
  for (Stage* stage : stages_) {
    stage->id = static_cast<uint32_t>(stages_.size() - 1 - stages.size());
    if (query.options.states_estimates && !stage->writes) stage->estimated_rows = estimate_rows(*stage->root, query);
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
