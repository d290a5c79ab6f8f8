#include "catalog/ddl/loader.h"

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "catalog/ddl/routines.h"
#include "catalog/ddl/statements.h"

namespace tufa::core {
namespace {

struct Handler {
  std::string_view verbs;
  std::string_view objects;
  Outcome (*apply)(History&, DdlCursor&, const ScriptStatement&);
  bool is_optional = false;  // No fact is false for leaving out one that cannot be read.
};

constexpr auto handlers = std::to_array<Handler>({
    {"CREATE", "TABLE", create_table},
    {"CREATE", "VIEW", create_view},
    {"ALTER", "TABLE VIEW", alter_table},
    {"RENAME", "TABLE TABLES", rename_tables},
    {"DROP", "TABLE TABLES VIEW", drop_tables},
    {"CREATE", "INDEX", create_index, true},
    {"ALTER", "INDEX", alter_index},
    {"DROP", "INDEX", drop_indexes},
    {"CREATE", "TYPE DOMAIN", create_type, true},
    {"ALTER", "TYPE DOMAIN", alter_type},
    {"DROP", "TYPE DOMAIN", drop_types},
    {"ALTER", "SCHEMA", alter_schema, true},
    {"DROP", "SCHEMA DATABASE", drop_schemas},
    {"USE", "", use_schema, true},
    {"SET RESET DISCARD", "", use_schema, true},
    {"SELECT WITH", "", select_into},
});

// They run code, which may itself have DDL.
constexpr std::string_view verbs_of_code = "DO CALL EXEC EXECUTE IF DECLARE PREPARE SELECT PERFORM";
constexpr std::string_view other_verbs =
    "CREATE ALTER DROP RENAME ABORT ANALYSE ANALYZE ATTACH BEGIN CHECK CHECKPOINT CLOSE CLUSTER COMMENT COMMIT CONNECT "
    "COPY "
    "DEALLOCATE DELETE DENY DESCRIBE DETACH DISCARD END EXIT EXPLAIN EXPORT FETCH FLUSH FORCE FROM GRANT HELP IMPORT "
    "INSERT "
    "INSTALL LISTEN LOAD LOCK MERGE NOTIFY OPTIMIZE PRAGMA QUIT REASSIGN REFRESH REINDEX RELEASE REPAIR REPLACE RESET "
    "REVOKE ROLLBACK SAVEPOINT SECURITY SET SHOW START TABLE TRUNCATE UNLISTEN UNLOCK UPDATE USE VACUUM VALUES WITH ( "
    "CHANGE STOP";
constexpr std::string_view of_no_concern = "it does not concern a planner";

constexpr Handler possible_child{"CREATE", "TABLE", doubt_parents, true};
constexpr Handler set_config{"SELECT", "", use_schema, true};

const Handler* handler_of(const ScriptStatement& statement) {
  const auto* found = std::ranges::find_if(handlers, [&](const Handler& handler) {
    return is_one_of(statement.verb, handler.verbs) &&
           (handler.objects.empty() || is_one_of(statement.object, handler.objects));
  });
  if (found == handlers.end()) return nullptr;
  // MySQL's SELECT ... INTO sets a variable.
  return found->apply != select_into || (statement.has_into && !statement.is_mysql) ? found : nullptr;
}

void check_not_mistyped(const ScriptStatement& statement, std::string_view text, const Catalog& catalog) {
  const auto fail_at = [&](std::string_view word, std::string_view hint) {
    const auto begin = static_cast<uint32_t>(word.data() - text.data());
    fail(Code::Syntax, {begin, static_cast<uint32_t>(begin + word.size())}, format("unexpected {}", excerpt(word)),
         hint);
  };
  if (!is_one_of(statement.verb, other_verbs) && !is_one_of(statement.verb, verbs_of_code)) {
    // The scanner may know better what is wrong, such as the encoding.
    Scanner(text.substr(0, statement.rest), statement.span.begin).next_statement();
    fail_at(statement.verb, "expected CREATE TABLE, CREATE VIEW or ALTER TABLE");
  }
  NearestName nearest(statement.object);
  for (const std::string_view object : {"TABLE", "VIEW", "INDEX", "DOMAIN"}) nearest.consider(object);
  if (!nearest.best().empty()) fail_at(statement.object, nearest.hint());
  const std::string_view rest = trim(text.substr(statement.rest, statement.span.end - statement.rest));
  const bool lacks_object = is_one_of(statement.verb, "CREATE")
                                ? rest.starts_with('(') && !is_one_of(statement.object, "CAST")
                                : !catalog.tables_named(Name(statement.object), 1).empty() &&
                                      is_one_of(rest.substr(0, rest.find(' ')), "ALTER ADD DROP RENAME MODIFY");
  if (!statement.object.empty() && lacks_object) fail_at(statement.object, "expected TABLE");
}

class Loader {
 public:
  Loader(Catalog& catalog, const DdlSource& source)
      : lasting_(catalog.begin_file()),
        workspace_(lasting_),
        source_(source),
        history_(catalog, source),
        file_(keep(source.file)) {}

  void run() {
    const Script script = split_script(source_.text);
    for (const ScriptStatement& statement : script.statements) {
      position_.advance(source_.text.substr(begin_, statement.span.begin - begin_));
      begin_ = statement.span.begin;
      written_ = std::string_view(script.text).substr(begin_, statement.span.end - begin_);
      const std::string_view reason = read(statement, script.text);
      // mysqldump surrounds each table with settings in comments, which nobody wants listed.
      if (!reason.empty() && !(statement.is_in_comment && is_one_of(statement.verb, "SET ALTER"))) record(reason, {});
    }
    history_.publish();
    if (!skipped_.empty()) history_.catalog.skipped.push_back(keep(List<SkippedDdl>(skipped_)));
  }

 private:
  // Returns why it is skipped, if it is.
  std::string_view read(const ScriptStatement& statement, std::string_view text) {
    bool& has_unseen_changes = history_.catalog.has_unseen_changes;
    history_.is_certain = !statement.is_conditional;
    if (is_one_of(statement.verb, "COMMIT END ROLLBACK"))
      history_.search_path =
          std::exchange(history_.search_path_after_commit, std::nullopt).value_or(history_.search_path);
    if (is_one_of(statement.verb, "\\c \\connect")) history_.search_path = {};
    if (statement.is_undone) return "it is rolled back, or is the way down of a migration";
    if (is_one_of(statement.verb, "SELECT") && lower(written_.substr(0, 40)).find("set_config") != std::string::npos)
      apply(set_config, statement, text);
    if (statement.is_client_command) {
      const bool includes = is_one_of(statement.verb, "\\i \\ir \\include \\include_relative \\. SOURCE .read :r") ||
                            statement.verb.starts_with('@');
      has_unseen_changes |= includes || is_one_of(statement.verb, "\\if \\gexec \\c \\connect");
      return includes ? "tufa reads no other file for it; give that one as a catalog too"
                      : "it is a command of the client";
    }
    if (const Handler* handler = handler_of(statement)) {
      const List<Name> search_path = history_.search_path;
      if (!statement.schema.empty())
        history_.search_path = keep({DdlCursor(Scanner(statement.schema).next_statement()).name()});
      const std::string_view reason = apply(*handler, statement, text);
      if (!statement.schema.empty()) history_.search_path = search_path;
      if (reason.empty() || !is_one_of(statement.verb, "SET") || written_.find('@') == std::string_view::npos)
        return reason;
    } else {
      check_not_mistyped(statement, source_.text, history_.catalog);
    }
    const std::string_view code = source_.text.substr(begin_, written_.size());
    if (statement.is_routine()) {
      routines_.remember(code.substr(statement.rest - begin_));
    } else if (is_one_of(statement.verb, verbs_of_code) || is_one_of(statement.verb, "SET")) {
      has_unseen_changes |= !is_one_of(statement.verb, "SET SELECT") || code.find('(') != std::string_view::npos;
      follow_code(code);
    }
    has_unseen_changes |= is_one_of(statement.object, "EXTENSION") || is_one_of(statement.verb, "IMPORT ATTACH") ||
                          (is_one_of(statement.verb, "DROP") && upper(written_).ends_with("CASCADE"));
    return of_no_concern;
  }

  std::string_view apply(const Handler& handler, const ScriptStatement& statement, std::string_view text) {
    history_.concerned.clear();
    history_.scan_failure.reset();
    Arena tokens;
    try {
      const Scanned scanned = scan(text.substr(0, statement.span.end), statement.rest, tokens);
      DdlCursor in(scanned, statement.is_mysql ? source_.text : "");
      const Outcome outcome = handler.apply(history_, in, statement);
      return outcome == Outcome::Applied       ? ""
             : outcome == Outcome::OfNoConcern ? of_no_concern
                                               : "the catalog has no such table";
    } catch (const Typo& typo) {
      return recover(history_.scan_failure.value_or(typo), !history_.scan_failure, handler);
    } catch (const Failure& failure) {
      // A name that is missing or taken may be the work of code that tufa did not follow.
      const bool is_unreadable =
          failure.code == Code::Syntax || failure.code == Code::Unsupported || failure.code == Code::BadLiteral;
      return recover(failure, !is_unreadable && !history_.catalog.has_unseen_changes, handler);
    }
  }

  // The tokens before a fault still tell which table the statement is about.
  Scanned scan(std::string_view text, size_t begin, Arena& tokens) {
    const Workspace scanning(tokens);
    try {
      return Scanner(text, begin).next_statement();
    } catch (const Failure& failure) {
      if ((failure.code != Code::Syntax && failure.code != Code::BadLiteral) || !failure.span.known()) throw;
      history_.scan_failure = failure;
      return Scanner(text.substr(0, failure.span.begin), begin).next_statement();
    }
  }

  // A mistake fails the file. What may be right in some engine spoils only the tables that it concerns.
  std::string_view recover(const Failure& failure, bool is_mistake, const Handler& handler) {
    const std::vector<TableId> concerned = history_.concerned;
    const auto is_usable = [&](TableId id) { return history_.edit(id).table.why_unusable.empty(); };
    const std::string cause = failure.hint.empty() ? failure.message : format("{} ({})", failure.message, failure.hint);
    if (source_.is_strict && !in_code_ && &handler != &set_config) throw Failure(failure);
    if (!concerned.empty() && std::ranges::none_of(concerned, is_usable)) return "its table cannot be used";
    if (concerned.empty() &&
        (!history_.is_certain || (handler.is_optional && (!is_mistake || handler.apply == use_schema))))
      return keep(cause);
    if ((is_mistake && history_.is_certain) || concerned.empty() || failure.code == Code::LimitExceeded)
      throw Failure(failure);
    TextPosition at = position_;
    if (!in_code_ && failure.span.known() && failure.span.begin > begin_)
      at.advance(source_.text.substr(begin_, failure.span.begin - begin_));
    const std::string_view why =
        keep(format("{}{}: {}", file_.empty() ? "line " : format("{}:", file_), at.line, cause));
    for (const TableId id : concerned) {
      std::vector<TableDraft*> spoilt = history_.descendants(history_.edit(id));
      spoilt.insert(spoilt.begin(), &history_.edit(id));
      for (TableDraft* draft : spoilt) {
        if (!draft->table.why_unusable.empty()) continue;
        draft->table.why_unusable = why;
        history_.catalog.update(draft->table);
        record(keep(cause), keep(draft->table.full_name()));
        skipped_.back().line = at.line;
      }
    }
    return {};
  }

  // Code may or may not run the DDL that it has.
  void follow_code(std::string_view code) {
    in_code_ = true;
    const List<Name> search_path = history_.search_path;
    routines_.for_each_statement(code, [&](const ScriptStatement& inner, std::string_view text) {
      history_.is_certain = false;
      const bool makes_table = is_one_of(inner.verb, "CREATE") && is_one_of(inner.object, "TABLE");
      if (const Handler* handler = makes_table ? &possible_child : handler_of(inner)) apply(*handler, inner, text);
    });
    if (std::exchange(history_.search_path_after_commit, std::nullopt)) history_.search_path = search_path;
    in_code_ = false;
  }

  // Strings are left out of what is shown, since one may be a password.
  void record(std::string_view reason, std::string_view table) {
    constexpr size_t longest_start = 200;
    const std::string_view head = written_.substr(0, longest_start);
    std::string start;
    for (const char c : head.substr(0, head.find_first_of("'($"))) {
      const bool is_blank = c == ' ' || (c >= '\t' && c <= '\r');
      if (!is_blank || !start.ends_with(' ')) start += is_blank ? ' ' : c;
    }
    skipped_.push_back({file_, position_.line, keep(excerpt(trim(start))), reason, table});
  }

  Arena& lasting_;
  Workspace workspace_;
  const DdlSource& source_;
  History history_;
  std::string_view file_;
  std::vector<SkippedDdl> skipped_;
  Routines routines_;
  bool in_code_ = false;
  // Of the statement being read.
  size_t begin_ = 0;
  TextPosition position_;
  std::string_view written_;
};

}  // namespace

void load_ddl(Catalog& catalog, const DdlSource& source) { Loader(catalog, source).run(); }

}  // namespace tufa::core
