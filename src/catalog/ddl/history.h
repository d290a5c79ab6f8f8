#pragma once

#include <map>

#include "catalog/ddl/draft.h"
#include "catalog/ddl/loader.h"

namespace tufa::core {

// The catalog while one file's statements change it: what names mean at this point, and the tables being changed.
// The catalog always has each table's name; its columns and keys are up to date only after `publish`.
class History {
 public:
  History(Catalog& changed, const DdlSource& from) : catalog(changed), source(from) {}

  // The table that the engine would find, or null.
  const Table* find_strictly(List<Name> path) const;
  // Or else the one that a query would, since the search path that the file was written for may not be known.
  const Table* find(List<Name> path, Span span);
  // The table that one made under this name would collide with.
  const Table* find_rival(List<Name> path) const;
  // Where a thing that is made under this name goes. Empty for the default schema.
  Name schema_of(List<Name> path) const;
  bool has_constraint(const Name& name, const Name& schema) const;

  // The reference is good until the table is dropped, or `publish` is called.
  TableDraft& edit(TableId id);
  TableDraft& create(List<Name> path);
  // An empty draft in the place of a view. The views that read it keep the columns that they had.
  TableDraft& replace_view(TableId id);
  void rename(TableDraft& draft, List<Name> path);
  // With its descendants, and with `cascades` the views that read them.
  void drop(TableId id, bool cascades);
  void adopt(TableDraft& parent, TableDraft& child, Span span);
  void disown(TableDraft& parent, TableDraft& child);
  // Each once, parents before their children.
  std::vector<TableDraft*> descendants(const TableDraft& draft);
  // A cube holds rows of the table as it was.
  void forget_cubes_of(const Table& table);
  void publish();

  // Says that the statement being read is about this table, which is unusable if the rest cannot be read.
  TableDraft& concern(TableDraft& draft);
  // Fails for a change in code that may or may not run.
  void require_certain(Span span) const;

  Catalog& catalog;
  const DdlSource& source;
  List<Name> search_path;
  std::optional<List<Name>> search_path_after_commit;
  bool has_databases = false;  // It has said USE, so its schemas are MySQL's databases.
  // Of the statement being read.
  std::vector<TableId> concerned;
  std::optional<Failure> scan_failure;  // Its tokens end where this arose.
  bool is_certain = true;

 private:
  const Table* find_in_schema(const Name& schema, const Name& name) const;
  void give_name(Table& table, List<Name> path);
  void publish_with_children(TableId id);

  std::map<TableId, TableDraft> drafts_;
};

}  // namespace tufa::core
