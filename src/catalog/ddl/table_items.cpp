#include "catalog/ddl/table_items.h"

#include <algorithm>

#include "base/bit_set.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// Words that tufa does not know are passed over. That must swallow neither the next column nor a mistyped constraint.
void check_unknown_word(DdlCursor& in, const TypeScope& scope) {
  if (in.at("NOT") && is_near(in.word(1), "NULL")) {
    in.skip();
    in.fail_typo("NULL");
  }
  if (in.at_any("PRIMARY PRIMARYKEY PRIMARY_KEY") || (in.at("KEY", 1) && is_near(in.word(), "PRIMARY")))
    in.fail_typo("PRIMARY KEY");
  if (in.at("NULL", 1) && is_near(in.word(), "NOT") && !in.at_any("ON SET")) in.fail_typo("NOT NULL");
  if (in.at_any("NOTNULL NOT_NULL")) in.fail_typo("NOT NULL");
  if (is_near(in.word(), "UNIQUE")) in.fail_typo("UNIQUE");
  if (is_near(in.word(), "COLLATE")) in.fail_typo("COLLATE");
  const bool starts_column = in.peek().kind == Tok::NAME && at_known_type(in, scope, 1) && !in.at("ZONE", 2) &&
                             !in.at("BINARY", 1) && !(in.at("CHARACTER", 1) && in.at("SET", 2));
  if (starts_column || (in.at("FOREIGN") && in.at("KEY", 1) && in.peek(2).kind == Tok::OPEN))
    in.fail_typo(", before the next column");
}

void skip_name(DdlCursor& in) {
  do {
    if (!in.at_item_end()) in.skip();
  } while (in.take(Tok::DOT));
}

// A value or a name that follows a word such as DEFAULT, with any casts. It may be spelled like a type or a constraint.
void skip_operand(DdlCursor& in, const TypeScope& scope) {
  in.take(Tok::NOT);
  if (!in.at_item_end()) in.skip();
  while (in.peek().kind == Tok::OPEN || in.peek().kind == Tok::DOT || in.peek().kind == Tok::COLONS) {
    if (TableColumn ignored; in.take(Tok::COLONS)) {
      read_column_type(in, scope, ignored);
    } else {
      in.take(Tok::DOT);
      in.skip();
    }
  }
}

// What follows REFERENCES.
void read_parent(DdlCursor& in, ConstraintItem& item) {
  const auto at_name = [&](int ahead) { return in.peek(ahead).kind == Tok::NAME || in.peek(ahead).keyword; };
  // Such a name as db..t is of no table here.
  int last = 0;
  while (at_name(last) && in.peek(last + 1).kind == Tok::DOT) last += 2;
  if (!at_name(last)) return skip_name(in);
  item.parent = in.path();
  if (in.peek().kind != Tok::OPEN) return;
  item.parent_columns = read_key_columns(in);
  if (item.parent_columns.empty()) item.parent = {};
}

void read_column_clauses(DdlCursor& in, const TypeScope& scope, ColumnItem& item, std::string_view& collation) {
  using enum Constraint::Kind;
  Vec<ConstraintItem> constraints;
  Name name;
  const auto add = [&](Constraint::Kind kind) {
    if (kind != NotNull && kind != Other && in.peek().kind == Tok::OPEN)
      in.fail_typo(", before a constraint that lists its columns");
    constraints.push_back({{.kind = kind, .name = std::exchange(name, {})}, keep({item.column.name}), {}, item.span});
  };
  while (!in.at_item_end()) {
    if (in.take({"CONSTRAINT"})) {
      if (!in.at_any("PRIMARY UNIQUE CHECK")) name = in.name();
    } else if (in.take({"PRIMARY", "KEY"})) {
      add(PrimaryKey);
    } else if (in.take({"UNIQUE"})) {
      add(Unique);
    } else if (in.take({"NOT", "NULL"})) {
      add(NotNull);
    } else if (in.take({"REFERENCES"})) {
      add(Other);
      constraints.back().is_column_clause = true;
      read_parent(in, constraints.back());
    } else if (in.take_any("CHECK DEFAULT")) {
      // ON DELETE SET DEFAULT has no value.
      if (!in.at("ON")) skip_operand(in, scope);
      add(Other);
    } else if (in.take({"SET", "DEFAULT"}) || in.take({"IS", "NOT", "NULL"}) || take_collation(in, collation) ||
               (!constraints.empty() && take_enforcement(in, constraints.back().constraint))) {
      continue;
    } else if (in.take({"BINARY"})) {
      collation = "binary";
    } else if (in.take({"INVISIBLE"})) {
      item.column.is_invisible = true;
    } else if (in.peek(1).kind == Tok::OPEN && in.take(Tok::AS)) {
      item.column.is_generated = true;
    } else if (in.at_any("FIRST AFTER")) {
      item.after = in.name().is("AFTER") ? in.name() : Name();
    } else if (in.take(Tok::USING) && !in.at("INDEX")) {
      in.skip_item();
    } else if (in.take_any("COMMENT COMPRESSION STORAGE ENCODE TABLESPACE")) {
      skip_operand(in, scope);
    } else {
      check_unknown_word(in, scope);
      in.skip();
    }
  }
  item.constraints = constraints.list();
}

}  // namespace

bool is_near(std::string_view word, std::string_view meant) {
  NearestName nearest(word);
  nearest.consider(meant);
  return !nearest.best().empty();
}

// These words are not reserved, so a column can have one for its name.
bool at_constraint(const DdlCursor& in) {
  if (in.at_any("CONSTRAINT")) return true;
  if (in.at_any("PRIMARY FOREIGN")) return in.at("KEY", 1);
  if (in.at("NOT")) return in.at("NULL", 1);
  if (in.at("PERIOD")) return in.at("FOR", 1);
  if (in.at("EXCLUDE")) return in.at("USING", 1) || in.peek(1).kind == Tok::OPEN;
  if (in.at("VECTOR")) return in.at_any("KEY INDEX", 1);
  if (!in.at_any("UNIQUE CHECK KEY INDEX FULLTEXT SPATIAL")) return false;
  const bool lists_columns =
      in.peek(2).kind == Tok::OPEN && (in.peek(3).kind == Tok::NAME || in.peek(3).kind == Tok::OPEN);
  return in.peek(1).kind == Tok::OPEN || in.at_any("KEY INDEX NULLS USING CLUSTERED NONCLUSTERED IF", 1) ||
         in.at("USING", 2) ||
         (lists_columns && !in.at_any("STRUCT ROW MAP UNION ENUM GEOMETRY GEOGRAPHY", 1) && !in.at("MAX", 3));
}

List<Name> read_key_columns(DdlCursor& in, bool is_constraint) {
  in.expect(Tok::OPEN);
  Vec<Name> names;
  bool has_expression = false;
  do {
    // MySQL's name(10) is a prefix of the column. Where prefixes differ, so do values.
    const bool is_prefix =
        in.peek(1).kind == Tok::OPEN && in.peek(2).kind == Tok::NUMBER && in.peek(3).kind == Tok::CLOSE;
    const bool ends_name = in.peek(1).kind == Tok::COMMA || in.peek(1).kind == Tok::CLOSE || is_prefix ||
                           in.at_any("ASC DESC NULLS COLLATE AUTOINCREMENT", 1) ||
                           (in.peek(1).kind == Tok::NAME && lower(in.word(1)).ends_with("_ops"));
    const bool is_column = ends_name && (in.peek().kind == Tok::NAME || in.peek().keyword);
    if (!ends_name && in.peek(1).kind == Tok::NAME &&
        (in.peek(2).kind == Tok::COMMA || in.peek(2).kind == Tok::CLOSE) && is_constraint) {
      in.skip();
      in.fail_typo(",");
    }
    if (is_column) names.push_back(in.name());
    has_expression |= !is_column;
    in.skip_item();
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return has_expression ? List<Name>() : names.list();
}

bool take_enforcement(DdlCursor& in, Constraint& constraint) {
  using enum Constraint::Holds;
  Constraint::Holds holds = Always;
  if (in.take({"NOT", "ENFORCED"}) || in.take_any("DISABLE DISABLED NORELY")) {
    holds = Never;
  } else if (in.take({"NOT", "VALID"}) || in.take({"NOVALIDATE"})) {
    holds = ForNewRows;
  } else if (in.take({"DEFERRABLE"}) || in.take({"INITIALLY", "DEFERRED"})) {
    holds = AtCommit;
  } else if (in.take({"NO", "INHERIT"})) {
    constraint.passes_to_children = false;
  } else if (!in.take({"NOT", "DEFERRABLE"})) {
    return false;
  }
  // Of two doubts the graver stays.
  if (holds != Always) constraint.holds = constraint.holds == Always || constraint.holds == holds ? holds : Never;
  return true;
}

ConstraintItem read_constraint(DdlCursor& in) {
  using enum Constraint::Kind;
  const Span start = in.peek().span;
  ConstraintItem item;
  Constraint& constraint = item.constraint;
  if (in.take({"CONSTRAINT"}) && !at_constraint(in)) {
    item.may_exist = in.take({"IF", "NOT", "EXISTS"});
    constraint.name = in.name();
  }
  if (in.take({"NOT", "NULL"})) {
    constraint.kind = NotNull;
    item.columns = keep({in.name()});
  } else if (in.at_any("PRIMARY UNIQUE KEY INDEX FULLTEXT SPATIAL VECTOR")) {
    constraint.kind = in.at("PRIMARY") ? PrimaryKey : in.at("UNIQUE") ? Unique : Other;
    in.skip();
    in.take_any("KEY INDEX");
    item.may_exist |= in.take({"IF", "NOT", "EXISTS"});
    if (in.peek().kind == Tok::NAME && !in.at_any("NULLS CLUSTERED NONCLUSTERED")) constraint.name = in.name();
    if (in.take({"USING", "INDEX"})) item.index = in.name();
    while (item.index.empty() && in.peek().kind != Tok::OPEN && !in.at_item_end()) in.skip();
    if (item.index.empty()) item.columns = read_key_columns(in, true);
    if (item.index.empty() && item.columns.empty()) constraint.kind = Other;
  } else if (in.at("FOREIGN") && in.at("KEY", 1)) {
    in.skip();
    in.skip();
    if (in.peek().kind == Tok::NAME && in.peek(1).kind == Tok::OPEN) in.skip();
    if (in.peek().kind == Tok::OPEN) item.columns = read_key_columns(in);
    if (in.take({"REFERENCES"})) read_parent(in, item);
  } else if (!in.at_any("FOREIGN CHECK EXCLUDE PERIOD DEFAULT")) {
    in.fail_expected("PRIMARY KEY, UNIQUE, FOREIGN KEY, CHECK or NOT NULL");
  }
  item.span = in.since(start);
  while (!in.at_item_end()) {
    if (in.take({"SET", "DEFAULT"})) continue;
    if (in.take({"INCLUDE"})) {
      item.included = read_key_columns(in);
    } else if (!item.parent.empty() && in.take({"NOT", "FOR", "REPLICATION"})) {
      item.parent = {};
    } else if (in.take_any("REFERENCES TABLESPACE ON PARSER COMMENT DEFAULT FOR CHECK")) {
      skip_name(in);
    } else if (in.peek().kind == Tok::NAME && is_type_name(in.word(1)) && !in.at("ZONE", 2)) {
      in.fail_typo(", before the next column");
    } else if (!take_enforcement(in, constraint)) {
      in.skip();
    }
  }
  return item;
}

ColumnItem read_column(DdlCursor& in, const TypeScope& scope, const TableOptions& table, bool has_type) {
  const Span start = in.peek().span;
  if (in.at("KEY", 1) && in.peek(2).kind == Tok::OPEN) in.fail_typo("PRIMARY KEY, UNIQUE KEY or FOREIGN KEY");
  ColumnItem item{.column = {.name = in.name()}, .span = start};
  if (has_type && (in.at("AS") || (in.at("GENERATED") && in.at("ALWAYS", 1)))) {
    item.column.type = Type::opaque("GENERATED");  // DuckDB takes its type from its expression.
  } else if (has_type) {
    read_column_type(in, scope, item.column);
  }
  std::string_view collation;
  read_column_clauses(in, scope, item, collation);
  if (collation.empty()) collation = table.collation;
  if (!collation.empty()) item.column.type = with_collation(item.column.type, collation);
  return item;
}

bool take_table_option(DdlCursor& in, TableOptions& options) {
  if (in.at_any("CHARSET CHARACTER")) options.collation = {};
  if (take_collation(in, options.collation)) return true;
  if (!in.take({"ENGINE"})) return false;
  in.take(Tok::EQUAL);
  const std::string engine = upper(in.peek().kind == Tok::STRING ? in.string() : in.name().text);
  const bool is_mysql = is_one_of(engine, "INNODB MYISAM ARIA MEMORY HEAP ROCKSDB NDB NDBCLUSTER");
  if (is_mysql && options.collation.empty()) options.collation = mysql_default_collation;
  // Other engines merge several tables, read a remote one, or only sort by their keys.
  options.enforces_keys = is_mysql;
  options.enforces_foreign_keys &= engine == "INNODB";
  options.is_mysql = true;
  return true;
}

void add_constraint(TableDraft& draft, const ConstraintItem& item) {
  Constraint constraint = item.constraint;
  Vec<uint32_t> ids;
  for (const Name& name : constraint.kind == Constraint::Kind::Other ? List<Name>() : item.columns)
    ids.push_back(draft.get(name, item.span).id);
  constraint.columns = ids.list();
  Vec<uint32_t> included;
  for (const Name& name : constraint.is_key() ? item.included : List<Name>())
    included.push_back(draft.get(name, item.span).id);
  constraint.included = included.list();
  // The engine's name for an unnamed one may be the one that is taken.
  const auto may_be_it = [&](const Constraint& other) {
    return other.is_named(constraint.name) || (other.is_key() && (other.is_unnamed || constraint.name.empty() ||
                                                                  constraint.kind == Constraint::Kind::PrimaryKey));
  };
  if (item.may_exist && std::ranges::any_of(draft.constraints, may_be_it)) return;
  if (!item.index.empty()) {
    const auto index = std::ranges::find(draft.constraints, item.index, &Constraint::name);
    if (constraint.name.empty()) constraint.name = item.index;
    if (index == draft.constraints.end() || !index->is_key()) constraint.kind = Constraint::Kind::Other;
    if (index != draft.constraints.end()) {
      constraint.columns = index->columns;
      constraint.included = index->included;
      draft.constraints.erase(index);
    }
  }
  draft.add_constraint(constraint);
}

void inherit_not_null(const TableDraft& parent, TableDraft& child, const Name& column) {
  BitSet has_one;
  for (const Constraint& own : child.constraints) {
    if (own.kind == Constraint::Kind::NotNull && own.forbids_null()) has_one.add(own.columns[0]);
  }
  for (const Constraint& constraint : parent.constraints) {
    if (!constraint.forbids_null() || !constraint.passes_to_children || !parent.options.enforces_not_null) continue;
    for (const Name& name : parent.names_of(constraint.columns)) {
      const TableColumn* own = column.empty() || name == column ? child.find(name) : nullptr;
      if (own == nullptr || has_one.contains(own->id)) continue;
      has_one.add(own->id);
      const bool keeps_name = constraint.kind == Constraint::Kind::NotNull && !constraint.is_unnamed;
      child.add_constraint({.kind = Constraint::Kind::NotNull,
                            .name = keeps_name ? constraint.name : Name(),
                            .columns = keep({own->id})});
    }
  }
}

}  // namespace tufa::core
