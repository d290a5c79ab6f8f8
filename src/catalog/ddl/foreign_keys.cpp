#include "catalog/ddl/foreign_keys.h"

#include <algorithm>

namespace tufa::core {
namespace {

// Empty if one is missing.
List<uint32_t> ids_of_columns(TableDraft& table, List<Name> names) {
  Vec<uint32_t> ids;
  for (const Name& name : names) {
    const TableColumn* column = table.find(name);
    if (column == nullptr) return {};
    ids.push_back(column->id);
  }
  return ids.list();
}

List<uint32_t> primary_key_of(const TableDraft& table) {
  const auto found = std::ranges::find(table.constraints, Constraint::Kind::PrimaryKey, &Constraint::kind);
  return found == table.constraints.end() ? List<uint32_t>() : found->columns;
}

}  // namespace

void add_foreign_key(History& history, TableDraft& child, const ConstraintItem& item) {
  if (item.parent.empty() || item.may_exist || !history.is_certain || (item.is_column_clause && child.options.is_mysql))
    return;
  // For a name without a schema, engines differ: some look in the child's own, and some along the search path.
  if (item.parent.size() == 1 && history.catalog.tables_named(item.parent[0], 2).size() != 1) return;
  const Table* found = history.find_strictly(item.parent);
  if (found == nullptr) return;
  TableDraft& parent = history.edit(found->id);
  const ForeignKey key{.columns = ids_of_columns(child, item.columns),
                       .parent = found->id,
                       .parent_columns = item.parent_columns.empty() ? primary_key_of(parent)
                                                                     : ids_of_columns(parent, item.parent_columns),
                       .parent_version = parent.table.key_version};
  // A partition can be dropped or left unchecked by a statement that does not name its table.
  const bool is_enforced =
      parent.options.enforces_foreign_keys && !parent.options.is_partitioned && !child.options.is_partitioned;
  if (is_enforced && !key.columns.empty() && key.columns.size() == key.parent_columns.size())
    child.foreign_keys.push_back({key, item.constraint.name, item.constraint.holds});
}

}  // namespace tufa::core
