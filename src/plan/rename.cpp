#include "plan/rename.h"

#include <algorithm>

#include "plan/map_members.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

class Renamer {
 public:
  Renamer(List<Renaming> renamings, const Query& query) : renamings_(renamings), query_(query) {
    for (const Renaming& renaming : renamings) old_ids_.add(renaming.from);
  }

  const Node* rename_tree(const Node& node) const {
    Workspace::check_stack();
    const Nodes inputs = map_list(node.inputs, [&](const Node* input) {
      return output_of(*input).intersects(old_ids_) ? rename_tree(*input) : input;
    });
    return with_inputs(*rename_members(node), inputs);
  }

  const Node* rename_members(const Node& node) const {
    return map_members<Role::Evaluated, Role::Computed, Role::Defined, Role::Read, Role::Passed, Role::Selected>(
        node, [&](const auto& value) { return renamed(value); });
  }

 private:
  ColumnId renamed(ColumnId id) const {
    return old_ids_.contains(id) ? std::ranges::find(renamings_, id, &Renaming::from)->to : id;
  }

  ColumnSet renamed(const ColumnSet& columns) const { return ColumnSet(renamed(columns.list())); }

  // Unlike substitute, this keeps what is known about an expression, since its meaning stays the same.
  const Expr* renamed(const Expr* expr) const {
    if (expr == nullptr || !expr->columns.intersects(old_ids_)) return expr;
    if (expr->is_column()) return query_.reference(renamed(expr->id));
    Workspace::check_stack();
    const Expr* result = with_args(*expr, renamed(expr->args));
    result->simplified = expr->simplified;
    return expr->redundancy == Redundancy::None ? result : with_redundancy(*result, expr->redundancy);
  }

  SortKey renamed(const SortKey& key) const { return {renamed(key.value), key.descending, key.nulls_first}; }
  Computed renamed(const Computed& column) const { return {renamed(column.id), renamed(column.value)}; }

  Call renamed(const Call& call) const {
    Call result = map_exprs(call, [&](const Expr* expr) { return renamed(expr); });
    result.output = renamed(call.output);
    return result;
  }

  template <class T>
  std::optional<T> renamed(const std::optional<T>& item) const {
    return item ? std::optional(renamed(*item)) : std::nullopt;
  }

  template <class T>
  List<T> renamed(List<T> items) const {
    return map_list(items, [&](const T& item) { return renamed(item); });
  }

  template <class T>
  List<List<T>> renamed(List<List<T>> lists) const {
    return map_lists(lists, [&](const T& item) { return renamed(item); });
  }

  List<Renaming> renamings_;
  const Query& query_;
  ColumnSet old_ids_;
};

}  // namespace

const Node* rename_columns(const Node& root, List<Renaming> renamings, const Query& query) {
  return renamings.empty() ? &root : Renamer(renamings, query).rename_tree(root);
}

const Node* rename_everywhere(const Node& root, List<Renaming> renamings, const Query& query) {
  const Renamer renamer(renamings, query);
  return transform_up(&root, all_kinds, [&](const Node* node) { return renamer.rename_members(*node); });
}

Columns columns_defined_in(const Node& root) {
  Vec<ColumnId> defined;
  for_each_node(root, all_kinds, [&](const Node& node) { add_defined_columns(node, defined); });
  return defined.list();
}

const Node* copy_with_new_columns(const Node& root, List<Renaming> renamings, Query& query) {
  ColumnSet given;
  for (const Renaming& renaming : renamings) given.add(renaming.from);
  Vec<Renaming> all(renamings);
  for (const ColumnId id : columns_defined_in(root)) {
    if (!given.contains(id)) all.push_back({id, query.copy_column(id)});
  }
  return rename_everywhere(root, all.list(), query);
}

}  // namespace tufa::core
