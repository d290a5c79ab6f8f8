#include "rules/sorts/limits.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/simplify/simplifier.h"

namespace tufa::core {
namespace {

const Node* cut_early(const Node* node, const Sort& partial, Query& query);

const Node* cut(const Node* node, const Sort& partial, Query& query) {
  const Node* deeper = cut_early(node, partial, query);
  return deeper != node || node->kind == Kind::Values ? deeper : copy_node(partial, node);
}

// The first rows of a union are among the first of each branch.
const Node* cut_branches(const SetOp& set_op, const Sort& partial, Query& query) {
  const Columns* sources = set_op.sources.data();
  return with_inputs(set_op, map_list(set_op.inputs, [&](const Node* branch) {
                       Sort* own = copy_node(partial);
                       own->keys = map_list(partial.keys, [&](SortKey key) {
                         key.value = query.reference((*sources)[position_in(set_op.columns, key.value->id)]);
                         return key;
                       });
                       ++sources;
                       return cut(branch, *own, query);
                     }));
}

// Pushes `partial` below the unions, the left joins and the engine's operators that allow it in `node`. Returns `node`
// itself if there are none.
const Node* cut_early(const Node* node, const Sort& partial, Query& query) {
  Workspace::check_stack();
  if (const auto* set_op = node->as<SetOp>())
    return set_op->type == SetOp::Type::Union ? cut_branches(*set_op, partial, query) : node;
  if (const auto* custom = node->as<Custom>()) {
    if (!custom->traits->passes_limits || !used_columns(partial).subset_of(output_of(*node->input()))) return node;
    Vec<const Node*> inputs(node->inputs);
    inputs[0] = cut(inputs[0], partial, query);
    return with_inputs(*node, inputs.list());
  }
  // Either yields one row or more for each row of its first input.
  const bool is_left_join = node->kind == Kind::Join && node->to<Join>().type == JoinType::Left;
  if (!is_left_join && node->kind != Kind::Project) return node;
  if (!used_columns(partial).subset_of(output_of(*node->input()))) return node;
  if (!is_left_join) return with_input(*node, cut_early(node->input(), partial, query));
  return with_inputs(*node, keep({cut(node->left(), partial, query), node->right()}));
}

}  // namespace

const Sort* partial_sort(const Sort& sort, Literals& literals) {
  if (sort.limit == nullptr) return nullptr;
  Sort* partial = copy_node(sort);
  partial->partial = true;
  partial->offset = nullptr;
  if (sort.offset == nullptr) return partial;
  partial->limit = simplify(make_expr(Op::Add, TypeId::BigInt, {sort.limit, sort.offset}), literals);
  const bool overflows =
      partial->limit->op != Op::Literal && sort.limit->op == Op::Literal && sort.offset->op == Op::Literal;
  return overflows ? nullptr : partial;
}

bool push_limits(RuleContext& cx) {
  Query& query = cx.query;
  cx.decline("no limit is over a UNION ALL, or over a left join whose left side has its keys");
  const auto push = [&](const Node* node) {
    if ((node->kinds & mask_of(Kind::Join, Kind::SetOp, Kind::Custom)) == 0) return node;
    const Sort* partial = partial_sort(node->to<Sort>(), query.literals);
    return partial == nullptr ? node : with_input(*node, cut_early(node->input(), *partial, query));
  };
  return rewrite_roots(query, [&](const Node* root) { return transform_up(root, mask_of(Kind::Sort), push); });
}

// If the upper sort's keys are a prefix of the lower one's, the lower sort with the smaller limit does for both.
Rewrite merge_limits(const Node& node, RuleContext& cx) {
  const auto& upper = node.to<Sort>();
  const auto* lower = node.input()->as<Sort>();
  if (lower == nullptr || lower->partial || upper.partial) return no_match;
  if (upper.keys.size() > lower->keys.size() || !std::ranges::equal(upper.keys, lower->keys.first(upper.keys.size())))
    return cx.decline("the two orders differ");
  const auto is_known = [](const Expr* count) { return count != nullptr && count->op == Op::Literal; };
  if (upper.offset != nullptr || !is_known(upper.limit) || (lower->limit != nullptr && !is_known(lower->limit)))
    return cx.decline("the upper one has an offset, or a count is not known");
  if (lower->limit != nullptr && cx.query.literals.order(lower->limit->id, upper.limit->id) <= 0) return lower;
  Sort* merged = copy_node(*lower);
  merged->limit = upper.limit;
  return merged;
}

}  // namespace tufa::core
