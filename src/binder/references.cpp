#include "binder/references.h"

#include "binder/bind.h"

namespace tufa::core {

void note_named_column(ColumnId column, const Binding& binding) {
  References& references = *binding.query.references;
  references.columns.add(column);
  if (binding.view_depth == 0) references.own_columns.add(column);
}

void note_excluded_column(ColumnPlace place, const Binding& binding) {
  if (binding.view_depth == 0) binding.query.references->own_excluded_columns.add(place.id());
}

void note_table(const Table& table, const Scan& scan, const Binding& binding) {
  binding.query.references->mentions.push_back({&table, binding.view_depth == 0, &scan});
}

void note_view(const Table& view, List<OutputColumn> columns, Relation& relation, const Binding& binding) {
  const bool is_own = binding.view_depth == 0;
  // The names are the view's, whatever the alias says. The ids are the relation's, since those all differ.
  Vec<OutputColumn> own(is_own ? columns : List<OutputColumn>());
  for (size_t i = 0; i < own.size(); ++i) own[i].id = relation.id(i);
  binding.query.references->mentions.push_back({&view, is_own, nullptr, own.list()});
}

void note_renaming(Columns from, Columns to, const Binding& binding) {
  for (size_t i = 0; i < from.size(); ++i) binding.query.references->renamings.push_back({from[i], to[i]});
}

void note_join_condition(const Condition& on, const Binding& binding) {
  for (const Expr* conjunct : concat(on.plain, on.rest)) binding.query.references->join_conjuncts.insert(conjunct);
}

void note_named_windows(Block& block) {
  // Only once, or windows in the subqueries of windows would double the work at each level.
  std::unordered_set<const ast::Select*>& noted = block.query.references->with_windows_noted;
  if (block.select->windows.empty() || noted.contains(block.select)) return;
  block.clause = Clause::WindowArgument;
  block.sees_aliases = false;
  for (const ast::NamedWindow& named : block.select->windows) {
    const ast::Window& window = *named.window;
    bind_all(window.partition, block);
    for (const ast::SortItem& item : window.order) bind_expr(*item.value, block);
    if (window.frame == nullptr) continue;
    for (const ast::Expr* offset : {window.frame->start.offset, window.frame->end.offset}) {
      if (offset != nullptr) bind_expr(*offset, block);
    }
  }
  noted.insert(block.select);
}

}  // namespace tufa::core
