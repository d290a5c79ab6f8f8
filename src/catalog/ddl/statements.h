#pragma once

#include "catalog/ddl/cursor.h"
#include "catalog/ddl/history.h"
#include "catalog/ddl/script.h"

// Each of these applies one kind of statement. The cursor stands after its object, such as TABLE.
namespace tufa::core {

enum class Outcome : uint8_t { Applied, OfNoConcern, UnknownTable };

Outcome create_table(History& history, DdlCursor& in, const ScriptStatement& statement);
// For a CREATE TABLE that may or may not run: the tables that it INHERITS from lose their keys.
Outcome doubt_parents(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome select_into(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome create_view(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome alter_table(History& history, DdlCursor& in, const ScriptStatement& statement);  // Or a view.
Outcome rename_tables(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome drop_tables(History& history, DdlCursor& in, const ScriptStatement& statement);  // Or views.

Outcome create_index(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome alter_index(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome drop_indexes(History& history, DdlCursor& in, const ScriptStatement& statement);

// Or domains.
Outcome create_type(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome alter_type(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome drop_types(History& history, DdlCursor& in, const ScriptStatement& statement);

// Or databases.
Outcome alter_schema(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome drop_schemas(History& history, DdlCursor& in, const ScriptStatement& statement);
Outcome use_schema(History& history, DdlCursor& in, const ScriptStatement& statement);  // Or SET search_path.

// The name in a CREATE TABLE or a CREATE VIEW, and what has it already.
struct NewName {
  List<Name> path;
  Span span;
  const Table* rival = nullptr;
  bool is_kept = false;  // IF NOT EXISTS leaves the rival as it is.
};
NewName read_new_name(const History& history, DdlCursor& in, const ScriptStatement& statement);
// Makes the table that the statement concerns, in place of its rival if it may.
TableDraft& create_named(History& history, const NewName& name, const ScriptStatement& statement);

// Reads the new name, which stays in the table's schema unless it gives one.
void rename_table(History& history, TableDraft& draft, DdlCursor& in);

// What DROP CONSTRAINT or DROP INDEX may mean by this name.
std::vector<Constraint*> find_constraints(TableDraft& draft, const Name& name, bool may_be_absent, bool names_index);
// Also drops their copies in the table's descendants.
void drop_with_children(History& history, TableDraft& draft, const std::vector<Constraint*>& dropped);
// `meant` is what the old name may mean. If that is not certain, they go, as a later DROP could not find them.
void rename_constraints(TableDraft& draft, const std::vector<Constraint*>& meant, const Name& old_name,
                        const Name& new_name);

// Removes the types of that schema, and the columns that have them.
void drop_types_in(History& history, const Name& schema);

}  // namespace tufa::core
