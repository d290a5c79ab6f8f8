#include "rules/joins/foreign_keys.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

// A row with a whole foreign key matches exactly one row of the parent table. So a join that reads nothing else of
// that row only drops the rows whose key has a NULL.
namespace tufa::core {
namespace {

// The scan whose rows have these columns. On the way up a row keeps them together, or has them all made NULL.
const Scan* scan_with(const ColumnSet& columns, const Node* node) {
  while (node->kind != Kind::Scan) {
    const auto* aggregate = node->as<Aggregate>();
    const bool groups_by_them = aggregate != nullptr && aggregate->sets.empty();
    const bool passes_rows = (mask_of(node->kind) & mask_of(Kind::Filter, Kind::Project, Kind::Join, Kind::Sort,
                                                            Kind::Window, Kind::Unnest)) != 0;
    const auto input =
        std::ranges::find_if(node->inputs, [&](const Node* each) { return columns.subset_of(output_of(*each)); });
    if ((!passes_rows && !groups_by_them) || input == node->inputs.end()) return nullptr;
    node = *input;
  }
  return node->as<Scan>();
}

// A connector numbers its tables by itself.
bool is_declared(const Scan* scan) {
  return scan != nullptr && scan->remote == nullptr && scan->table->declaration != nullptr;
}

uint32_t ordinal_in(const Scan& scan, ColumnId column) { return scan.ordinals[position_in(scan.columns, column)]; }

// Empty unless each conjunct equates a column of the parent with one of the other side.
List<KeyColumns> equated_columns(const Join& join, const Scan& parent, const Query& query) {
  Vec<KeyColumns> pairs;
  for (const Expr* conjunct : join.conjuncts) {
    if (conjunct->op != Op::Equal || !conjunct->arg(0).is_column() || !conjunct->arg(1).is_column()) return {};
    KeyColumns pair{conjunct->arg(0).id, conjunct->arg(1).id};
    if (output_of(parent).contains(pair.child)) std::swap(pair.child, pair.parent);
    const auto compares_plainly = [&](ColumnId id) {
      return is_hashable(query.column(id).type) && equal_means_identical(query.column(id).type);
    };
    if (!output_of(parent).contains(pair.parent) || !compares_plainly(pair.child) || !compares_plainly(pair.parent))
      return {};
    pairs.push_back(pair);
  }
  return pairs.list();
}

// Null if that side must stay.
const Node* without_parent(const Join& join, size_t side, const ColumnSet& needed, Query& query) {
  const auto* parent = join.inputs[side]->as<Scan>();
  const Node* rest = join.inputs[1 - side];
  if (!is_declared(parent)) return nullptr;
  const List<KeyColumns> pairs = equated_columns(join, *parent, query);
  ColumnSet child_columns;
  ColumnSet read = needed & output_of(*parent);
  Vec<Computed> copies;
  for (const KeyColumns pair : pairs) {
    child_columns.add(pair.child);
    if (!read.contains(pair.parent) || !(query.column(pair.parent).type == query.column(pair.child).type)) continue;
    copies.push_back({pair.parent, query.reference(pair.child)});
    read = read - ColumnSet{pair.parent};
  }
  if (pairs.empty() || !read.empty() || !child_columns.subset_of(output_of(*rest))) return nullptr;
  const Scan* child = scan_with(child_columns, rest);
  if (child == nullptr || !is_foreign_key(pairs, *child, *parent) || !matches_at_most_once(*parent, join.conjuncts))
    return nullptr;
  Vec<const Expr*> tests;
  (child_columns - not_null_columns(*rest)).for_each([&](ColumnId column) {
    tests.push_back(make_test(Op::IsNotNull, {query.reference(column)}));
  });
  const Node* matched = make_filter(rest, tests.list());
  return copies.empty() ? matched : make_project(matched, copies.list());
}

const Node* drop_parents(const Node* node, const ColumnSet& needed, Query& query) {
  if (!node->contains(Kind::Join)) return node;
  Workspace::check_stack();
  const auto* join = node->as<Join>();
  if (join != nullptr && join->hints == nullptr && (join->type == JoinType::Inner || join->type == JoinType::Semi)) {
    const Node* simpler = without_parent(*join, 1, needed, query);
    if (simpler == nullptr && join->type == JoinType::Inner) simpler = without_parent(*join, 0, needed, query);
    if (simpler != nullptr) return drop_parents(simpler, needed, query);
  }
  ColumnSet& below = *make<ColumnSet>(used_columns(*node));
  if (!passed_inputs(*node).empty()) below |= needed;
  return with_inputs(*node,
                     map_list(node->inputs, [&](const Node* input) { return drop_parents(input, below, query); }));
}

bool scans_foreign_key(const Node& root) {
  bool found = false;
  for_each_node(root, mask_of(Kind::Scan), [&](const Node& node) {
    const auto* scan = node.as<Scan>();
    found |= scan != nullptr && !scan->table->foreign_keys.empty();
  });
  return found;
}

}  // namespace

bool is_foreign_key(List<KeyColumns> pairs, const Scan& child, const Scan& parent) {
  if (!is_declared(&child) || !is_declared(&parent)) return false;
  const auto has_pair = [&](uint32_t child_id, uint32_t parent_id) {
    return std::ranges::any_of(pairs, [&](KeyColumns pair) {
      const uint32_t own = ordinal_in(child, pair.child);
      const uint32_t other = ordinal_in(parent, pair.parent);
      return child.table->column_id(own) == child_id && parent.table->column_id(other) == parent_id &&
             !child.table->columns[own].is_padded && !parent.table->columns[other].is_padded;
    });
  };
  return std::ranges::any_of(child.table->foreign_keys, [&](const ForeignKey& key) {
    const bool is_to_parent = key.parent == parent.table->id && key.parent_version == parent.table->key_version;
    return is_to_parent && key.columns.size() == pairs.size() && ColumnSet(key.columns).size() == pairs.size() &&
           std::ranges::equal(key.columns, key.parent_columns, has_pair);
  });
}

bool drop_joins_by_foreign_keys(RuleContext& cx) {
  Query& query = cx.query;
  cx.decline("no table is joined by a foreign key alone, unfiltered and with no other column read");
  bool changed = false;
  const auto rewrite = [&](const Node*& root, const ColumnSet& needed) {
    if (scans_foreign_key(*root)) changed |= std::exchange(root, drop_parents(root, needed, query)) != root;
  };
  for (Shared* shared : query.shared_plans()) rewrite(shared->root, ColumnSet(shared->columns));
  rewrite(query.root, result_columns(query));
  return changed;
}

}  // namespace tufa::core
