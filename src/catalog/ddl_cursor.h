#pragma once

#include "parser/scanner.h"

namespace tufa::core {

// Walks the tokens of one DDL statement. DDL differs so much between engines, and so little of it concerns
// a planner, that it is read by hand: what is not known is skipped.
class DdlCursor {
 public:
  explicit DdlCursor(const Scanned& statement) : statement_(statement) {}

  const Scanned& statement() const { return statement_; }
  size_t position() const { return position_; }
  const Token& peek(size_t ahead = 0) const {
    return statement_.tokens[std::min(position_ + ahead, statement_.tokens.size() - 1)];
  }
  Span since(Span start) const { return start.through(statement_.tokens[position_ - 1].span); }
  bool at(std::string_view word, size_t ahead = 0) const { return statement_.is_word(peek(ahead), word); }
  bool at_item_end() const {
    return peek().kind == Tok::COMMA || peek().kind == Tok::CLOSE || peek().kind == Tok::FINISH;
  }

  // Each moves on only where all of it matches.
  bool take(Tok kind);
  bool take(std::initializer_list<std::string_view> words);
  void expect(Tok kind);
  [[noreturn]] void fail_expected(std::string_view what) const;
  // One token, or a whole bracketed group.
  void skip();

  Name name();
  List<Name> path();

 private:
  const Scanned& statement_;
  size_t position_ = 0;
};

}  // namespace tufa::core
