#include <algorithm>

#include "catalog/ddl/foreign_keys.h"
#include "catalog/ddl/statements.h"
#include "catalog/ddl/table_items.h"
#include "catalog/ddl/views.h"

namespace tufa::core {
namespace {

bool at_query(const DdlCursor& in, size_t ahead = 0) {
  while (in.peek(ahead).kind == Tok::OPEN) ++ahead;
  return in.at("SELECT", ahead);
}

class TableReader {
 public:
  TableReader(History& history, DdlCursor& in, TableDraft& draft)
      : history_(history), in_(in), draft_(draft), scope_{history.catalog, history.search_path} {}

  void read() {
    const bool is_partition = in_.take({"PARTITION", "OF"});
    const bool is_typed = !is_partition && in_.take({"OF"});
    if (is_partition) inherit(in_);
    if (is_typed) take_fields();
    if (in_.at_any("LIKE CLONE")) return copy_columns(true);
    const bool has_items = in_.peek().kind == Tok::OPEN;
    if (!has_items && !is_partition && !is_typed) in_.fail_expected("(");
    // Its parents' columns come first, and its collation is that of its own.
    DdlCursor after = in_;
    if (has_items) after.skip();
    if (after.peek().kind == Tok::COMMA) after.fail_typo("; after the table's last )");
    read_options(after);
    if (has_items) read_items(!is_partition && !is_typed);
    for (const TableId parent : draft_.parents) inherit_not_null(history_.edit(parent), draft_);
  }

 private:
  TableDraft& other_table(DdlCursor& in) {
    const Span start = in.peek().span;
    const List<Name> path = in.path();
    const Table* table = history_.find(path, in.since(start));
    TableDraft& other = history_.edit((table != nullptr ? *table : history_.catalog.get(path, in.since(start))).id);
    if (!other.table.view.empty() || &other == &draft_)
      refuse(in.since(start), "a table that is made like a view, or like itself");
    if (!other.table.why_unusable.empty())
      fail(Code::Unsupported, in.since(start), format("it has the columns of {}, which cannot be used", dotted(path)));
    return other;
  }

  void inherit(DdlCursor& in) {
    const Span start = in.peek().span;
    TableDraft& parent = other_table(in);
    history_.adopt(parent, draft_, in.since(start));
    for (TableColumn column : parent.columns()) {
      column.is_inherited = true;
      if (draft_.find(column.name) == nullptr) draft_.add_column(column, in.since(start));
    }
  }

  void take_fields() {
    const Span start = in_.peek().span;
    const List<Name> path = in_.path();
    const DeclaredType* type = history_.catalog.find_type(path, history_.search_path, in_.since(start));
    if (type == nullptr || !type->like.type.is_struct())
      refuse(in_.since(start), "a table OF a type whose fields are not known");
    for (const Field& field : type->like.type.fields())
      draft_.add_column({.name = Name(field.name), .type = field.type, .is_unsigned = type->like.is_unsigned}, start);
    draft_.options.of_type = type->id;
  }

  // MySQL's LIKE copies everything, and PostgreSQL's the keys and generated values only where it says so.
  void copy_columns(bool copies_keys) {
    const Span start = in_.peek().span;
    in_.skip();
    const TableDraft& model = other_table(in_);
    if (copies_keys) draft_.options.collation = model.options.collation;
    bool copies_generated = copies_keys;
    while (in_.at_any("INCLUDING EXCLUDING")) {
      if (in_.at_any("ALL INDEXES", 1)) copies_keys = in_.at("INCLUDING");
      if (in_.at_any("ALL GENERATED", 1)) copies_generated = in_.at("INCLUDING");
      in_.skip();
      in_.skip();
    }
    for (TableColumn column : model.columns()) {
      column.is_inherited = false;
      column.is_generated &= copies_generated;
      draft_.add_column(column, in_.since(start));
    }
    for (Constraint constraint : model.constraints) {
      if (!constraint.is_key() || !copies_keys || !model.options.enforces_keys) continue;
      // MySQL keeps a copy's name, and PostgreSQL gives it a new one.
      constraint.is_unnamed = true;
      add_constraint(draft_,
                     {constraint, model.names_of(constraint.columns), {}, start, model.names_of(constraint.included)});
    }
    inherit_not_null(model, draft_);
  }

  void read_options(DdlCursor& in) {
    while (!in.at_end()) {
      if (in.take({"INHERITS"})) {
        in.expect(Tok::OPEN);
        do {
          inherit(in);
        } while (in.take(Tok::COMMA));
        in.expect(Tok::CLOSE);
      } else if (in.take({"PARTITION", "BY"})) {
        draft_.options.is_partitioned = true;
      } else if (in.take({"DISABLE"}) || in.take_any("DISTSTYLE DISTKEY SORTKEY") || in.take({"USING", "DELTA"})) {
        draft_.options.enforces_foreign_keys = false;
      } else if (is_near(in.word(), "INHERITS")) {
        in.fail_typo("INHERITS");
      } else if (in.peek().kind == Tok::CLOSE) {
        in.fail_typo("; after the table's last )");
      } else if (!take_table_option(in, draft_.options)) {
        in.skip();
      }
    }
  }

  void read_items(bool have_types) {
    Vec<ConstraintItem> constraints;
    in_.expect(Tok::OPEN);
    do {
      if (in_.peek().kind == Tok::CLOSE) break;
      if (at_constraint(in_)) {
        constraints.push_back(read_constraint(in_));
      } else if (in_.at("LIKE") && !at_known_type(in_, scope_, 1)) {
        copy_columns(false);
      } else {
        const ColumnItem item = read_column(in_, scope_, draft_.options, have_types);
        TableColumn* known = have_types ? draft_.find(item.column.name) : &draft_.get(item.column.name, item.span);
        if (have_types && (known == nullptr || !std::exchange(known->is_inherited, false)))
          draft_.add_column(item.column, item.span);
        constraints.append(item.constraints);
      }
    } while (in_.take(Tok::COMMA));
    in_.expect(Tok::CLOSE);
    const auto is_primary = [](const ConstraintItem& item) {
      return item.constraint.kind == Constraint::Kind::PrimaryKey;
    };
    if (const List<ConstraintItem> primary = filter_list(constraints.list(), is_primary); primary.size() > 1)
      fail(Code::Unsupported, primary[1].span, "the table has two primary keys", "write one PRIMARY KEY (a, b)");
    for (const ConstraintItem& item : constraints) add_constraint(draft_, item);
    for (const ConstraintItem& item : constraints) add_foreign_key(history_, draft_, item);
  }

  History& history_;
  DdlCursor& in_;
  TableDraft& draft_;
  TypeScope scope_;
};

// Rows may be added later, so nothing that holds for the query's is a fact of the table: no key, and no NOT NULL.
Outcome create_from_query(History& history, const NewName& name, const ScriptStatement& statement,
                          FunctionRef<void(Table&)> read_query) {
  // The query may read the table that it replaces.
  List<TableColumn> columns;
  std::optional<Failure> failure;
  try {
    Table view{.path = name.path};
    read_query(view);
    history.publish();
    view.view_sources = sources_of(history, view.view);
    columns = history.source.describe(history.catalog, view);
  } catch (const Typo&) {
    throw;
  } catch (const Failure& cause) {
    failure = {cause.code, cause.span.known() ? cause.span : name.span, cause.message, cause.hint};
  }
  TableDraft& draft = create_named(history, name, statement);
  if (failure && !history.source.is_strict) failure->code = Code::Unsupported;
  if (failure) throw Failure(*failure);
  for (const TableColumn& column : columns) {
    if (draft.find(column.name) != nullptr)
      refuse(name.span, format("a table from a query with two columns named {}", excerpt(column.name.text)),
             "give one an alias");
    draft.add_column(column, name.span);
  }
  return Outcome::Applied;
}

}  // namespace

NewName read_new_name(const History& history, DdlCursor& in, const ScriptStatement& statement) {
  const bool may_exist = in.take({"IF", "NOT", "EXISTS"});
  const Span start = in.peek().span;
  // SQLite takes a string for a name.
  List<Name> path = in.peek().kind == Tok::STRING ? keep({Name(in.string())}) : in.path();
  if (path.size() == 1 && !statement.schema.empty()) path = keep({history.search_path[0], path[0]});
  const Table* rival = history.find_rival(path);
  return {path, in.since(start), rival,
          may_exist && rival != nullptr && !may_differ_by_case(rival->path.back(), path.back())};
}

TableDraft& create_named(History& history, const NewName& name, const ScriptStatement& statement) {
  const bool is_temporary = statement.has_modifier("TEMP TEMPORARY");
  if (name.rival != nullptr) {
    const TableDraft& rival = history.edit(name.rival->id);
    const bool are_views = is_one_of(statement.object, "VIEW") && !rival.table.view.empty();
    const bool says_so = statement.has_modifier("REPLACE ALTER") || is_one_of(statement.verb, "ALTER");
    if (are_views && says_so && rival.table.why_unusable.empty())
      return history.concern(history.replace_view(rival.table.id));
    // A temporary table goes with its session or its transaction, and a view with whatever it needs.
    const bool may_be_gone = rival.options.is_temporary || (are_views && history.catalog.has_unseen_changes);
    if (says_so || may_be_gone || !rival.table.why_unusable.empty()) {
      history.drop(rival.table.id, false);
    } else if (std::ranges::equal(rival.table.path, name.path)) {
      history.concerned.push_back(rival.table.id);
      if (is_temporary) refuse(name.span, "a temporary table that hides another");
      if (may_differ_by_case(rival.table.path.back(), name.path.back()))
        refuse(name.span, "a second table of this name in another letter case");
      fail(Code::DuplicateName, name.span, format("{} is already in the catalog", dotted(name.path)),
           "write CREATE OR REPLACE to replace it");
    }
  }
  TableDraft& draft = history.create(name.path);
  draft.options.is_temporary = is_temporary;
  return history.concern(draft);
}

Outcome create_table(History& history, DdlCursor& in, const ScriptStatement& statement) {
  const NewName name = read_new_name(history, in, statement);
  if (name.is_kept) return Outcome::Applied;
  if (at_query(in) || in.has_later("AS SELECT")) {
    return create_from_query(history, name, statement, [&](Table& view) {
      if (in.peek().kind == Tok::OPEN && !at_query(in)) view.columns = read_column_names(in);
      while (!at_query(in) && !in.take(Tok::AS)) in.skip();
      view.view = read_query_text(in, false);
    });
  }
  TableDraft& draft = create_named(history, name, statement);
  // A foreign or an external table holds whatever its source does.
  draft.options.enforces_not_null = std::ranges::all_of(statement.modifiers, [](std::string_view modifier) {
    return is_one_of(modifier, "OR REPLACE GLOBAL LOCAL TEMP TEMPORARY UNLOGGED");
  });
  draft.options.is_mysql = statement.is_surely_mysql;
  if (statement.is_surely_mysql) draft.options.collation = mysql_default_collation;
  TableReader(history, in, draft).read();
  return Outcome::Applied;
}

Outcome doubt_parents(History& history, DdlCursor& in, const ScriptStatement& /*statement*/) {
  while (!in.at_end() && !in.at("INHERITS")) in.step();
  if (!in.take({"INHERITS"}) || !in.take(Tok::OPEN)) return Outcome::OfNoConcern;
  do {
    if (const Table* parent = history.find(in.path(), {})) history.edit(parent->id).options.enforces_keys = false;
  } while (in.take(Tok::COMMA));
  return Outcome::Applied;
}

Outcome select_into(History& history, DdlCursor& in, const ScriptStatement& statement) {
  const Scanned& text = in.statement();
  while (in.peek().kind != Tok::INTO) in.skip();
  const Span before{statement.span.begin, in.peek().span.begin};
  in.skip();
  in.take_any("TEMP TEMPORARY UNLOGGED");
  in.take(Tok::TABLE);
  const NewName name = read_new_name(history, in, statement);
  return create_from_query(history, name, statement, [&](Table& view) {
    view.view = keep(format("{}{}", text.text_of(before), text.text_of({name.span.end, statement.span.end})));
  });
}

}  // namespace tufa::core
