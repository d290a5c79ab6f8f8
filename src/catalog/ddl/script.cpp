#include "catalog/ddl/script.h"

#include <algorithm>

#include "catalog/ddl/cursor.h"

namespace tufa::core {
namespace {

constexpr size_t not_found = std::string_view::npos;

class Splitter {
 public:
  // `escapes` says whether a backslash in a string is one. Without it, that goes by what the script has shown.
  Splitter(std::string_view written, Script& script, std::optional<bool> escapes)
      : written_(written), script_(script), escapes_(escapes), is_mysql_(escapes.value_or(false)) {}

  void run() {
    for (skip_blanks(); at_ < written_.size(); skip_blanks()) {
      if (rest().starts_with(delimiter_)) {
        at_ += delimiter_.size();
      } else if (written_[at_] == ';') {
        ++at_;
      } else if (!client_command()) {
        statement();
      }
    }
  }

 private:
  // A statement as far as it has been read.
  struct Reading {
    ScriptStatement statement;
    std::vector<std::string_view> head;
    std::string_view previous;
    int brackets = 0;
    int blocks = 0;  // Of BEGIN ... END.
    std::optional<Span> until_semicolon;
    bool is_routine = false;
    bool is_unclosed = false;
    bool defines_table = false;
    bool has_query = false;
    bool has_grantee = false;
    bool writes = false;
    bool reads_stdin = false;
  };

  struct Savepoint {
    std::string_view name;  // Empty for the start of the transaction.
    size_t statement;
  };

  std::string_view rest() const { return written_.substr(at_); }
  size_t line_end() const { return std::min(written_.find_first_of("\r\n", at_), written_.size()); }
  std::string_view line() const { return trim(written_.substr(at_, line_end() - at_)); }
  Span from(size_t begin) const { return {static_cast<uint32_t>(begin), static_cast<uint32_t>(at_)}; }

  bool starts_line(size_t position) const {
    while (position > 0 && (written_[position - 1] == ' ' || written_[position - 1] == '\t')) --position;
    return position == 0 || written_[position - 1] == '\n' || written_[position - 1] == '\r' ||
           without_byte_order_mark(written_.substr(0, position)).empty();
  }

  void blank_until(size_t end) {
    for (end = std::min(end, written_.size()); at_ < end; ++at_) script_.text[at_] = ' ';
  }

  // MySQL runs what stands in /*!50001 ... */. No server has the version 999999, which only a client reads.
  size_t versioned_comment_start() const {
    const size_t mark = rest().starts_with("/*!") ? 3 : rest().starts_with("/*M!") ? 4 : 0;
    if (mark == 0) return 0;
    const std::string_view version = rest().substr(mark, rest().find_first_not_of("0123456789", mark) - mark);
    return version.size() >= 5 && version != "999999" ? mark + version.size() : 0;
  }

  void skip_block_comment() {
    // Only MySQL's do not nest.
    const size_t close = is_mysql_ ? written_.find("*/", at_ + 2) : end_of_quoted_or_comment(written_, at_);
    if (close == not_found) fail(Code::Syntax, from(at_), "this comment is never closed", "end it with */");
    blank_until(is_mysql_ ? close + 2 : close);
  }

  void skip_blanks() {
    while (at_ < written_.size() && !rest().starts_with(delimiter_)) {
      const char c = written_[at_];
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        ++at_;
      } else if (const size_t size = (c & 0x80) != 0 ? wide_blank_size(rest()) : 0; size > 0) {
        at_ += size;
      } else if (rest().starts_with("--") ||
                 (c == '#' && (is_mysql_ || (starts_line(at_) && !rest().starts_with("#>"))))) {
        // As goose, dbmate and sql-migrate mark them.
        if (const std::string mark = lower(trim(line().substr(std::min<size_t>(2, line().size()))));
            mark.starts_with("+goose ") || mark.starts_with("+migrate ") || mark.starts_with("migrate:")) {
          const std::string_view way = std::string_view(mark).substr(mark.find_first_of(" :") + 1);
          is_way_down_ = way.starts_with("down") || (is_way_down_ && !way.starts_with("up"));
        }
        blank_until(line_end());
      } else if (const size_t start = c == '/' ? versioned_comment_start() : 0; start > 0) {
        is_mysql_ = is_surely_mysql_ = in_versioned_comment_ = true;
        blank_until(at_ + start);
      } else if (rest().starts_with("/*+") && !is_mysql_ && end_of_quoted_or_comment(written_, at_) != not_found) {
        at_ = end_of_quoted_or_comment(written_, at_);  // A view's hint stays.
      } else if (rest().starts_with("/*")) {
        skip_block_comment();
      } else if (rest().starts_with("*/") && std::exchange(in_versioned_comment_, false)) {
        blank_until(at_ + 2);
      } else {
        return;
      }
    }
  }

  bool at_go() const {
    return equal_ignoring_case(rest().substr(0, 2), "GO") && starts_line(at_) &&
           trim(line().substr(2)).find_first_not_of(";0123456789") == not_found;
  }

  // These end with their line.
  bool client_command() {
    const size_t begin = at_;
    const std::string_view word = rest().substr(0, word_size());
    const bool has_mark = std::string_view("\\.@:/").find(written_[at_]) != not_found && starts_line(at_);
    if (written_[at_] != '\\' && !has_mark && !at_go() && !is_one_of(word, "DELIMITER SOURCE PROMPT REM SPOOL PRINT") &&
        !(is_one_of(word, "USE") && line().find(';') == not_found))
      return false;
    const std::string_view command = line();
    at_ = line_end();
    ScriptStatement& statement = script_.statements.emplace_back(ScriptStatement{.span = from(begin)});
    statement.is_client_command = !is_one_of(word, "USE");
    statement.verb = command.substr(0, command.find_first_of(" \t"));
    statement.rest = static_cast<uint32_t>(begin + statement.verb.size());
    if (is_one_of(word, "DELIMITER")) {
      const std::string_view argument = trim(command.substr(word.size()));
      if (argument.empty()) fail(Code::Syntax, statement.span, "DELIMITER needs a delimiter");
      delimiter_ = argument.substr(0, argument.find_first_of(" \t"));
      is_mysql_ = is_surely_mysql_ = true;
    }
    conditions_ += statement.verb == "\\if" ? 1 : statement.verb == "\\endif" ? -1 : 0;
    if (is_one_of(statement.verb, "\\copy") && upper(command).find("FROM STDIN") != not_found) skip_copy_data();
    return true;
  }

  void skip_copy_data() {
    for (at_ = line_end(); at_ < written_.size(); at_ = line_end()) {
      ++at_;
      if (line() != "\\.") continue;
      at_ = line_end();
      return;
    }
  }

  size_t word_size() const {
    size_t size = 0;
    for (const std::string_view text = rest(); size < text.size() && in_word(text[size]); ++size) {
      if (text.substr(size).starts_with(delimiter_) ||
          ((text[size] & 0x80) != 0 && wide_blank_size(text.substr(size)) > 0))
        break;
    }
    return size;
  }

  // The scanner is to see no escapes: DdlCursor::string reads them from the text as written.
  size_t end_of_mysql_string() {
    const char mark = written_[at_];
    for (size_t i = at_ + 1; i < written_.size(); ++i) {
      if (written_[i] == '\\' && i + 1 < written_.size()) {
        script_.text[i] = script_.text[i + 1] = ' ';
        ++i;
      } else if (written_[i] == mark) {
        ++i;
        if (!written_.substr(i).starts_with(mark)) return i;
      }
    }
    return not_found;
  }

  // Moves past a word, a string, a quoted name or a symbol.
  std::string_view lexeme() {
    const size_t begin = at_;
    const char c = written_[at_];
    is_mysql_ |= c == '`';
    if (c == '\'' || c == '"' || c == '`' || (c == '$' && delimiter_ == ";" && !dollar_tag(rest()).empty())) {
      at_ = escapes_.value_or(is_mysql_) && c != '`' && c != '$' ? end_of_mysql_string()
                                                                 : end_of_quoted_or_comment(written_, at_);
      if (at_ == not_found) {
        at_ = written_.size();
        fail(Code::Syntax, from(begin),
             format("this {} is never closed", c == '"' || c == '`' ? "quoted name" : "string"),
             c == '$' ? "" : format("end it with {0}; write {0}{0} for one inside it", c));
      }
    } else {
      at_ += std::max<size_t>(word_size(), 1);
    }
    const std::string_view text = written_.substr(begin, at_ - begin);
    // A column may have such a name, at the start of its line or of its item.
    if (text.size() >= 6 && is_one_of(text, "AUTO_INCREMENT InnoDB MyISAM")) {
      const size_t before = written_.find_last_not_of(" \t\r\n", begin - 1);
      is_surely_mysql_ |= begin > 0 && before != not_found &&
                          (in_word(written_[before]) || written_[before] == '=' || written_[before] == ')');
      is_mysql_ |= is_surely_mysql_;
    }
    return text;
  }

  // What other engines write in a table's definition: [names], "" for an empty string, and 0xFF.
  void make_scannable(std::string_view text) {
    const size_t begin = at_ - text.size();
    if (text == "\"\"") script_.text.replace(begin, 2, "''");
    if (text.starts_with("0x") || text.starts_with("0b"))
      script_.text.replace(begin + 1, text.size() - 1, text.size() - 1, ' ');
    if (text != "[" || in_word(written_[begin - 1]) || rest().empty() || is_digit(rest()[0])) return;
    const auto* close = std::find_if(rest().begin(), rest().end(), [](char c) { return !in_word(c) && c != ' '; });
    if (close == rest().begin() || close == rest().end() || *close != ']') return;
    at_ += static_cast<size_t>(close - rest().begin()) + 1;
    script_.text[begin] = script_.text[at_ - 1] = '"';
  }

  // Whatever is skipped must not hide the next statement.
  void check_not_run_on(const ScriptStatement& statement, std::string_view previous, std::string_view word,
                        bool has_grantee) const {
    if (!is_one_of(previous, "CREATE ALTER DROP") || previous.data() == statement.verb.data() ||
        is_one_of(statement.verb, "IF") || statement.is_routine() || statement.has_modifier("ALTER"))
      return;
    const auto begin = static_cast<uint32_t>(previous.data() - written_.data());
    const bool is_create = is_one_of(previous, "CREATE");
    const bool is_alter = is_one_of(statement.verb, "ALTER");
    const bool starts_other = is_create ? is_one_of(word, "OR TEMP TEMPORARY UNIQUE INDEX TYPE MATERIALIZED")
                                        : is_one_of(word, "INDEX") && !is_alter;
    if (!is_one_of(word, "TABLE VIEW") && !(starts_other && starts_line(begin))) return;
    const bool takes_those_words =
        is_alter ? !is_one_of(statement.object, "TABLE")
                 : is_one_of(statement.verb, "GRANT REVOKE DENY SHOW EXPLAIN AUDIT") && !has_grantee;
    if (takes_those_words && !(is_create && is_alter && starts_line(begin))) return;
    fail(Code::Syntax, {begin, static_cast<uint32_t>(begin + previous.size())}, format("unexpected {}", previous),
         "end the statement before it with ;");
  }

  // How `word` changes the depth of BEGIN ... END.
  static int block_step(std::string_view previous, std::string_view word) {
    if (previous == ".") return 0;
    if (is_one_of(previous, "END"))
      return is_one_of(word, "IF LOOP WHILE REPEAT") ? 1 : is_one_of(word, "END") ? -1 : 0;
    return is_one_of(word, "BEGIN CASE") ? 1 : is_one_of(word, "END") ? -1 : 0;
  }

  bool at_statement_end(const Reading& read) const {
    if (written_[at_] == ';') {
      const bool holds_statements = read.is_routine ? read.blocks > 0 || delimiter_ != ";"
                                                    : read.brackets > 0 && is_one_of(read.statement.object, "RULE");
      if (!holds_statements) return true;
    }
    return (delimiter_ != ";" && rest().starts_with(delimiter_)) || (read.brackets == 0 && at_go()) ||
           rest().starts_with("\\g") || rest().starts_with("\\G");
  }

  void add_to_head(Reading& read, std::string_view word) const {
    constexpr size_t longest_head = 20;
    // The verb, the modifiers, the object, and a word that may turn that into one more modifier.
    const bool is_settled = read.head.size() >= read.statement.modifiers.size() + 3;
    if (read.head.size() == longest_head) return;
    read.head.push_back(word);
    if (is_settled) return;
    read_head(read.statement, read.head, written_);
    read.is_routine = read.statement.is_routine();
    read.defines_table = is_one_of(read.statement.object, "TABLE INDEX");
  }

  // For a word outside any brackets. False if it belongs to the next statement.
  bool follow_word(Reading& read, std::string_view word) {
    ScriptStatement& statement = read.statement;
    const std::vector<std::string_view>& head = read.head;
    if (head.size() > 1 && equal_ignoring_case(word, "CREATE")) {
      // CREATE SCHEMA may have the statements of its tables within it.
      if (head.size() > 3 && is_one_of(statement.object, "SCHEMA") && is_one_of(statement.verb, "CREATE"))
        schema_ = head[is_one_of(head[2], "IF") && head.size() > 5 ? 5 : is_one_of(head[2], "AUTHORIZATION") ? 3 : 2];
      if (!schema_.empty()) {
        at_ -= word.size();
        return false;
      }
    }
    if (read.is_routine) {
      // Routines do not nest, so a BEGIN that is still open at the next one was a name.
      read.is_unclosed = delimiter_ == ";" && read.blocks > 0 && read.until_semicolon &&
                         is_one_of(read.previous, "CREATE") && is_one_of(word, routine_objects);
      if (!read.is_unclosed) read.blocks += block_step(read.previous, word);
      return !read.is_unclosed;
    }
    check_not_run_on(statement, read.previous, word, read.has_grantee);
    read.has_grantee |= is_one_of(word, "TO FROM");
    statement.has_into |= equal_ignoring_case(read.previous, "INTO") && word != "@" && !read.writes;
    read.writes |= is_one_of(word, "INSERT MERGE");
    read.reads_stdin |= equal_ignoring_case(word, "STDIN") && equal_ignoring_case(read.previous, "FROM");
    return true;
  }

  void statement() {
    const size_t begin = at_;
    Reading read{{.is_undone = is_way_down_,
                  .is_conditional = conditions_ > 0,
                  .schema = schema_,
                  .is_in_comment = in_versioned_comment_}};
    ScriptStatement& statement = read.statement;
    for (; at_ < written_.size() && !at_statement_end(read); skip_blanks()) {
      if (written_[at_] == ';' && !read.until_semicolon) read.until_semicolon = statement.span;
      if (written_[at_] == '\\' && starts_line(at_)) {
        blank_until(line_end());
        continue;
      }
      const std::string_view word = lexeme();
      add_to_head(read, word);
      read.brackets += word == "(" ? 1 : word == ")" ? -1 : 0;
      read.has_query |= equal_ignoring_case(word, "SELECT");
      if (read.defines_table && !read.has_query) make_scannable(word);
      if (read.brackets == 0 && word != ")" && !follow_word(read, word)) break;
      read.previous = word;
      statement.span = from(begin);
    }
    // A BEGIN that never ends was a name too.
    if ((read.is_unclosed || at_ == written_.size()) && read.blocks > 0 && delimiter_ == ";" && read.until_semicolon) {
      statement.span = *read.until_semicolon;
      at_ = statement.span.end;
    }
    if (read.reads_stdin && is_one_of(statement.verb, "COPY")) skip_copy_data();
    statement.is_mysql = escapes_.value_or(is_mysql_);
    statement.is_surely_mysql = is_surely_mysql_;
    if (at_ == written_.size() || !in_word(written_[at_])) schema_ = {};
    // MySQL commits each statement of DDL.
    if (!is_mysql_) follow_transaction(read.head);
    script_.statements.push_back(std::move(statement));
  }

  void follow_transaction(const std::vector<std::string_view>& words) {
    const size_t here = script_.statements.size();
    if (is_one_of(words[0], "COMMIT END")) savepoints_.clear();
    const bool chains =
        words.size() > 2 && is_one_of(words.back(), "CHAIN") && !is_one_of(words[words.size() - 2], "NO");
    if ((is_one_of(words[0], "BEGIN START") || chains) && savepoints_.empty()) savepoints_.push_back({"", here});
    if (is_one_of(words[0], "SAVEPOINT")) savepoints_.push_back({words.back(), here});
    if (!is_one_of(words[0], "ROLLBACK ABORT")) return;
    const bool is_partial = std::ranges::any_of(words, [](std::string_view word) { return is_one_of(word, "TO"); });
    while (!savepoints_.empty() &&
           (is_partial ? !equal_ignoring_case(savepoints_.back().name, words.back()) : savepoints_.size() > 1))
      savepoints_.pop_back();
    if (savepoints_.empty()) return;
    for (size_t i = savepoints_.back().statement; i < here; ++i) script_.statements[i].is_undone = true;
    savepoints_.back().statement = here;
    if (!is_partial && !chains) savepoints_.clear();
  }

  std::string_view written_;
  Script& script_;
  std::optional<bool> escapes_;
  size_t at_ = 0;
  std::string_view delimiter_ = ";";
  bool is_mysql_;
  bool is_surely_mysql_ = false;
  bool is_way_down_ = false;
  int conditions_ = 0;
  std::string_view schema_;
  bool in_versioned_comment_ = false;
  std::vector<Savepoint> savepoints_;
};

}  // namespace

Script split_script(std::string_view written) {
  // The scanner checks the text's size and encoding.
  const Scanner checked(written);
  const auto split = [&](std::optional<bool> escapes) {
    Script script{.text = std::string(written)};
    Splitter(written, script, escapes).run();
    return script;
  };
  try {
    return split(std::nullopt);
  } catch (const Failure& failure) {
    // A quote that is never closed may be one of MySQL's that came before any sign of MySQL, or the reverse.
    for (const bool escapes : {true, false}) {
      try {
        if (failure.message.ends_with("is never closed")) return split(escapes);
      } catch (const Failure&) {
        continue;
      }
    }
    throw;
  }
}

}  // namespace tufa::core
