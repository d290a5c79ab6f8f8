#include "rules/joins/layouts.h"

namespace tufa::core {

int8_t layout_of(const JoinParts::Part& relation) {
  const Node* node = relation.plan;
  while (node->kind == Kind::Filter || node->kind == Kind::Project || node->kind == Kind::Barrier) node = node->input();
  std::optional<ColumnId> key;
  if (const auto* scan = node->as<Scan>()) {
    if (scan->table->replicated) return Layouts::everywhere;
    const List<uint32_t> stored = scan->table->partitioned_by;
    const auto found = stored.size() == 1 ? std::ranges::find(scan->ordinals, stored[0]) : scan->ordinals.end();
    if (found != scan->ordinals.end()) key = scan->columns[found - scan->ordinals.begin()];
  } else if (const auto* aggregate = node->as<Aggregate>(); aggregate != nullptr && aggregate->keys.size() == 1) {
    key = aggregate->keys[0];
  }
  const auto* own = key ? std::ranges::find(relation.classes, *key, &JoinParts::Class::column) : relation.classes.end();
  return own != relation.classes.end() ? static_cast<int8_t>(own->index) : Layouts::anywhere;
}

}  // namespace tufa::core
