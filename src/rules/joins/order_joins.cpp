#include "plan/build.h"
#include "plan/estimates.h"
#include "rules/builtin.h"
#include "rules/joins/parts.h"

namespace tufa::core {
namespace {

const Node* reorder(const Node* node, Query& query) {
  if (!node->contains(Kind::Join)) return node;
  Workspace::check_stack();
  if (const auto* recursion = node->as<Recursion>()) assume_working_rows(*recursion, query);
  if (!starts_join_graph(*node))
    return with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return reorder(input, query); }));
  JoinGraph graph = make_join_graph(*node);
  for (JoinGraph::Relation& relation : graph.relations) relation.plan = reorder(relation.plan, query);
  JoinParts parts(graph, query);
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
    const Node* ordered = reorder(root, cx.query);
    // Shared plans come before their readers. Estimating each now keeps a long chain of them from recursing deeply.
    if (root != cx.query.root) estimate_rows(*ordered, cx.query);
    return ordered;
  });
}

}  // namespace tufa::core
