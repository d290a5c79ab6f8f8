#include <algorithm>

#include "plan/build.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

bool is_union(const Node* node) { return node->kind == Kind::SetOp && node->to<SetOp>().type == SetOp::Type::Union; }

}  // namespace

Rewrite merge_unions(const Node& node, RuleContext& cx) {
  if (!is_union(&node)) return no_match;
  if (std::ranges::none_of(node.inputs, is_union)) return cx.decline("no branch is a UNION ALL itself");
  const auto& outer = node.to<SetOp>();
  Vec<const Node*> inputs;
  Vec<Columns> sources;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!is_union(node.inputs[i])) {
      inputs.push_back(node.inputs[i]);
      sources.push_back(outer.sources[i]);
      continue;
    }
    const auto& inner = node.inputs[i]->to<SetOp>();
    inputs.append(inner.inputs);
    for (const Columns branch : inner.sources) {
      sources.push_back(
          map_list(outer.sources[i], [&](ColumnId id) { return branch[position_in(inner.columns, id)]; }));
    }
  }
  return make_union(inputs.list(), outer.columns, sources.list());
}

}  // namespace tufa::core
