#include "plan/keys.h"

#include <algorithm>

#include "plan/properties.h"

namespace tufa::core {
namespace {

// Each join can multiply the number of keys, and the rules need only a few.
constexpr size_t most_keys = 6;

// Columns of `node` that the conjuncts equate with something that it does not produce.
ColumnSet fixed_columns(const Node& node, Exprs conjuncts) {
  ColumnSet fixed;
  const ColumnSet& own = output_of(node);
  for (const Expr* conjunct : conjuncts) {
    if ((conjunct->op != Op::Equal && conjunct->op != Op::Same) || conjunct->is_volatile) continue;
    for (const size_t side : {0, 1}) {
      const Expr& column = conjunct->arg(side);
      if (column.is_column() && !conjunct->arg(1 - side).columns.intersects(own)) fixed.add(column.id);
    }
  }
  return fixed;
}

List<ColumnSet> keys_of_scan(const Scan& scan) {
  Vec<ColumnSet> keys;
  for (const List<uint32_t> declared : scan.table->keys) {
    ColumnSet key;
    const auto usable = [&](uint32_t ordinal) {
      const auto found = std::ranges::find(scan.ordinals, ordinal);
      if (found == scan.ordinals.end() || !scan.table->columns[ordinal].not_null) return false;
      key.add(scan.columns[found - scan.ordinals.begin()]);
      return true;
    };
    if (std::ranges::all_of(declared, usable)) keys.push_back(key);
  }
  return keys.list();
}

List<ColumnSet> keys_of_join(const Node& node, JoinType type, Exprs conjuncts) {
  const List<ColumnSet> left = keys_of(*node.left());
  if (!yields_right_columns(type)) return left;
  if (type == JoinType::Full || left.empty()) return {};
  Vec<ColumnSet> keys;
  if (matches_at_most_once(*node.right(), conjuncts)) keys.append(left);
  // The right keys of an Apply hold for each left row, not across them.
  if (type == JoinType::Inner && node.kind == Kind::Join && matches_at_most_once(*node.left(), conjuncts)) {
    keys.append(keys_of(*node.right()));
  }
  if (keys.empty() && !keys_of(*node.right()).empty()) keys.push_back(left[0] | keys_of(*node.right())[0]);
  return keys.list().first(std::min(keys.size(), most_keys));
}

List<ColumnSet> keys_of_filter(const Filter& filter) {
  const List<ColumnSet> input = keys_of(*filter.input());
  if (input.empty()) return input;
  const ColumnSet fixed = fixed_columns(filter, filter.conjuncts);
  return map_list(input, [&](const ColumnSet& key) { return key - fixed; });
}

List<ColumnSet> keys_within(const Node& node, const ColumnSet& columns) {
  return filter_list(keys_of(node), [&](const ColumnSet& key) { return key.subset_of(columns); });
}

List<ColumnSet> derive_keys(const Node& node) {
  const auto only = [](Columns columns) { return keep({ColumnSet(columns)}); };
  switch (node.kind) {
    case Kind::Scan: return keys_of_scan(node.to<Scan>());
    case Kind::Values: return node.to<Values>().rows.size() <= 1 ? only({}) : List<ColumnSet>();
    case Kind::Filter: return keys_of_filter(node.to<Filter>());
    case Kind::Project:
    case Kind::Window:
    case Kind::Sort: return keys_of(*node.input());
    case Kind::Aggregate:
      return node.to<Aggregate>().sets.empty() && !node.to<Aggregate>().partial ? only(node.to<Aggregate>().keys)
                                                                                : List<ColumnSet>();
    case Kind::Join: return keys_of_join(node, node.to<Join>().type, node.to<Join>().conjuncts);
    case Kind::Apply: return keys_of_join(node, node.to<Apply>().type, node.to<Apply>().conjuncts);
    case Kind::SetOp: return node.to<SetOp>().all ? List<ColumnSet>() : only(node.to<SetOp>().columns);
    case Kind::Recursion: return node.to<Recursion>().all ? List<ColumnSet>() : only(node.to<Recursion>().columns);
    case Kind::Barrier: return keys_within(*node.input(), output_of(node));
    case Kind::ConnectorScan: {
      const auto& scan = node.to<ConnectorScan>();
      return std::ranges::equal(scan.columns, scan.sources) ? keys_within(*scan.pushed, output_of(node))
                                                            : List<ColumnSet>();
    }
    case Kind::Custom:
    case Kind::WorkingScan:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Unnest: break;
  }
  return {};
}

}  // namespace

List<ColumnSet> keys_of(const Node& node) {
  std::optional<List<ColumnSet>>& known = properties_of(node).keys;
  if (known) return *known;
  Workspace::check_stack();
  return known.emplace(derive_keys(node));
}

bool is_unique_on(const Node& node, const ColumnSet& columns) {
  return std::ranges::any_of(keys_of(node), [&](const ColumnSet& key) { return key.subset_of(columns); });
}

bool matches_at_most_once(const Node& node, Exprs conjuncts) {
  return !keys_of(node).empty() && is_unique_on(node, fixed_columns(node, conjuncts));
}

bool has_exactly_one_row(const Node& node) {
  Workspace::check_stack();
  switch (node.kind) {
    case Kind::Values: return node.to<Values>().rows.size() == 1;
    case Kind::Aggregate: return node.to<Aggregate>().keys.empty() && !node.to<Aggregate>().partial;
    case Kind::Project:
    case Kind::Window: return has_exactly_one_row(*node.input());
    case Kind::Apply:
      return node.to<Apply>().type == JoinType::Inner && node.to<Apply>().conjuncts.empty() &&
             has_exactly_one_row(*node.left()) && has_exactly_one_row(*node.right());
    case Kind::Scan:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Filter:
    case Kind::Sort:
    case Kind::Unnest:
    case Kind::Join:
    case Kind::Recursion:
    case Kind::Barrier:
    case Kind::Custom:
    case Kind::ConnectorScan:
    case Kind::WorkingScan:
    case Kind::SetOp: break;
  }
  return false;
}

}  // namespace tufa::core
