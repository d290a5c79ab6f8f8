#include "check/outline.h"

#include <algorithm>

#include "binder/table_mentions.h"
#include "catalog/ddl/cursor.h"
#include "parser/parser.h"
#include "parser/request.h"

namespace tufa::core {
namespace {

using Effect = NameChange::Effect;

// False at the end of the statement.
bool skip_to(DdlCursor& in, std::string_view words) {
  while (!in.at_end() && !in.at_any(words)) in.skip();
  return !in.at_end();
}

// A name may run into a byte-order mark or a wide blank, which the scanner knows.
std::string_view first_word(std::string_view text) {
  const auto ends_word = [](char c) { return !in_word(c) || (c & 0x80) != 0; };
  return {text.begin(), std::ranges::find_if(text, ends_word)};
}

ObjectName read_name(DdlCursor& in, bool is_type = false) {
  const Span start = in.peek().span;
  ObjectName name{.is_type = is_type};
  for (const Name& part : in.path()) name.parts.emplace_back(part.text);
  name.span = in.since(start);
  return name;
}

// Without the clauses that follow it, such as WITH NO DATA and WITH LOCAL CHECK OPTION.
Span span_of_query(const DdlCursor& in) {
  const Scanned& statement = in.statement();
  size_t end = statement.tokens.size() - 1;
  const auto is_closing_word = [&](const Token& token) {
    return is_one_of(statement.text_of(token.span), "NO DATA LOCAL CASCADED CHECK OPTION SCHEMA BINDING READ ONLY");
  };
  size_t clause = end;
  while (clause > in.position() && is_closing_word(statement.tokens[clause - 1])) --clause;
  if (clause < end && clause > in.position() && statement.tokens[clause - 1].kind == Tok::WITH) end = clause - 1;
  return end > in.position() ? in.peek().span.through(statement.tokens[end - 1].span) : Span();
}

void outline_create(DdlCursor& in, Outline& outline) {
  in.take({"OR", "REPLACE"});
  if (in.at_any("ALGORITHM DEFINER SQL")) skip_to(in, "VIEW TRIGGER PROCEDURE FUNCTION EVENT");
  bool is_recursive = false;
  do {
    outline.is_temporary |= in.at_any("TEMP TEMPORARY");
    outline.is_materialized |= in.at("MATERIALIZED");
    is_recursive |= in.at("RECURSIVE");
  } while (in.take_any(
      "TEMP TEMPORARY MATERIALIZED RECURSIVE GLOBAL LOCAL UNLOGGED EXTERNAL FOREIGN TRANSIENT SECURE UNIQUE"));
  if (in.at("INDEX") && skip_to(in, "ON")) {
    in.skip();
    in.take({"ONLY"});
    outline.needs_its_tables = true;
    return outline.changes.push_back({Effect::Alter, read_name(in)});
  }
  const bool is_view = in.at("VIEW");
  const bool is_type = in.at_any("TYPE DOMAIN");
  if (!in.take_any("TABLE VIEW TYPE DOMAIN")) return;
  outline.if_not_exists = in.take({"IF", "NOT", "EXISTS"});
  outline.changes.push_back({Effect::Make, read_name(in, is_type)});
  outline.lists_columns = in.peek().kind == Tok::OPEN;
  if (is_view) outline.kind = Outline::Kind::CreateView;
  if (is_type || is_recursive) return;
  // STORED AS names a file format.
  while (skip_to(in, "AS SELECT CREATE INSERT STORED") && in.take({"STORED"})) in.take(Tok::AS);
  if (!in.take(Tok::AS) && !in.at("SELECT")) return;
  if (!is_view) outline.kind = Outline::Kind::CreateTableAs;
  outline.query = span_of_query(in);
}

// Moves past what ALTER or DROP is applied to. Nothing if that is no table, view or type.
std::optional<bool> take_whether_type(DdlCursor& in, Outline& outline) {
  in.take_any("MATERIALIZED FOREIGN TEMPORARY");
  const bool is_type = in.at_any("TYPE DOMAIN");
  if (!in.take_any("TABLE VIEW TYPE DOMAIN")) return std::nullopt;
  outline.needs_its_tables = !in.take({"IF", "EXISTS"}) && !is_type;
  in.take({"ONLY"});
  return is_type;
}

// The table stays in its schema, unless the new name has one.
void add_renaming(const ObjectName& old_name, ObjectName new_name, Outline& outline) {
  if (new_name.parts.size() == 1)
    new_name.parts.insert(new_name.parts.begin(), old_name.parts.begin(), old_name.parts.end() - 1);
  outline.changes.push_back({Effect::Drop, old_name});
  outline.changes.push_back({Effect::Make, std::move(new_name)});
}

void outline_alter(DdlCursor& in, Outline& outline) {
  const std::optional<bool> is_type = take_whether_type(in, outline);
  if (!is_type) return;
  const ObjectName name = read_name(in, *is_type);
  // PostgreSQL's ALTER TABLE also takes a sequence, and the catalog has none.
  if (in.at("OWNER")) outline.needs_its_tables = false;
  if (in.take({"RENAME", "TO"})) return add_renaming(name, read_name(in, *is_type), outline);
  if (!in.take({"SET", "SCHEMA"})) return outline.changes.push_back({Effect::Alter, name});
  ObjectName moved = read_name(in, *is_type);
  moved.parts.push_back(name.parts.back());
  add_renaming(name, moved, outline);
}

void outline_definition(DdlCursor& in, Outline& outline) {
  if (in.take({"CREATE"})) return outline_create(in, outline);
  if (in.take({"ALTER"})) return outline_alter(in, outline);
  if (in.take({"RENAME", "TABLE"})) {
    do {
      const ObjectName old_name = read_name(in);
      in.take({"TO"});
      add_renaming(old_name, read_name(in), outline);
    } while (in.take(Tok::COMMA));
  } else if (in.take({"DROP", "SCHEMA"})) {
    in.take({"IF", "EXISTS"});
    do {
      outline.dropped_schemas.push_back(read_name(in));
    } while (in.take(Tok::COMMA));
  } else if (const std::optional<bool> is_type = in.take({"DROP"}) ? take_whether_type(in, outline) : std::nullopt) {
    outline.kind = Outline::Kind::Drop;
    do {
      outline.changes.push_back({Effect::Drop, read_name(in, *is_type)});
    } while (in.take(Tok::COMMA));
  }
}

TransactionStep read_transaction_step(DdlCursor in) {
  using Kind = TransactionStep::Kind;
  if (in.at_any("BEGIN START")) return {Kind::Begin, true};
  const bool names_savepoint = in.at_any("SAVEPOINT RELEASE") || (in.at("ROLLBACK") && in.has_later("TO"));
  if (names_savepoint) {
    const Kind kind = in.at("SAVEPOINT") ? Kind::Savepoint : in.at("RELEASE") ? Kind::Release : Kind::RollbackTo;
    while (in.peek(1).kind != Tok::FINISH) in.step();
    return {kind, false, lower(in.name().text)};
  }
  if (!in.at_any("COMMIT END ROLLBACK ABORT")) return {};
  return {in.at_any("COMMIT END") ? Kind::Commit : Kind::Rollback, in.has_later("CHAIN") && !in.has_later("NO")};
}

// What is passed over, wholly or in part, must not hide the next statement.
Span find_next_statement(DdlCursor in, bool is_definition) {
  // Privileges have the names of statements.
  if (in.at_any("GRANT REVOKE")) skip_to(in, "TO FROM");
  // DDL has the other verbs in clauses of its own, as in ON DELETE, and as names.
  const std::string_view verbs = is_definition ? "SELECT CREATE" : "SELECT INSERT UPDATE DELETE CREATE ALTER DROP";
  while (!in.at_end()) {
    if (is_definition && in.at_any("AS FUNCTION PROCEDURE TRIGGER EVENT RULE POLICY PRIVILEGES")) break;
    // A name may follow a dot, and SHARE UPDATE is a mode of LOCK.
    const bool is_exempt = in.peek().kind == Tok::DOT || in.at("SHARE");
    in.skip();
    if (!is_exempt && (in.at_any(verbs) || (in.at("INSERT") && in.at("INTO", 1)))) return in.peek().span;
  }
  return {};
}

// Up to its first fault.
Scanned scan_leniently(std::string_view text, size_t begin) {
  try {
    return Scanner(text, begin).next_statement();
  } catch (const Failure& failure) {
    return Scanner(text.substr(0, std::max<size_t>(failure.span.begin, begin)), begin).next_statement();
  }
}

// The tables that DDL without a query builds on.
void add_ddl_reads(const Scanned& statement, std::vector<NameRead>& reads) {
  DdlCursor in(statement);
  constexpr size_t longest_head = 9;  // The tokens of CREATE TEMPORARY TABLE IF NOT EXISTS schema.name.
  for (Tok previous = Tok::FINISH; !in.at_end();) {
    const Tok current = in.peek().kind;
    const bool copies =
        current == Tok::LIKE && (previous == Tok::OPEN || previous == Tok::COMMA || in.position() <= longest_head);
    if (in.take({"REFERENCES"})) {
      reads.push_back({read_name(in), false});
    } else if (in.take({"INHERITS"}) && in.take(Tok::OPEN)) {
      do {
        reads.push_back({read_name(in)});
      } while (in.take(Tok::COMMA));
    } else if (copies && in.peek(1).kind == Tok::NAME
                   ? in.take(Tok::LIKE)
                   : in.take({"PARTITION", "OF"}) || in.take({"ATTACH", "PARTITION"})) {
      reads.push_back({read_name(in)});
    } else {
      in.step();
    }
    previous = current;
  }
}

void add_query_reads(const Parsed& parsed, std::vector<NameRead>& reads) {
  const auto add = [&](List<ast::Identifier> path) {
    ObjectName name{.span = path.front().span.through(path.back().span)};
    for (const ast::Identifier& part : path) name.parts.emplace_back(part.name.text);
    reads.push_back({std::move(name)});
  };
  if (parsed.write != nullptr && parsed.write->mode == WriteMode::Insert) add(parsed.write->table.list());
  for_each_table_mention(*parsed.query, [&](const ast::Source& table) { add(table.path); });
}

}  // namespace

List<Name> ObjectName::path() const {
  Vec<Name> names;
  for (const std::string& part : parts) names.push_back(Name(part));
  return names.list();
}

Outline outline_of(std::string_view statement) {
  Outline outline;
  Arena arena;
  const Workspace workspace(arena);
  try {
    Scanner scanner(statement);
    const auto word = [&] { return first_word(statement.substr(scanner.position())); };
    while (!scanner.at_end() && equal_ignoring_case(word(), "SET")) scanner.next_statement();
    outline.begin = static_cast<uint32_t>(scanner.position());
    if (is_one_of(word(),
                  "BEGIN START COMMIT END ROLLBACK ABORT SAVEPOINT RELEASE LOCK UNLOCK GRANT REVOKE COMMENT ANALYZE "
                  "VACUUM REINDEX CHECKPOINT REFRESH")) {
      outline.kind = Outline::Kind::PassedOver;
      const Scanned scanned = scan_leniently(statement, outline.begin);
      outline.next_statement = find_next_statement(DdlCursor(scanned), false);
      outline.transaction = read_transaction_step(DdlCursor(scanned));
    } else if (is_one_of(word(), "CREATE ALTER DROP RENAME")) {
      outline.kind = Outline::Kind::OtherDefinition;
      const Scanned scanned = scan_leniently(statement, outline.begin);
      DdlCursor in(scanned);
      outline_definition(in, outline);
      if (!outline.query.known()) outline.next_statement = find_next_statement(DdlCursor(scanned), true);
    }
  } catch (const Failure&) {
    return outline;
  }
  return outline;
}

std::vector<NameRead> reads_of(std::string_view statement, const Outline& outline, const Limits& limits,
                               FunctionRef<bool(const Name&, bool is_type)> is_of_interest) {
  std::vector<NameRead> reads;
  if (outline.kind == Outline::Kind::PassedOver || outline.kind == Outline::Kind::Drop) return reads;
  Arena arena(static_cast<size_t>(limits.planning_bytes));
  const Workspace workspace(arena, static_cast<size_t>(limits.stack_bytes));
  try {
    check_text_size(statement, limits);
    const Request request =
        outline.query.known()
            ? Request{{}, Scanner(statement.substr(0, outline.query.end), outline.query.begin).next_statement()}
            : scan_request(statement);
    bool may_name_table = false;
    for (const Token& token : request.statement.tokens) {
      if (token.kind != Tok::NAME) continue;
      const Name word = request.statement.name_of(token);
      may_name_table = may_name_table || is_of_interest(word, false);
      if (is_of_interest(word, true)) reads.push_back({{{std::string(word.text)}, token.span, true}, false});
    }
    if (!may_name_table) return reads;
    if (outline.kind == Outline::Kind::Query || outline.query.known()) {
      add_query_reads(parse_statement(request.statement, request.first_token, limits.nesting), reads);
    } else {
      add_ddl_reads(request.statement, reads);
    }
  } catch (const Failure&) {
    // Whatever the order, it will be refused for this fault.
    return reads;
  }
  return reads;
}

}  // namespace tufa::core
