#pragma once

#include <algorithm>

#include "parser/scanner.h"

namespace tufa::core {

// Makes the tokens that the grammar reads, from token `first` on. Where a word or a bracket has several meanings, its
// neighbours decide which, so that one token always tells the parser what comes.
//
// classifier.cpp has brackets and symbols, classifier_words.cpp words, and classifier_writes.cpp INSERT and CREATE.
class Classifier {
 public:
  Classifier(const Scanned& statement, size_t first, int64_t most_nesting);

  // For a query.
  List<Token> run();
  // For a query, or a statement that writes.
  List<Token> run_on_statement();

 private:
  enum class Role : uint8_t { Plain, Call, Position, Window, Case, Subscript, Braces, BareValues, DistinctOn };

  struct Bracket {
    size_t index;  // In `out_`.
    Role role;
    bool follows_interval;
  };

  static bool is_any(Tok kind, std::initializer_list<Tok> kinds) {
    return std::ranges::find(kinds, kind) != kinds.end();
  }
  static bool ends_operand(Tok kind);

  Tok previous(size_t back = 1) const {
    if (out_.size() < back) return Tok::FINISH;
    // The select list starts after DISTINCT ON (...) as it does after DISTINCT.
    return out_.size() - back == distinct_on_end_ ? Tok::DISTINCT : out_[out_.size() - back].kind;
  }
  bool previous_is(std::string_view word, size_t back = 1) const {
    return out_.size() >= back && statement_.is_word(out_[out_.size() - back], word);
  }
  const Token& ahead(size_t count) const { return *std::min(next_ + count, &statement_.tokens.back()); }
  bool is(std::string_view word, size_t count = 0) const { return statement_.is_word(ahead(count), word); }
  bool inside(Role role) const { return !open_.empty() && open_.back().role == role; }
  bool starts_item() const { return is_any(previous(), {Tok::OPEN, Tok::OPEN_BRACE, Tok::COMMA}); }

  // Emits the next `count` tokens as one.
  void emit(Tok kind, size_t count = 1);
  // Emits a token that was not written.
  void insert(Tok kind);
  void enter(Role role);

  void step();
  void open_parenthesis();
  void open_bracket();
  void close();
  void comma();
  void dot();
  bool is_named_parameter(size_t count) const;
  void colon();
  void not_like();
  bool starts_query(size_t count) const;
  bool is_minus(size_t count) const;
  bool lists_names(size_t count) const;
  void arrow_lambda();
  void name_before_symbol();

  void reserved_word();
  void with();
  void unreserved_word();
  void word_after_operand();
  bool operator_word();
  bool table_word();
  bool star_change();
  bool is_frame() const;
  bool is_unit(size_t count) const;
  bool interval();
  void units();

  bool starts_insert() const;
  size_t words_before_created_table() const;
  void insert_head();
  void create_head(size_t words_before_table);
  void target_table();
  void target_columns();
  void written_query(bool is_of_create);
  void refuse_insert_tail() const;

  const Scanned& statement_;
  const Token* next_;
  int64_t most_nesting_;
  Vec<Token> out_;
  Vec<Bracket> open_;
  std::optional<size_t> star_depth_;       // Of a * whose EXCLUDE, REPLACE or RENAME is being read.
  std::optional<size_t> distinct_on_end_;  // The place in `out_` of the last one's closing parenthesis.
};

}  // namespace tufa::core
