#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

bool is_empty(const Node* node) { return node->kind == Kind::Values && node->to<Values>().rows.empty(); }

bool never_holds(const Node& node) {
  const Exprs conjuncts = conjuncts_in(node);
  return conjuncts.size() == 1 && conjuncts[0]->op == Op::False;
}

int64_t probe_zero(List<Value> values, Type /*type*/, const void* /*subject*/) { return values[0].exact == 0 ? 1 : 0; }

bool keeps_no_rows(const Node& node, Literals& literals) {
  const Expr* limit = node.kind == Kind::Sort ? node.to<Sort>().limit : nullptr;
  return limit != nullptr && limit->op == Op::Literal &&
         literals.observe(probe_zero, {&limit->id, 1}, "whether the limit is zero") != 0;
}

const Node* nothing_like(const Node& node) { return make_empty(output_of(node).list()); }

const Node* padded(const Node* kept, const Node& missing, const Query& query) {
  Vec<Computed> nulls;
  output_of(missing).for_each([&](ColumnId id) { nulls.push_back({id, make_null(query.column(id).type)}); });
  return make_project(kept, nulls.list());
}

Rewrite join_with_empty(const Join& join, const Query& query) {
  if (is_empty(join.left()))
    return join.type == JoinType::Full ? padded(join.right(), *join.left(), query) : nothing_like(join);
  if (!is_empty(join.right()) && (!never_holds(join) || join.type == JoinType::Full)) return no_match;
  if (!keeps_unmatched_left_rows(join.type)) return nothing_like(join);
  return join.type == JoinType::Anti ? join.left() : padded(join.left(), *join.right(), query);
}

Rewrite set_op_with_empty(const SetOp& set_op) {
  const auto empties = static_cast<size_t>(std::ranges::count_if(set_op.inputs, is_empty));
  if (empties == 0) return no_match;
  if (empties == set_op.inputs.size() || set_op.type == SetOp::Type::Intersect ||
      (set_op.type == SetOp::Type::Except && is_empty(set_op.input()))) {
    return nothing_like(set_op);
  }
  if (set_op.type == SetOp::Type::Except) return no_match;
  Vec<const Node*> inputs;
  Vec<Columns> sources;
  for (size_t i = 0; i < set_op.inputs.size(); ++i) {
    if (is_empty(set_op.inputs[i])) continue;
    inputs.push_back(set_op.inputs[i]);
    sources.push_back(set_op.sources[i]);
  }
  return make_union(inputs.list(), set_op.columns, sources.list());
}

}  // namespace

Rewrite propagate_empty(const Node& node, RuleContext& cx) {
  if (const auto* join = node.as<Join>()) return join_with_empty(*join, cx.query);
  if (const auto* set_op = node.as<SetOp>()) return set_op_with_empty(*set_op);
  if (!is_empty(node.input()) && !never_holds(node) && !keeps_no_rows(node, cx.query.literals)) return no_match;
  if (node.kind == Kind::Aggregate && node.to<Aggregate>().has_empty_set())
    return cx.decline("a total has a row even for no input");
  return nothing_like(node);
}

}  // namespace tufa::core
