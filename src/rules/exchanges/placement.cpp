#include "rules/exchanges/placement.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/simplify/simplifier.h"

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

// The same spread, in the columns `to` that stand for `from`.
Spread renamed(const Spread& spread, Columns from, Columns to) {
  if (spread.type != Hashed) return spread;
  const List<ColumnSet> keys = map_list(spread.keys, [&](const ColumnSet& key) {
    ColumnSet columns;
    for (size_t i = 0; i < from.size(); ++i) {
      if (key.contains(from[i])) columns.add(to[i]);
    }
    return columns;
  });
  return std::ranges::any_of(keys, &ColumnSet::empty) ? Spread{Anywhere} : Spread{Hashed, keys};
}

// How many rows a worker must keep for a Sort to find its own among them. Null where that is all.
const Expr* rows_to_keep(const Sort& sort, Literals& literals) {
  if (sort.limit == nullptr || sort.offset == nullptr) return sort.limit;
  const Expr* sum = simplify(make_expr(Op::Add, TypeId::BigInt, {sort.limit, sort.offset}), literals);
  const bool overflows = sum->op != Op::Literal && sort.limit->op == Op::Literal && sort.offset->op == Op::Literal;
  return overflows ? nullptr : sum;
}

}  // namespace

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
  return {receive, renamed(shared_spreads_[scan.shared->stage], stage.columns, receive->columns)};
}

// The first rows of all are among the first rows of each worker.
Placed Placer::place_sort(const Sort& sort, const ColumnSet& needed) {
  Placed input = place(*sort.input(), needed);
  if (const Expr* kept = input.spread.is_parallel() ? rows_to_keep(sort, query.literals) : nullptr) {
    Sort* partial = copy_node(sort, input.node);
    partial->limit = kept;
    partial->offset = nullptr;
    const Node* in_scan = sort.keys.empty() ? limit_in_scan(input.node, kept) : nullptr;
    input.node = in_scan != nullptr ? in_scan : partial;
  }
  return {with_input(sort, group(input, {}, needed).node), {Single}};
}

Placed Placer::place_set_op(const SetOp& set_op) {
  Vec<Placed> inputs;
  for (const Columns sources : set_op.sources)
    inputs.push_back(place(*set_op.inputs[inputs.size()], ColumnSet(sources)));
  const bool is_parallel = std::ranges::any_of(inputs, [](const Placed& input) { return input.spread.is_parallel(); });
  const bool is_union = set_op.type == SetOp::Type::Union;
  Spread spread = !is_parallel ? Spread{Replicated} : is_union ? Spread{Anywhere} : Spread::hashed(set_op.columns);
  Vec<const Node*> nodes;
  for (Placed& input : inputs) {
    const Columns sources = set_op.sources[nodes.size()];
    const auto has_key = [](const ColumnSet& key, ColumnId column) { return key.contains(column); };
    if (!is_parallel) {
      if (input.spread.type == Single) spread = {Single};
    } else if (is_union ? !input.spread.is_parallel() : !std::ranges::equal(input.spread.keys, sources, has_key)) {
      // Rows that are in one place, or in all, must be dealt out to count once.
      input = exchange(input, is_union ? Distribution::Random : Distribution::Hash, ColumnSet(sources),
                       is_union ? Columns() : sources);
    }
    nodes.push_back(input.node);
  }
  return {with_inputs(set_op, nodes.list()), spread};
}

Placed Placer::place(const Node& node, const ColumnSet& needed) {
  Workspace::check_stack();
  switch (node.kind) {
    case Kind::Scan: return {with_columns_that_scan_gives(node.to<Scan>(), query), spread_of(node.to<Scan>())};
    case Kind::Values: return {&node, {is_volatile(node) ? Single : Replicated}};
    case Kind::SharedScan: return place_shared_scan(node.to<SharedScan>());
    case Kind::Aggregate: return place_aggregate(node.to<Aggregate>(), *this);
    case Kind::Join: return place_join(node.to<Join>(), needed, *this);
    case Kind::SetOp: return place_set_op(node.to<SetOp>());
    default: break;
  }
  const ColumnSet& below = *make<ColumnSet>(needed | used_columns(node));
  if (const auto* sort = node.as<Sort>()) return place_sort(*sort, below);
  Placed input = place(*node.input(), below);
  if (const auto* window = node.as<Window>()) input = group(input, window->partition, below);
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
    stages.push_back(stage);
  }
  return stages.list();
}

bool insert_exchanges(RuleContext& cx) {
  cx.query.stages = Placer(cx.query).place_query();
  return cx.query.stages.size() > 1;
}

}  // namespace tufa::core
