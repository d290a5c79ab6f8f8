#pragma once

#include "catalog/ddl/column_types.h"
#include "catalog/ddl/draft.h"

// Columns, constraints and options, as CREATE TABLE and ALTER TABLE both write them.
namespace tufa::core {

// A constraint whose columns may not have been read yet.
struct ConstraintItem {
  Constraint constraint;
  List<Name> columns;
  Name index;  // After USING INDEX.
  Span span;
  List<Name> included = {};
  bool may_exist = false;
  List<Name> parent = {};          // Of a foreign key, whose kind is Other.
  List<Name> parent_columns = {};  // None stands for its primary key.
  bool is_column_clause = false;
};

struct ColumnItem {
  TableColumn column;
  Span span;
  List<ConstraintItem> constraints;
  std::optional<Name> after;  // MySQL's place for it. Empty for FIRST.
};

// Whether `word` looks like a typo of `meant`, or is it.
bool is_near(std::string_view word, std::string_view meant);

bool at_constraint(const DdlCursor& in);
ConstraintItem read_constraint(DdlCursor& in);
// A name, then a type unless the column has one from elsewhere, then constraints.
ColumnItem read_column(DdlCursor& in, const TypeScope& scope, const TableOptions& table, bool has_type = true);
// The columns of a key or an index. Empty where it has an expression.
List<Name> read_key_columns(DdlCursor& in, bool is_constraint = false);
// Reads a phrase such as NOT ENFORCED or DEFERRABLE, if one is here.
bool take_enforcement(DdlCursor& in, Constraint& constraint);
// Reads one of MySQL's options that bears on keys or text, if one is here.
bool take_table_option(DdlCursor& in, TableOptions& options);

void add_constraint(TableDraft& draft, const ConstraintItem& item);
// Gives `child` the NOT NULLs that `parent` has on that column, or on all of them.
void inherit_not_null(const TableDraft& parent, TableDraft& child, const Name& column = {});

}  // namespace tufa::core
