#include <algorithm>

#include "plan/build.h"
#include "plan/dependencies.h"
#include "plan/keys.h"
#include "plan/traverse.h"
#include "rules/builtin.h"

namespace tufa::core {
namespace {

// A key decides only among rows that tie on the keys before it.
List<SortKey> deciding_keys(List<SortKey> keys, const Node& input) {
  constexpr size_t most_keys_tried = 32;
  if (keys.empty() || keys.size() > most_keys_tried) return keys;
  if (is_unique_on(input, {})) return {};
  const Dependencies dependencies(input);
  ColumnSet earlier;
  return filter_list(keys, [&](const SortKey& key) {
    const bool decides = !dependencies.determine(earlier, key.value->id);
    earlier.add(key.value->id);
    return decides;
  });
}

const Node* with_deciding_keys(const Node* node) {
  const auto& sort = node->to<Sort>();
  const List<SortKey> keys = deciding_keys(sort.keys, *node->input());
  if (unchanged(sort.keys, keys)) return node;
  if (keys.empty() && sort.limit == nullptr && sort.offset == nullptr) return node->input();
  Sort* shorter = copy_node(sort);
  shorter->keys = keys;
  return shorter;
}

}  // namespace

bool drop_determined_sort_keys(RuleContext& cx) {
  Query& query = cx.query;
  cx.decline("no sort key follows from those before it");
  const Node* top = query.root;
  while (top->kind == Kind::Project) top = top->input();
  // The result's order and the top Sort's keys must stay the same, or the result would be sorted twice.
  const bool is_sorted = top->kind == Kind::Sort && std::ranges::equal(top->to<Sort>().keys, query.order);
  const List<SortKey> order = deciding_keys(query.order, is_sorted ? *top->input() : *query.root);
  const bool shortened = !unchanged(std::exchange(query.order, order), order);
  return rewrite_roots(query,
                       [](const Node* root) {
                         return transform_up(root, mask_of(Kind::Sort),
                                             [](const Node* node) { return with_deciding_keys(node); });
                       }) ||
         shortened;
}

}  // namespace tufa::core
