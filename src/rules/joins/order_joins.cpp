#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/joins/duplicates.h"
#include "rules/joins/parts.h"

namespace tufa::core {
namespace {

// Those that are read above the graph or by any of its conditions.
const ColumnSet& columns_read(const JoinGraph& graph, const ColumnSet& needed) {
  ColumnSet& read = *make<ColumnSet>(needed);
  for (const JoinGraph::Predicate& predicate : graph.predicates) read |= predicate.conjunct->columns;
  for (const JoinGraph::Relation& relation : graph.relations) {
    if (relation.join != nullptr) read |= columns_of(relation.join->conjuncts);
  }
  for (const List<JoinGraph::Member> members : graph.classes) {
    for (const JoinGraph::Member& member : members) read.add(member.column);
  }
  return read;
}

const Node* reorder(const Node* node, const ColumnSet& needed, Duplicates duplicates, Query& query) {
  if (!node->contains(Kind::Join)) return node;
  Workspace::check_stack();
  if (const auto* recursion = node->as<Recursion>()) assume_working_rows(*recursion, query);
  if (!starts_join_graph(*node)) {
    const ColumnSet& read = *make<ColumnSet>(needed | used_columns(*node));
    size_t position = 0;
    return with_inputs(*node, map_list(node->inputs, [&](const Node* input) {
      return reorder(input, read, duplicates_below(*node, position++, duplicates), query);
    }));
  }
  JoinGraph graph = make_join_graph(*node);
  for (JoinGraph::Relation& relation : graph.relations) {
    if (!relation.plan->contains(Kind::Join)) continue;
    const Duplicates own = relation.join != nullptr ? duplicates_below(*relation.join, 1, duplicates) : duplicates;
    relation.plan = reorder(relation.plan, columns_read(graph, needed), own, query);
  }
  JoinParts parts(graph, needed, duplicates != Duplicates::Count, query);
  join_by_dynamic_programming(parts);
  join_greedily(parts);
  return parts[parts.size() - 1].plan;
}

}  // namespace

bool order_joins(RuleContext& cx) {
  if (cx.query.options.keep_join_order) {
    cx.decline("keepJoinOrder is set");
    return false;
  }
  return rewrite_roots(cx.query, [&](const Node* root) {
    const Node* ordered =
        reorder(root, root == cx.query.root ? result_columns(cx.query) : output_of(*root), Duplicates::Count, cx.query);
    // Shared plans come before their readers. Estimating each now keeps a long chain of them from recursing deeply.
    if (root != cx.query.root) estimate_rows(*ordered, cx.query);
    return ordered;
  });
}

}  // namespace tufa::core
