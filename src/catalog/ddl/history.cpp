#include "catalog/ddl/history.h"

#include <algorithm>
#include <set>

#include "catalog/ddl/views.h"

namespace tufa::core {

Name History::schema_of(List<Name> path) const {
  const Name schema = path.size() > 1 ? path[path.size() - 2] : search_path.empty() ? Name() : search_path[0];
  return is_default_schema(schema) ? Name() : schema;
}

const Table* History::find_in_schema(const Name& schema, const Name& name) const {
  return catalog.find_in_schema(is_default_schema(schema) ? Name() : schema, name);
}

const Table* History::find_rival(List<Name> path) const {
  const Table* exact = catalog.find_exactly(path);
  if (path.size() > 2 || (exact != nullptr && exact->schema() == schema_of(path))) return exact;
  return find_in_schema(schema_of(path), path.back());
}

const Table* History::find_strictly(List<Name> path) const {
  const Table* table = find_rival(path);
  for (size_t i = 1; table == nullptr && path.size() == 1 && i < search_path.size(); ++i)
    table = find_in_schema(search_path[i], path[0]);
  return table;
}

const Table* History::find(List<Name> path, Span span) {
  if (const Table* table = find_strictly(path)) return table;
  const Table* table = catalog.find_declared(path, span);
  // A provider's table becomes the catalog's own, so that it can be changed.
  return table == nullptr || catalog.find_exactly(table->path) == table ? table : &catalog.put(*table);
}

bool History::has_constraint(const Name& name, const Name& schema) const {
  return std::ranges::any_of(catalog.tables(), [&](const Table* table) {
    const auto draft = drafts_.find(table->id);
    const List<Constraint> constraints = draft != drafts_.end()          ? draft->second.constraints
                                         : table->declaration != nullptr ? table->declaration->constraints
                                                                         : List<Constraint>();
    return table->schema() == schema &&
           std::ranges::any_of(constraints, [&](const Constraint& each) { return each.is_named(name); });
  });
}

TableDraft& History::edit(TableId id) { return drafts_.try_emplace(id, *catalog.find_by_id(id)).first->second; }

// A name stays as it was written, and plans use it so, unless tables in two schemas would then have the same.
void History::give_name(Table& table, List<Name> path) {
  const Name schema = schema_of(path);
  table.path = path;
  table.implied_schema = path.size() == 1 ? schema : Name();
  const auto is_other = [&](const Table* named) { return named->id != table.id; };
  if (path.size() > 1 || std::ranges::none_of(catalog.tables_named(path[0], 2), is_other)) return;
  if (!schema.empty()) table.path = keep({schema, path[0]});
  for (const Table* other : catalog.tables_at({}, path[0])) {
    if (!is_other(other) || other->schema().empty()) continue;
    Table& qualified = edit(other->id).table;
    qualified.path = keep({other->implied_schema, other->path[0]});
    catalog.update(qualified);
  }
}

TableDraft& History::create(List<Name> path) {
  Table table{.id = catalog.reserve_id()};
  give_name(table, path);
  catalog.update(table);
  return edit(table.id);
}

TableDraft& History::replace_view(TableId id) {
  publish();
  const Table& old = *catalog.find_by_id(id);
  std::optional<List<TableColumn>> columns;
  for (const Table* reader : catalog.tables()) {
    const auto reads_old = [&](const ViewSource& read) { return read.original->id == id && read.view_columns.empty(); };
    if (std::ranges::none_of(reader->view_sources, reads_old)) continue;
    try {
      if (!columns) columns = source.describe(catalog, old);
    } catch (const Failure&) {
      break;  // No query could read the old one, so none has seen its columns.
    }
    Vec<ViewSource> sources(reader->view_sources);
    for (ViewSource& read : sources) read.view_columns = reads_old(read) ? *columns : read.view_columns;
    edit(reader->id).table.view_sources = sources.list();
  }
  drafts_.erase(id);
  catalog.update({.path = old.path, .id = id, .implied_schema = old.implied_schema});
  return edit(id);
}

void History::rename(TableDraft& draft, List<Name> path) {
  forget_cubes_of(draft.table);
  give_name(draft.table, path);
  catalog.update(draft.table);
}

void History::drop(TableId id, bool cascades) {
  std::set<TableId> dropped{id};
  for (const TableDraft* descendant : descendants(edit(id))) dropped.insert(descendant->table.id);
  const auto is_dropped = [&](const ViewSource& read) { return dropped.contains(read.original->id); };
  for (size_t before = 0; cascades && std::exchange(before, dropped.size()) < dropped.size();) {
    for (const Table* table : catalog.tables()) {
      if (std::ranges::any_of(table->view_sources, is_dropped)) dropped.insert(table->id);
    }
  }
  for (const TableId each : dropped) {
    for (const TableId parent : edit(each).parents) {
      if (!dropped.contains(parent)) std::erase(edit(parent).children, each);
    }
    forget_cubes_of(edit(each).table);
    drafts_.erase(each);
    catalog.remove(each);
  }
}

void History::adopt(TableDraft& parent, TableDraft& child, Span span) {
  const std::vector<TableDraft*> below = descendants(child);
  if (&parent == &child || std::ranges::find(below, &parent) != below.end())
    refuse(span, "a table that inherits from itself");
  if (std::ranges::find(child.parents, parent.table.id) != child.parents.end()) return;
  parent.children.push_back(child.table.id);
  child.parents.push_back(parent.table.id);
}

void History::disown(TableDraft& parent, TableDraft& child) {
  std::erase(parent.children, child.table.id);
  std::erase(child.parents, parent.table.id);
  for (const TableColumn& column : parent.columns()) {
    if (TableColumn* own = child.find(column.name)) own->is_inherited = false;
  }
}

std::vector<TableDraft*> History::descendants(const TableDraft& draft) {
  std::vector<TableDraft*> found;
  std::set<TableId> seen;
  const auto add_children_of = [&](const TableDraft& parent) {
    for (const TableId child : parent.children) {
      if (seen.insert(child).second) found.push_back(&edit(child));
    }
  };
  add_children_of(draft);
  for (size_t next = 0; next < found.size();) add_children_of(*found[next++]);
  return found;
}

void History::forget_cubes_of(const Table& table) {
  std::erase_if(catalog.cubes, [&](const StoredCube& cube) {
    const auto is_it = [&](List<Name> path) { return path.back() == table.path.back(); };
    return std::ranges::any_of(names_in_from(cube.definition), is_it);
  });
}

void History::publish_with_children(TableId id) {
  Workspace::check_stack();
  const auto draft = drafts_.extract(id);
  if (draft.empty()) return;
  for (const TableId child : draft.mapped().children) publish_with_children(child);
  catalog.update(draft.mapped().finish(catalog));
}

void History::publish() {
  // What holds for a table depends on its descendants.
  std::vector<TableId> changed;
  changed.reserve(drafts_.size());
  for (const auto& [id, draft] : drafts_) changed.push_back(id);
  for (size_t next = 0; next < changed.size(); ++next) {
    for (const TableId parent : edit(changed[next]).parents) {
      if (!drafts_.contains(parent)) changed.push_back(edit(parent).table.id);
    }
  }
  for (const TableId id : changed) publish_with_children(id);
}

TableDraft& History::concern(TableDraft& draft) {
  concerned.push_back(draft.table.id);
  if (scan_failure) throw Failure(*scan_failure);
  return draft;
}

void History::require_certain(Span span) const {
  if (!is_certain) refuse(span, "this change, in code that may or may not run,");
}

}  // namespace tufa::core
