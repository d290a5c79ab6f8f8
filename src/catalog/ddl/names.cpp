#include "catalog/ddl/statements.h"

// Statements that take names away or give new ones, to tables and to whole schemas.
namespace tufa::core {
namespace {

std::vector<TableId> tables_in(const History& history, const Name& schema) {
  std::vector<TableId> found;
  for (const Table* table : history.catalog.tables()) {
    if (table->schema() == schema) found.push_back(table->id);
  }
  return found;
}

Name read_schema_name(DdlCursor& in) {
  const Name name = in.peek().kind == Tok::STRING ? Name(in.string()) : in.path().back();
  return is_default_schema(name) ? Name() : name;
}

}  // namespace

void rename_table(History& history, TableDraft& draft, DdlCursor& in) {
  const Span start = in.peek().span;
  List<Name> path = in.path();
  const Table& table = draft.table;
  if (path.size() == 1 && table.path.size() > 1) {
    path = concat(table.path.first(table.path.size() - 1), path);
  } else if (path.size() == 1 && !(table.schema() == history.schema_of(path))) {
    path = keep({table.schema().empty() ? Name("public") : table.schema(), path[0]});
  }
  if (const Table* rival = history.find_rival(path); rival != nullptr && rival->id != table.id) {
    history.concerned.push_back(rival->id);
    fail(Code::DuplicateName, in.since(start), format("{} is already in the catalog", dotted(path)));
  }
  history.rename(draft, path);
}

Outcome rename_tables(History& history, DdlCursor& in, const ScriptStatement& /*statement*/) {
  do {
    history.concerned.clear();
    const Span start = in.peek().span;
    const List<Name> path = in.path();
    const Table* table = history.find(path, in.since(start));
    if (!in.take({"TO"})) in.fail_typo("TO");
    if (table == nullptr) {
      if (!history.catalog.has_unseen_changes && history.is_certain) history.catalog.get(path, start);
      in.path();
      continue;
    }
    TableDraft& draft = history.concern(history.edit(table->id));
    history.require_certain(start);
    rename_table(history, draft, in);
  } while (in.take(Tok::COMMA));
  return Outcome::Applied;
}

Outcome drop_tables(History& history, DdlCursor& in, const ScriptStatement& statement) {
  const bool may_be_absent = in.take({"IF", "EXISTS"});
  const bool cascades = in.has_later("CASCADE");
  const Span start = in.peek().span;
  do {
    const List<Name> path = in.path();
    const Table* table = may_be_absent ? history.find_strictly(path) : history.find(path, in.since(start));
    // mysqldump drops a table and a view of each name, and only the one that exists goes.
    if (table == nullptr || (table->why_unusable.empty() && table->view.empty() == is_one_of(statement.object, "VIEW")))
      continue;
    if (statement.has_modifier("TEMPORARY") && !history.edit(table->id).options.is_temporary) continue;
    if (history.is_certain) {
      history.drop(table->id, cascades);
    } else {
      history.concerned.push_back(table->id);
    }
  } while (in.take(Tok::COMMA));
  if (!history.concerned.empty()) history.require_certain(start);
  return Outcome::Applied;
}

Outcome drop_schemas(History& history, DdlCursor& in, const ScriptStatement& statement) {
  in.take({"IF", "EXISTS"});
  // Without CASCADE, PostgreSQL drops only an empty schema. In MySQL a schema is a database, and goes whole.
  const bool is_database = is_one_of(statement.object, "DATABASE");
  if (!statement.is_mysql && !history.has_databases && (is_database || !in.has_later("CASCADE")))
    return Outcome::OfNoConcern;
  do {
    const Name schema = read_schema_name(in);
    if (is_database && schema.empty()) continue;
    if (!history.is_certain) {
      history.concerned = tables_in(history, schema);
      history.require_certain(statement.span);
    }
    for (const TableId id : tables_in(history, schema)) {
      if (history.catalog.find_by_id(id) != nullptr) history.drop(id, true);
    }
    drop_types_in(history, schema);
  } while (in.take(Tok::COMMA));
  return Outcome::Applied;
}

Outcome alter_schema(History& history, DdlCursor& in, const ScriptStatement& /*statement*/) {
  const Name schema = read_schema_name(in);
  if (!in.take({"RENAME", "TO"})) return Outcome::OfNoConcern;
  const Name new_name = in.name();
  for (const TableId id : tables_in(history, schema)) {
    TableDraft& draft = history.edit(id);
    const List<Name> path = keep({new_name, draft.table.path.back()});
    if (const Table* rival = history.find_rival(path); rival != nullptr && rival->id != id)
      fail(Code::DuplicateName, in.peek().span, format("{} is already in the catalog", dotted(path)));
    history.rename(draft, path);
  }
  for (auto& [name, type] : history.catalog.declared_types) {
    if (type.schema == schema) type.schema = is_default_schema(new_name) ? Name() : new_name;
  }
  return Outcome::Applied;
}

Outcome use_schema(History& history, DdlCursor& in, const ScriptStatement& statement) {
  history.has_databases |= is_one_of(statement.verb, "USE");
  bool is_local = false;
  if (is_one_of(statement.verb, "RESET DISCARD")) {
    if (!in.take_any("search_path ALL")) return Outcome::OfNoConcern;
  } else if (is_one_of(statement.verb, "SELECT")) {
    in.path();
    if (!in.take(Tok::OPEN) || !equal_ignoring_case(in.string(), "search_path") || !in.take(Tok::COMMA))
      return Outcome::OfNoConcern;
    is_local = in.at("TRUE", 2);
  } else if (is_one_of(statement.verb, "SET")) {
    is_local = in.at("LOCAL");
    in.take_any("SESSION LOCAL");
    if (!in.take_any("search_path SCHEMA")) return Outcome::OfNoConcern;
    if (!in.take({"TO"})) in.take(Tok::EQUAL);
  } else if (in.at_any("ROLE WAREHOUSE") && in.peek(1).kind != Tok::FINISH) {
    return Outcome::OfNoConcern;
  } else if (in.peek(1).kind == Tok::NAME) {
    in.take_any("SCHEMA DATABASE");
  }
  Vec<Name> path;
  while (!in.at_end()) {
    // DuckDB has the whole list in one string.
    const std::string_view names = in.peek().kind == Tok::STRING ? in.string() : in.path().back().text;
    for (const std::string_view name : split(names, ',')) {
      if (!trim(name).empty() && !is_one_of(trim(name), "$user \"$user\" pg_catalog pg_temp"))
        path.push_back(Name(trim(name)));
    }
    if (is_one_of(statement.verb, "SELECT") || !in.take(Tok::COMMA)) break;
  }
  if (!is_local || !history.search_path_after_commit)
    history.search_path_after_commit = is_local ? std::optional(history.search_path) : std::nullopt;
  history.search_path = path.list();
  return is_one_of(statement.verb, "SELECT") ? Outcome::OfNoConcern : Outcome::Applied;
}

}  // namespace tufa::core
