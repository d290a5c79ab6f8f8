#include <algorithm>

#include "base/bit_set.h"
#include "catalog/catalog.h"
#include "catalog/column_types.h"
#include "catalog/dump_text.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// The columns and keys of a CREATE TABLE or an ALTER TABLE.
class TableReader {
 public:
  TableReader(DdlCursor& cursor, const Catalog& catalog, const Table& table)
      : in_(cursor), catalog_(catalog), table_(table), columns_(table.columns), start_(cursor.peek().span) {}

  void item() {
    if (in_.at("CONSTRAINT")) {
      in_.skip();
      in_.name();
    } else if (!at_constraint()) {
      return column();
    }
    const bool primary = in_.take({"PRIMARY", "KEY"});
    const bool is_key = primary || in_.take({"UNIQUE"});
    if (is_key) key(primary);
    for (bool holds = is_key; !in_.at_item_end(); in_.skip()) {
      if (in_.at("NOT") && in_.at("ENFORCED", 1) && std::exchange(holds, false)) keys_.pop_back();
    }
  }

  // MySQL gives a table's collation among the options that follow its columns.
  void options() {
    while (in_.peek().kind != Tok::FINISH && !in_.at("CREATE") && !in_.at("INHERITS") && !in_.at("COLLATE")) in_.skip();
    if (!in_.take({"COLLATE"})) return;
    in_.take(Tok::EQUAL);
    const std::string_view collation = read_collation(in_);
    for (uint32_t i = 0; i < columns_.size(); ++i) {
      if (!with_own_collation_.contains(i)) columns_[i].type = with_collation(columns_[i].type, collation);
    }
  }

  // The parent's columns come first.
  void inherit(const Table& parent) {
    Vec<TableColumn> all(parent.columns);
    for (const TableColumn& own : columns_) {
      if (!parent.find_column(own.name)) all.push_back(own);
    }
    columns_ = std::move(all);
  }

  Table finish() {
    table_.columns = columns_.list();
    index_columns(table_, start_);
    Vec<List<uint32_t>> keys(table_.keys);
    for (const Key& key : keys_) {
      Vec<uint32_t> ordinals;
      for (const Name& name : key.columns) ordinals.push_back(get_column(table_, name, key.span));
      for (const uint32_t ordinal : ordinals) columns_[ordinal].not_null |= key.primary;
      // DuckDB's index compares bytes, so it lets in two values that a collation calls equal.
      if (std::ranges::all_of(ordinals, [&](uint32_t ordinal) { return is_hashable(columns_[ordinal].type); }))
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
    if (in_.at("FULLTEXT") || in_.at("SPATIAL")) return in_.at("KEY", 1) || in_.at("INDEX", 1);
    if (in_.at("EXCLUDE")) return in_.at("USING", 1) || in_.peek(1).kind == Tok::OPEN;
    if (in_.at("NOT")) return in_.at("NULL", 1);
    if (!in_.at("KEY") && !in_.at("INDEX")) return false;
    return in_.peek(1).kind == Tok::OPEN || (in_.peek(2).kind == Tok::OPEN && in_.peek(3).kind == Tok::NAME);
  }

  void column() {
    TableColumn column{.name = in_.name()};
    read_column_type(in_, catalog_, column);
    while (!in_.at_item_end()) {
      const bool primary = in_.take({"PRIMARY", "KEY"});
      if (primary || in_.take({"UNIQUE"})) {
        keys_.push_back({keep({column.name}), primary, start_});
      } else if (in_.take({"NOT", "NULL"})) {
        column.not_null = true;
      } else if (in_.take({"COLLATE"})) {
        column.type = with_collation(column.type, read_collation(in_));
        with_own_collation_.add(static_cast<uint32_t>(columns_.size()));
      } else if (!in_.take({"IS", "NOT", "NULL"})) {
        refuse_missing_comma();
        in_.skip();
      }
    }
    columns_.push_back(column);
  }

  // Skipping what follows a type must not swallow the next column.
  void refuse_missing_comma() {
    for (const std::string_view word : {"DEFAULT", "REFERENCES", "CONSTRAINT", "COMMENT", "CHARACTER"}) {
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
  const Catalog& catalog_;
  Table table_;
  Vec<TableColumn> columns_;
  Vec<Key> keys_;
  BitSet with_own_collation_;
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
  if (in.take(Tok::WITH)) in.skip();
  in.expect(Tok::AS);
  view.columns = columns.list();
  const Scanned& statement = in.statement();
  // It is read when a query uses it, so that one view in another engine's SQL does not spoil a whole dump.
  size_t end = statement.tokens.size() - 1;
  if (end > 3 && statement.is_word(statement.tokens[end - 1], "DATA"))
    end -= statement.is_word(statement.tokens[end - 2], "NO") ? 3 : statement.tokens[end - 2].kind == Tok::WITH ? 2 : 0;
  if (end <= in.position()) in.fail_expected("a query");
  view.view = keep(statement.text_of(in.peek().span.through(statement.tokens[end - 1].span)));
}

void read_declared_type(Catalog& catalog, DdlCursor& in) {
  const Name name = in.path().back();
  in.take(Tok::AS);
  const TableColumn like = read_type_definition(in, catalog, name);
  catalog.declared_types[name] = like;
}

// Skipping it would leave the keys of the old table in force, where a CREATE TABLE IF NOT EXISTS follows.
bool drop(Catalog& catalog, DdlCursor& in) {
  in.take({"MATERIALIZED"});
  if (!in.take(Tok::TABLE) && !in.take({"VIEW"})) return false;
  in.take({"IF", "EXISTS"});
  do {
    if (const Table* table = catalog.find_exactly(in.path())) catalog.remove(*table);
  } while (in.take(Tok::COMMA));
  return true;
}

// False for a CREATE of anything but a table, a view or a type.
bool create(Catalog& catalog, DdlCursor& in) {
  const bool replaces = in.take({"OR", "REPLACE"});
  if (in.take({"TYPE"}) || in.take({"DOMAIN"})) {
    read_declared_type(catalog, in);
    return true;
  }
  for (const std::string_view word : {"TEMP", "TEMPORARY", "UNLOGGED", "EXTERNAL", "FOREIGN", "MATERIALIZED"})
    in.take({word});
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
    TableReader reader(in, catalog, table);
    in.expect(Tok::OPEN);
    do {
      if (in.peek().kind != Tok::CLOSE) reader.item();
    } while (in.take(Tok::COMMA));
    in.expect(Tok::CLOSE);
    reader.options();
    if (in.take({"INHERITS"})) {
      in.expect(Tok::OPEN);
      Table parent = catalog.get(in.path(), in.since(start));
      if (in.peek().kind != Tok::CLOSE) refuse(in.peek().span, "a table that INHERITS from several");
      reader.inherit(parent);
      parent.has_children = true;
      catalog.put(parent);
    }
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
  TableReader reader(in, catalog, catalog.get(path, in.since(start)));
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
  const bool concerns_planner = in.take({"CREATE"}) ? create(catalog, in)
                                : in.take({"DROP"}) ? drop(catalog, in)
                                                    : in.take({"ALTER", "TABLE"}) && alter_table(catalog, in);
  if (!concerns_planner && in.position() == 0) {
    static constexpr std::string_view others[] = {
        "ALTER",  "BEGIN", "COMMENT", "COMMIT", "COPY",   "DELIMITER", "END",   "ANALYZE", "CALL", "GRANT",
        "INSERT", "LOCK",  "PRAGMA",  "REVOKE", "SELECT", "SET",       "START", "UNLOCK",  "USE"};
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

void load_ddl(Catalog& catalog, std::string_view dump) {
  const std::string text = without_foreign_syntax(dump);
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
