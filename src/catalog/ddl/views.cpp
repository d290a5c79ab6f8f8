#include "catalog/ddl/views.h"

#include <algorithm>
#include <set>

#include "catalog/ddl/statements.h"

namespace tufa::core {
namespace {

std::string quoted_name(const Name& name) { return quote(name.text, '"'); }

// Where the query ends, as a position among the tokens.
size_t end_of_query(const DdlCursor& in) {
  DdlCursor rest = in;
  for (; !rest.at_end(); rest.skip()) {
    const bool is_clause =
        (rest.at_any("CHECK CASCADED LOCAL READ NO", 1) && rest.at_any("CHECK OPTION ONLY DATA SCHEMA", 2)) ||
        (rest.at("DATA", 1) && rest.peek(2).kind == Tok::FINISH);
    if (rest.at("WITH") && is_clause) break;
  }
  return rest.position();
}

List<const Table*> all_under(List<ViewSource> sources, const Catalog& catalog) {
  Vec<const Table*> found;
  std::set<TableId> seen;
  const auto add = [&](List<ViewSource> more) {
    for (const ViewSource& source : more) {
      const Table* now = catalog.find_by_id(source.original->id);
      if (now == nullptr) now = catalog.find_exactly(source.original->path);
      if (now != nullptr && seen.insert(now->id).second) found.push_back(now);
    }
  };
  add(sources);
  // The list grows as it is read.
  size_t next = 0;
  while (next < found.size()) add(found[next++]->view_sources);
  return found.list();
}

}  // namespace

List<TableColumn> read_column_names(DdlCursor& in) {
  Vec<TableColumn> columns;
  in.expect(Tok::OPEN);
  do {
    columns.push_back({.name = in.name()});
  } while (in.take(Tok::COMMA));
  in.expect(Tok::CLOSE);
  return columns.list();
}

std::string_view read_query_text(DdlCursor& in, bool is_mysql) {
  const size_t end = end_of_query(in);
  if (end == in.position()) in.fail_typo("a query");
  const Scanned& statement = in.statement();
  return is_mysql ? keep(translate_mysql_query(in, end))
                  : keep(statement.text_of(in.peek().span.through(statement.tokens[end - 1].span)));
}

List<List<Name>> names_in_from(std::string_view query) {
  // What the text between a pair of brackets has come to.
  enum class Clause : uint8_t { None, Select, From };
  Arena tokens;
  std::optional<Workspace> scanning(tokens);
  const Scanned statement = Scanner(query).next_statement();
  scanning.reset();
  std::vector<Clause> clauses{Clause::None};
  // The names of WITH clauses, and the depth of brackets at which each is known.
  std::vector<std::pair<Name, size_t>> defined;
  std::vector<std::pair<Name, size_t>> being_defined;
  Vec<List<Name>> paths;
  bool expects_table = false;
  Tok previous = Tok::FINISH;
  for (DdlCursor in(statement); !in.at_end();) {
    const Tok kind = in.peek().kind;
    if (expects_table && kind == Tok::NAME && !in.at("ONLY")) {
      Vec<Name> path;
      do {
        path.push_back(in.name());
      } while (in.peek(1).kind == Tok::NAME && in.take(Tok::DOT));
      const bool is_defined =
          path.size() == 1 && std::ranges::any_of(defined, [&](const auto& each) { return each.first == path[0]; });
      if (in.peek().kind != Tok::OPEN && !is_defined) paths.push_back(path.list());
      expects_table = false;
      continue;
    }
    if (kind == Tok::NAME && in.at("AS", 1) && in.peek(2).kind == Tok::OPEN && clauses.back() == Clause::None)
      being_defined.emplace_back(statement.name_of(in.peek()), clauses.size());
    if (kind == Tok::OPEN || kind == Tok::OPEN_BRACKET) clauses.push_back(expects_table ? Clause::From : Clause::None);
    if ((kind == Tok::CLOSE || kind == Tok::CLOSE_BRACKET) && clauses.size() > 1) {
      clauses.pop_back();
      std::erase_if(defined, [&](const auto& each) { return each.second > clauses.size(); });
      if (!being_defined.empty() && being_defined.back().second == clauses.size()) {
        defined.push_back(being_defined.back());
        being_defined.pop_back();
      }
    }
    if (in.at_any("SELECT WHERE GROUP HAVING WINDOW ORDER VALUES")) clauses.back() = Clause::Select;
    if (kind == Tok::WITH && expects_table) clauses.back() = Clause::None;
    // EXTRACT and IS DISTINCT FROM also have that word.
    const bool starts_from = kind == Tok::FROM && previous != Tok::DISTINCT &&
                             (clauses.back() != Clause::None || previous == Tok::FINISH || previous == Tok::OPEN);
    if (starts_from) clauses.back() = Clause::From;
    expects_table = starts_from || kind == Tok::JOIN || kind == Tok::TABLE ||
                    (kind == Tok::COMMA && clauses.back() == Clause::From) ||
                    (expects_table && (kind == Tok::OPEN || in.at("ONLY")));
    previous = kind;
    in.step();
  }
  return paths.list();
}

List<ViewSource> sources_of(History& history, std::string_view query) {
  Vec<ViewSource> sources;
  for (const List<Name> path : names_in_from(query)) {
    const Table* table = history.find_strictly(path);
    if (table == nullptr && path.size() == 1) {
      const std::vector<const Table*> named = history.catalog.tables_named(path.back());
      if (named.size() == 1) table = named[0];
    }
    if (table != nullptr) sources.push_back({path, table});
  }
  return sources.list();
}

Outcome create_view(History& history, DdlCursor& in, const ScriptStatement& statement) {
  const NewName name = read_new_name(history, in, statement);
  if (name.is_kept) return Outcome::Applied;
  if (!history.is_certain && name.rival != nullptr) {
    history.concerned.push_back(name.rival->id);
    history.require_certain(name.span);
  }
  const TableId id = create_named(history, name, statement).table.id;
  const List<TableColumn> columns = in.peek().kind == Tok::OPEN ? read_column_names(in) : List<TableColumn>();
  if (!in.has_later("AS")) in.fail_typo("AS");
  while (!in.take(Tok::AS)) in.skip();
  std::string_view text =
      read_query_text(in, statement.is_surely_mysql || statement.has_modifier("ALGORITHM DEFINER SQL"));
  if (statement.has_modifier("RECURSIVE")) {
    text = keep(format("WITH RECURSIVE {0} ({1}) AS ({2}) SELECT * FROM {0}", quoted_name(name.path.back()),
                       join(columns, ", ", [](const TableColumn& column) { return quoted_name(column.name); }), text));
  }
  history.publish();
  const List<ViewSource> sources = sources_of(history, text);
  TableDraft& draft = history.edit(id);
  for (const TableColumn& column : columns) draft.add_column(column, name.span);
  draft.table.view = text;
  draft.table.view_sources = sources;
  draft.table.is_materialized = statement.has_modifier("MATERIALIZED");
  if (draft.table.is_materialized) draft.table.made_from = all_under(sources, history.catalog);
  history.catalog.update(draft.table);
  return Outcome::Applied;
}

}  // namespace tufa::core
