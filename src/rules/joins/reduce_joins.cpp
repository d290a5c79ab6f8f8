#include <algorithm>

#include "plan/build.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/joins/duplicates.h"

// Removes or weakens joins and DISTINCTs, given which columns are read above them and whether duplicates matter there.
namespace tufa::core {
namespace {

bool is_plain_distinct(const Node& node) {
  const auto* aggregate = node.as<Aggregate>();
  return aggregate != nullptr && aggregate->sets.empty() && !aggregate->keys.empty() && aggregate->calls.empty() &&
         node.hints == nullptr;
}

// If it merges values that are equal but not identical, such as 0.0 and -0.0, removing it would expose both.
bool merges_only_identical_rows(const Aggregate& distinct, const Query& query) {
  return std::ranges::all_of(distinct.keys,
                             [&](ColumnId key) { return equal_means_identical(query.column(key).type); });
}

// A column that is never NULL in a match is NULL in exactly the padded rows.
const Node* as_anti_join(const Filter& filter, const ColumnSet& needed) {
  const auto* join = filter.input()->as<Join>();
  if (join == nullptr || join->type != JoinType::Left) return nullptr;
  const ColumnSet& right = output_of(*join->right());
  const auto [tests, rest] = split_movable(filter.conjuncts, [&](const Expr& each) {
    return each.op == Op::IsNull && each.arg(0).is_column() && each.columns.subset_of(right) &&
           each.columns.subset_of(not_null_columns(*join->right()) | null_rejected_by(join->conjuncts));
  });
  if (tests.empty() || needed.intersects(right) || columns_of(rest).intersects(right)) return nullptr;
  return make_filter(rejoin(*join, JoinType::Anti, join->left(), join->right(), join->conjuncts), rest);
}

const Node* simpler_join(const Join& join, const ColumnSet& needed, Duplicates duplicates) {
  const auto is_read = [&](const Node* side) { return needed.intersects(output_of(*side)); };
  // A left join yields each left row at least once. If duplicates do not matter, that is the left input itself.
  if (join.type == JoinType::Left && duplicates != Duplicates::Count && !is_read(join.right())) return join.left();
  for (const size_t side : {1, 0}) {
    const Node* distinct = join.inputs[side];
    if (join.type == JoinType::Inner && join.hints == nullptr && is_plain_distinct(*distinct) && !is_read(distinct) &&
        matches_at_most_once(*distinct, join.conjuncts))
      return make_join(JoinType::Semi, join.inputs[1 - side], distinct, join.conjuncts);
  }
  return nullptr;
}

const Node* reduce(const Node* node, const ColumnSet& needed, Duplicates duplicates, const Query& query) {
  if ((node->kinds & mask_of(Kind::Join, Kind::Aggregate)) == 0) return node;
  Workspace::check_stack();
  const Node* simpler = nullptr;
  if (const auto* filter = node->as<Filter>()) {
    simpler = as_anti_join(*filter, needed);
  } else if (const auto* join = node->as<Join>()) {
    simpler = simpler_join(*join, needed, duplicates);
  } else if (duplicates == Duplicates::DoNotCount && is_plain_distinct(*node) &&
             merges_only_identical_rows(node->to<Aggregate>(), query)) {
    simpler = node->input();
  }
  if (simpler != nullptr) return reduce(simpler, needed, duplicates, query);
  ColumnSet& below = *make<ColumnSet>(used_columns(*node));
  if (!passed_inputs(*node).empty()) below |= needed;
  size_t position = 0;
  return with_inputs(*node, map_list(node->inputs, [&](const Node* input) {
    return reduce(input, below, duplicates_below(*node, position++, duplicates), query);
  }));
}

}  // namespace

bool reduce_joins_and_distincts(RuleContext& cx) {
  Query& query = cx.query;
  cx.decline("each join's columns or number of matches is needed, and so is each DISTINCT");
  bool changed = false;
  const auto rewrite = [&](const Node*& root, const ColumnSet& needed) {
    changed |= std::exchange(root, reduce(root, needed, Duplicates::Count, query)) != root;
  };
  for (Shared* shared : query.shared_plans()) rewrite(shared->root, ColumnSet(shared->columns));
  rewrite(query.root, result_columns(query));
  return changed;
}

}  // namespace tufa::core
