#include <algorithm>

#include "base/limits.h"
#include "catalog/catalog.h"
#include "catalog/ddl_cursor.h"
#include "parser/parser.h"

namespace tufa::core {
namespace {

// The columns and keys of a CREATE TABLE or an ALTER TABLE.
class TableReader {
 public:
  TableReader(DdlCursor& cursor, const Table& table)
      : in_(cursor), table_(table), columns_(table.columns), start_(cursor.peek().span) {}

  void item() {
    if (in_.at("CONSTRAINT")) {
      in_.skip();
      in_.name();
    } else if (!at_constraint()) {
      return column();
    }
    const bool primary = in_.take({"PRIMARY", "KEY"});
    if (primary || in_.take({"UNIQUE"})) key(primary);
    while (!in_.at_item_end()) in_.skip();
  }

  Table finish() {
    table_.columns = columns_.list();
    index_columns(table_, start_);
    Vec<List<uint32_t>> keys(table_.keys);
    for (const Key& key : keys_) {
      Vec<uint32_t> ordinals;
      for (const Name& name : key.columns) ordinals.push_back(get_column(table_, name, key.span));
      for (const uint32_t ordinal : ordinals) columns_[ordinal].not_null |= key.primary;
      keys.push_back(ordinals.list());
    }
    table_.keys = keys.list();
    return table_;
  }

 private:
  struct Key {
    List<Name> columns;
    bool primary;
    Span span;
  };

  // These words are not reserved, so a column can have one for its name.
  bool at_constraint() const {
    if (in_.at("PRIMARY") || in_.at("FOREIGN")) return in_.at("KEY", 1);
    if (in_.at("UNIQUE") || in_.at("CHECK"))
      return in_.peek(1).kind == Tok::OPEN || in_.at("KEY", 1) || in_.at("INDEX", 1);
    if (!in_.at("KEY") && !in_.at("INDEX")) return false;
    return in_.peek(1).kind == Tok::OPEN || (in_.peek(2).kind == Tok::OPEN && in_.peek(3).kind == Tok::NAME);
  }

  void column() {
    TableColumn column{.name = in_.name()};
    column.type = in_.type();
    while (!in_.at_item_end()) {
      const bool primary = in_.take({"PRIMARY", "KEY"});
      if (primary || in_.take({"UNIQUE"})) {
        keys_.push_back({keep({column.name}), primary, start_});
      } else if (in_.take({"NOT", "NULL"})) {
        column.not_null = true;
      } else if (!in_.take({"IS", "NOT", "NULL"})) {
        refuse_missing_comma();
        in_.skip();
      }
    }
    columns_.push_back(column);
  }

  // Skipping what follows a type must not swallow the next column.
  void refuse_missing_comma() {
    for (const std::string_view word : {"DEFAULT", "REFERENCES", "CONSTRAINT", "COLLATE", "COMMENT", "CHARACTER"}) {
      if (!in_.at(word)) continue;
      in_.skip();
      return;
    }
    if (in_.peek().kind != Tok::NAME || !in_.peek(1).keyword) return;
    const std::string_view next = in_.statement().text_of(in_.peek(1).span);
    if (is_type_name(next) && !equal_ignoring_case(next, "CHARACTER")) in_.fail_expected(", before the next column");
  }

  void key(bool primary) {
    while (in_.peek().kind != Tok::OPEN && !in_.at_item_end()) in_.skip();
    const Span start = in_.peek().span;
    in_.expect(Tok::OPEN);
    Vec<Name> names;
    do {
      names.push_back(in_.name());
      while (!in_.at_item_end()) in_.skip();
    } while (in_.take(Tok::COMMA));
    in_.expect(Tok::CLOSE);
    keys_.push_back({names.list(), primary, in_.since(start)});
  }

  DdlCursor& in_;
  Table table_;
  Vec<TableColumn> columns_;
  Vec<Key> keys_;
  Span start_;
};

void read_view(DdlCursor& in, Table& view) {
  Vec<TableColumn> columns;
  if (in.take(Tok::OPEN)) {
    do {
      columns.push_back({.name = in.name()});
    } while (in.take(Tok::COMMA));
    in.expect(Tok::CLOSE);
  }
  in.expect(Tok::AS);
  view.columns = columns.list();
  const Scanned& statement = in.statement();
  const Span query = in.peek().span.through(statement.tokens.back().span);
  if (parse_query(statement, in.position(), 0, Limits().nesting).parameters > 0) {
    fail(Code::InvalidQuery, query, "a view cannot have parameters");
  }
  view.view = keep(statement.text_of(query));
}

// False for a CREATE of anything but a table or a view.
bool create(Catalog& catalog, DdlCursor& in) {
  const bool replaces = in.take({"OR", "REPLACE"});
  for (const std::string_view word : {"TEMP", "TEMPORARY", "UNLOGGED", "EXTERNAL", "MATERIALIZED"}) in.take({word});
  const bool is_view = in.take({"VIEW"});
  if (!is_view && !in.take(Tok::TABLE)) return false;
  const bool may_exist = in.take({"IF", "NOT", "EXISTS"});
  const Span start = in.peek().span;
  Table table{.path = in.path()};
  if (!replaces && catalog.find_exactly(table.path) != nullptr) {
    if (may_exist) return true;
    fail(Code::DuplicateName, in.since(start), format("{} is already in the catalog", excerpt(table.full_name())),
         "write CREATE OR REPLACE to replace it");
  }
  if (is_view) {
    read_view(in, table);
  } else {
    if (in.peek().kind == Tok::AS)
      refuse(in.peek().span, "CREATE TABLE ... AS", "list the columns, or use CREATE VIEW");
    TableReader reader(in, table);
    in.expect(Tok::OPEN);
    do {
      if (in.peek().kind != Tok::CLOSE) reader.item();
    } while (in.take(Tok::COMMA));
    in.expect(Tok::CLOSE);
    table = reader.finish();
    if (table.columns.empty()) fail(Code::BadCatalog, in.since(start), "a table needs a column");
  }
  catalog.put(table);
  return true;
}

// Skipping a change to columns or constraints could leave a key or a NOT NULL in force that no longer holds.
bool alter_table(Catalog& catalog, DdlCursor& in) {
  in.take({"IF", "EXISTS"});
  in.take({"ONLY"});
  const Span start = in.peek().span;
  const List<Name> path = in.path();
  const bool changes_column = in.at("ALTER") && (in.at("DROP", 2) || in.at("DROP", 3) || in.at("TYPE", 2) ||
                                                 in.at("TYPE", 3) || in.at("TYPE", 4) || in.at("TYPE", 5));
  const auto refuse_change = [&] {
    refuse(in.peek().span, "an ALTER TABLE that drops, renames or retypes", "give the table's final CREATE TABLE");
  };
  if (changes_column || in.at("DROP") || in.at("RENAME") || in.at("MODIFY") || in.at("CHANGE")) refuse_change();
  if (!in.at("ADD")) return false;
  TableReader reader(in, catalog.get(path, in.since(start)));
  do {
    if (!in.take({"ADD"})) refuse_change();
    in.take({"COLUMN"});
    reader.item();
  } while (in.take(Tok::COMMA));
  catalog.put(reader.finish());
  return true;
}

void read_statement(Catalog& catalog, const Scanned& statement) {
  DdlCursor in(statement);
  const bool concerns_planner =
      in.take({"CREATE"}) ? create(catalog, in) : in.take({"ALTER", "TABLE"}) && alter_table(catalog, in);
  if (!concerns_planner && in.position() == 0) {
    static constexpr std::string_view others[] = {"ALTER",  "BEGIN",  "COMMENT", "COMMIT", "DROP",
                                                  "GRANT",  "INSERT", "LOCK",    "PRAGMA", "REVOKE",
                                                  "SELECT", "SET",    "START",   "UNLOCK", "USE"};
    if (std::ranges::none_of(others, [&](std::string_view word) { return in.at(word); })) {
      in.fail_expected("CREATE TABLE, CREATE VIEW or ALTER TABLE");
    }
  }
  catalog.skipped_statements += concerns_planner ? 0 : 1;
  // Whatever was skipped must not hide the next statement.
  for (size_t i = std::max<size_t>(in.position(), 1); i + 1 < statement.tokens.size(); ++i) {
    const Token& next = statement.tokens[i + 1];
    if (statement.is_word(statement.tokens[i], "CREATE") &&
        (next.kind == Tok::TABLE || statement.is_word(next, "VIEW"))) {
      fail(Code::Syntax, statement.tokens[i].span, "unexpected CREATE", "end the statement before it with ;");
    }
  }
}

}  // namespace

void load_ddl(Catalog& catalog, std::string_view text) {
  Arena& lasting = catalog.begin_file();
  for (size_t position = 0;;) {
    Arena tokens;
    const Workspace scanning(tokens);
    Scanner scanner(text, position);
    if (scanner.at_end()) return;
    const Scanned statement = scanner.next_statement();
    position = scanner.position();
    const Workspace building(lasting);
    read_statement(catalog, statement);
  }
}

}  // namespace tufa::core
