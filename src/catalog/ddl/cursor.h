#pragma once

#include "parser/scanner.h"

namespace tufa::core {

// A failure of syntax that no engine would take. Other such failures may be syntax that tufa does not know.
struct Typo : Failure {};

// Whether `word` is one of `words`, which have a space between them, in any letter case.
bool is_one_of(std::string_view word, std::string_view words);

// Walks the tokens of one DDL statement. DDL differs so much between engines, and so little of it concerns
// a planner, that it is read by hand.
class DdlCursor {
 public:
  // `mysql_text` is the text as written, if its strings have MySQL's escapes.
  explicit DdlCursor(const Scanned& statement, std::string_view mysql_text = {})
      : statement_(statement), mysql_text_(mysql_text) {}

  const Scanned& statement() const { return statement_; }
  size_t position() const { return position_; }
  const Token& peek(size_t ahead = 0) const {
    return statement_.tokens[std::min(position_ + ahead, statement_.tokens.size() - 1)];
  }
  Span since(Span start) const { return start.through(statement_.tokens[position_ - 1].span); }
  // Empty for a name in quotes, and for what is no word.
  std::string_view word(size_t ahead = 0) const;
  bool at(std::string_view expected, size_t ahead = 0) const { return equal_ignoring_case(word(ahead), expected); }
  bool at_any(std::string_view words, size_t ahead = 0) const { return is_one_of(word(ahead), words); }
  bool at_end() const { return peek().kind == Tok::FINISH; }
  bool at_item_end() const { return peek().kind == Tok::COMMA || peek().kind == Tok::CLOSE || at_end(); }
  // Whether one of `words` stands in the rest of the statement, outside any brackets.
  bool has_later(std::string_view words) const;

  // Each moves on only where all of it matches.
  bool take(Tok kind);
  bool take(std::initializer_list<std::string_view> words);
  bool take_any(std::string_view words);
  void expect(Tok kind);
  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] void fail_typo(std::string_view expected) const;
  // One token, or a whole bracketed group.
  void skip();
  // One token.
  void step() { position_ += at_end() ? 0 : 1; }
  void skip_item();
  void skip_rest() { position_ = statement_.tokens.size() - 1; }

  Name name();
  List<Name> path();
  std::string_view string();
  // Whether the next token, as written, has one of MySQL's escapes.
  bool has_escape() const;

 private:
  Failure unexpected(std::string_view expected) const;

  const Scanned& statement_;
  std::string_view mysql_text_;
  size_t position_ = 0;
};

}  // namespace tufa::core
