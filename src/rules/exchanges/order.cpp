#include "rules/exchanges/order.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

using Order = List<SortKey>;

// What an operator needs: rows that agree on the `grouped` columns come together, and each such run is in `order`.
struct NeededOrder {
  Columns grouped;
  Order order;
};

// A key that has one value in all the rows sorts nothing, so the next one takes its place.
Order without_fixed_keys(Order order, Exprs conjuncts) {
  ColumnSet fixed;
  for (const Expr* conjunct : conjuncts) {
    for (size_t side = 0; side < 2 && conjunct->op == Op::Equal && !conjunct->is_volatile; ++side) {
      if (conjunct->arg(side).is_column() && conjunct->arg(1 - side).columns.empty()) fixed.add(conjunct->arg(side).id);
    }
  }
  return filter_list(order, [&](const SortKey& key) { return !fixed.contains(key.value->id); });
}

class OrderPlanner {
 public:
  OrderPlanner(List<Stage*> stages, Query& query) : stages_(stages), query_(query) {}

  // Its inputs have had their turn.
  const Node* arrange(const Node* node) {
    if (const auto* sort = node->as<Sort>()) return arrange_sort(*sort);
    if (const auto* window = node->as<Window>()) return arrange_window(*window);
    if (const auto* aggregate = node->as<Aggregate>()) return arrange_aggregate(*aggregate);
    if (const auto* join = node->as<Join>()) return arrange_join(*join);
    return node;
  }

 private:
  Order order_of_scan(const Scan& scan) const {
    Vec<SortKey> keys;
    for (const uint32_t ordinal : scan.table->sorted_by) {
      const auto found = std::ranges::find(scan.ordinals, ordinal);
      const TableColumn& column = scan.table->columns[ordinal];
      if (found == scan.ordinals.end() || !is_hashable(column.type) || column.is_padded) break;
      keys.push_back({query_.reference(scan.columns[found - scan.ordinals.begin()])});
    }
    return without_fixed_keys(keys.list(), scan.conjuncts);
  }

  Order order_of(const Node& node) const {
    Workspace::check_stack();
    if (const auto* scan = node.as<Scan>()) return order_of_scan(*scan);
    if (const auto* receive = node.as<Receive>()) return receive->merge_keys;
    if (const auto* filter = node.as<Filter>()) return without_fixed_keys(order_of(*node.input()), filter->conjuncts);
    if (const auto* sort = node.as<Sort>()) return sort->keys;
    const auto* join = node.as<Join>();
    if ((node.kind != Kind::Project && !node.has_sorted_input) || (join != nullptr && join->type == JoinType::Full))
      return {};
    const Order below = order_of(*node.input());
    const auto* aggregate = node.as<Aggregate>();
    return aggregate != nullptr ? below.first(ColumnSet(aggregate->keys).size()) : below;
  }

  // An order that meets the need and starts with `given`, or is a start of it. Nothing if there is none.
  std::optional<Order> completed(Order given, NeededOrder need, const Node& rows) const {
    Vec<SortKey> keys;
    ColumnSet left(need.grouped);
    for (; !left.empty() && keys.size() < given.size(); keys.push_back(given[keys.size()])) {
      if (!left.contains(given[keys.size()].value->id)) return std::nullopt;
      left = left - ColumnSet{given[keys.size()].value->id};
    }
    left.for_each([&](ColumnId column) { keys.push_back({query_.reference(column)}); });
    for (const SortKey& key : need.order) {
      if (!key.value->is_column()) return std::nullopt;
      const SortKey& taken = keys.size() < given.size() ? given[keys.size()] : key;
      if (taken.value->id != key.value->id || taken.descending != key.descending ||
          (taken.nulls_first != key.nulls_first && !not_null_columns(rows).contains(key.value->id)))
        return std::nullopt;
      keys.push_back(taken);
    }
    return keys.list();
  }

  bool is_in_order(const Node& rows, NeededOrder need) const {
    const Order given = order_of(rows);
    const std::optional<Order> needed = completed(given, need, rows);
    return needed && needed->size() <= given.size();
  }

  // The same rows, with more keys in the sort that was made for a window below. Null if there is no such sort.
  const Node* with_longer_sort(const Node& node, NeededOrder need) const {
    Workspace::check_stack();
    if (node.kind == Kind::Filter || node.kind == Kind::Project ||
        (node.kind == Kind::Window && node.has_sorted_input)) {
      const Node* input = with_longer_sort(*node.input(), need);
      return input == nullptr ? nullptr : with_input(node, input);
    }
    const auto* sort = node.as<Sort>();
    if (sort == nullptr || sort->limit != nullptr || sort->offset != nullptr || sort->has_sorted_input) return nullptr;
    const std::optional<Order> keys = completed(sort->keys, need, node);
    const auto is_there = [&](const SortKey& key) { return output_of(node).contains(key.value->id); };
    if (!keys || keys->size() <= sort->keys.size() || !std::ranges::all_of(*keys, is_there)) return nullptr;
    Sort* longer = copy_node(*sort);
    longer->keys = *keys;
    return longer;
  }

  // Null if that takes a sort of its own.
  const Node* in_order_already(const Node& rows, NeededOrder need) const {
    if (is_in_order(rows, need)) return &rows;
    const Node* longer = with_longer_sort(rows, need);
    return longer != nullptr && is_in_order(*longer, need) ? longer : nullptr;
  }

  // Null if a key is no column.
  const Node* in_order(const Node& rows, NeededOrder need) const {
    if (const Node* sorted = in_order_already(rows, need)) return sorted;
    const std::optional<Order> keys = completed({}, need, rows);
    if (!keys) return nullptr;
    auto* sort = make_node<Sort>(&rows);
    sort->keys = *keys;
    return sort;
  }

  template <class Operator>
  static Operator* over_sorted(const Operator& node, Nodes inputs) {
    Operator* marked = copy_node(node, inputs);
    marked->has_sorted_input = true;
    return marked;
  }

  // Each worker sorts its own rows. Null if they do not come straight from workers that send only here.
  const Node* merged(const Node& rows, Order keys) {
    const auto* receive = rows.as<Receive>();
    if (!query_.engine.merging_exchanges || receive == nullptr || receive->distribution != Distribution::Singleton ||
        !receive->from->parallel || !receive->from->shared_name.empty())
      return nullptr;
    Stage& sender = **std::ranges::find(stages_, receive->from);
    const Node* sorted = in_order(*sender.root, {{}, keys});
    if (sorted == nullptr) return nullptr;
    sender.root = sorted;
    Receive* merging = copy_node(*receive);
    merging->merge_keys = keys;
    return merging;
  }

  const Node* arrange_sort(const Sort& sort) {
    if (sort.keys.empty()) return &sort;
    const Node* input = in_order_already(*sort.input(), {{}, sort.keys});
    if (input == nullptr) input = merged(*sort.input(), sort.keys);
    return input == nullptr ? &sort : over_sorted(sort, keep({input}));
  }

  // Its sort becomes an operator, which the windows above it may then share.
  const Node* arrange_window(const Window& window) {
    if (!query_.engine.streaming_windows) return &window;
    const Order longest =
        std::ranges::max(window.calls, {}, [](const Call& call) { return call.window_order.size(); }).window_order;
    const auto is_start_of_it = [&](const Call& call) {
      return std::ranges::equal(call.window_order, longest.first(call.window_order.size()));
    };
    const auto can_be_sorted = [&](ColumnId column) {
      const Type type = query_.column(column).type;
      return !type.is_nested() && !is_opaque(type) && !type.is(TypeId::Json);
    };
    if ((window.partition.empty() && longest.empty()) || !std::ranges::all_of(window.calls, is_start_of_it) ||
        !std::ranges::all_of(window.partition, can_be_sorted))
      return &window;
    const Node* input = window.partition.empty() ? merged(*window.input(), longest) : nullptr;
    if (input == nullptr) input = in_order(*window.input(), {window.partition, longest});
    return input == nullptr ? &window : over_sorted(window, keep({input}));
  }

  // Sorting for an aggregate or a join costs more than its hash table, so these only use an order that is there.
  const Node* arrange_aggregate(const Aggregate& aggregate) const {
    const bool streams = query_.engine.streaming_aggregates && !aggregate.keys.empty() && aggregate.sets.empty() &&
                         is_in_order(*aggregate.input(), {aggregate.keys, {}});
    return streams ? over_sorted(aggregate, aggregate.inputs) : &aggregate;
  }

  const Node* arrange_join(const Join& join) const {
    if (!query_.engine.merge_joins || join.bloom_filter_bytes > 0) return &join;
    const Order left = order_of(*join.left());
    const Order right = order_of(*join.right());
    const auto is_key = [&](const Expr* conjunct) {
      return (conjunct->op == Op::Equal || conjunct->op == Op::Same) && conjunct->arg(0).is_column() &&
             conjunct->arg(1).is_column() && conjunct->columns.intersects(output_of(*join.left())) &&
             conjunct->columns.intersects(output_of(*join.right()));
    };
    const Exprs keys = filter_list(join.conjuncts, is_key);
    if (keys.empty() || keys.size() > std::min(left.size(), right.size())) return &join;
    // The keys are listed as the rows are sorted.
    Vec<const Expr*> conjuncts;
    for (size_t i = 0; i < keys.size(); ++i) {
      const ColumnSet pair{left[i].value->id, right[i].value->id};
      const auto key = std::ranges::find_if(keys, [&](const Expr* each) { return each->columns == pair; });
      if (key == keys.end() || (*key)->op != Op::Equal || !is_hashable((*key)->arg(0).type) || left[i].descending ||
          right[i].descending || std::ranges::count(conjuncts, *key) > 0)
        return &join;
      conjuncts.push_back(*key);
    }
    conjuncts.append(filter_list(join.conjuncts, [&](const Expr* each) { return !is_key(each); }));
    Join* merging = over_sorted(join, join.inputs);
    merging->conjuncts = conjuncts.list();
    merging->builds_left = false;
    return merging;
  }

  List<Stage*> stages_;
  Query& query_;
};

}  // namespace

void use_order_of_rows(List<Stage*> stages, Query& query) {
  OrderPlanner planner(stages, query);
  for (Stage* stage : stages) {
    stage->root = transform_up(stage->root, mask_of(Kind::Sort, Kind::Window, Kind::Aggregate, Kind::Join),
                               [&](const Node* node) { return planner.arrange(node); });
  }
}

}  // namespace tufa::core
