#pragma once

#include <string_view>

#include "base/name.h"
#include "parser/token.h"
#include "types/value.h"

namespace tufa::core {

// One statement. Its tokens end with Tok::FINISH, and point into `text`.
struct Scanned {
  std::string_view text;
  Vec<Token> tokens;
  Vec<Value> literals;           // By slot.
  bool has_exact_names = false;  // The case of a quoted name counts.

  std::string_view text_of(Span span) const { return {text.data() + span.begin, span.end - span.begin}; }
  // Without its quotes.
  Name name_of(const Token& token) const;
  bool is_word(const Token& token, std::string_view word) const {
    return token.keyword || token.kind == Tok::NAME ? equal_ignoring_case(text_of(token.span), word) : false;
  }
};

// Cuts text into statements and tokens. It is the only code that knows what a literal is.
//
// The parenthesized list after IN becomes one Tok::LIST where all its items are literals of one kind. It has
// one slot, so lists of any length share a template, and a long one never reaches the parser.
class Scanner {
 public:
  explicit Scanner(std::string_view text, size_t start = 0);

  // Skips blanks, comments and empty statements.
  bool at_end();
  // Up to the next semicolon, or the end.
  Scanned next_statement();
  // Scans one literal or list right here, and says whether it has the kind and mask of `model`.
  bool scan_literal_like(const Token& model, Vec<Value>& literals);
  // Whether the rest of the text has the tokens of `model`, but for its literals, and nothing more. It may say no where
  // it would take a full scan to tell.
  bool scan_statement_like(const Scanned& model, Vec<Value>& literals);
  size_t position() const { return position_; }

 private:
  char peek(size_t ahead = 0) const { return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0'; }
  Span from(size_t begin) const { return {static_cast<uint32_t>(begin), static_cast<uint32_t>(position_)}; }
  void skip_blanks(bool keep_hints);
  void skip_comment();
  Name scan_word();
  Value scan_number(char& mask);
  Value scan_string();
  Value scan_escaped_string();
  Value scan_dollar_string();
  void scan_quoted();
  void scan_symbol(Token& token);
  void scan_token(Token& token, Vec<Value>& literals);
  bool scan_list(Token& token, Vec<Value>& literals);
  std::optional<Value> scan_list_item(char& mask);
  void check_encoding(size_t begin) const;

  std::string_view text_;
  size_t position_;
};

// Where the comment, string or quoted name that starts at `position` ends, or npos if it does not.
// Any other character ends one further on.
size_t end_of_quoted_or_comment(std::string_view text, size_t position);

// $$ or $tag$, if `rest` starts with one.
std::string_view dollar_tag(std::string_view rest);

// The size of the blank beyond ASCII that `rest` starts with, or 0. Editors and web pages leave these where a space
// was meant; joined files leave byte-order marks.
size_t wide_blank_size(std::string_view rest);

// Whether it can be part of a name without quotes.
bool in_word(char c);

// Refuses bytes that are not UTF-8, and NUL.
void check_utf8(std::string_view text, Span span = {});

// Refuses UTF-16 and UTF-32.
void check_not_wide(std::string_view text);

}  // namespace tufa::core
