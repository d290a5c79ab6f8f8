#pragma once

#include "parser/chains.h"
#include "parser/parser.h"

namespace tufa::core {

struct QueryTail {
  List<ast::SortItem> order;
  const ast::Expr* limit = nullptr;
  const ast::Expr* offset = nullptr;
};

// What the grammar's actions call. Most calls read the token that was matched last.
class SyntaxBuilder {
 public:
  SyntaxBuilder(const Scanned& statement, List<Token> tokens, Slot first_slot)
      : statement_(statement), tokens_(tokens), first_slot_(first_slot) {}

  const Scanned& statement() const { return statement_; }
  List<Token> tokens() const { return tokens_; }
  size_t position() const { return position_; }
  void advance() { ++position_; }
  const Token& last() const { return tokens_[position_ - 1]; }
  Span upcoming() const { return tokens_[position_].span; }
  Parsed finish(const ast::Query* root) const { return {root, parameters_, spelled_.list()}; }

  ast::Identifier name() const { return {statement_.name_of(last()), last().span}; }
  // A name whose spelling may show in the plan.
  ast::Identifier alias();
  // Returns which of them it is.
  size_t expect_word(std::initializer_list<std::string_view> words) const;
  List<ast::Hint> hints() const;

  void limit(QueryTail& tail, const ast::Expr* count) const;
  void limit_after_offset(QueryTail& tail, const ast::Expr* count) const;
  void offset(QueryTail& tail, const ast::Expr* count) const;
  void fetch(QueryTail& tail, const ast::Expr* count) const;
  ast::Query* query(Span start, List<ast::With> with, ast::Query* body, const QueryTail& tail) const;
  ast::Query* select(Span start, const ast::Select* clauses) const;
  ast::Query* values(Span start, ast::Exprs rows) const;
  ast::Query* whole_table(List<ast::Identifier> path) const;

  // A node that starts at the upcoming token.
  ast::Expr* begin(ast::Expr::Kind kind, Op op) const;
  ast::Expr* star() const;
  ast::Expr* column() const;
  void extend(ast::Expr* path) const;
  ast::Expr* constant();
  ast::Expr* list() const;
  void typed_literal(ast::Expr* type_word) const;
  // One expression in parentheses is that expression.
  static ast::Expr* ungroup(ast::Expr* group);
  static ast::Call* call(ast::Expr* function_name);
  void separator(ast::Call* call, size_t arguments) const;
  void filter(ast::Call* call, const ast::Expr* condition) const;
  void within_group(ast::Call* call, List<ast::SortItem> order) const;

  const ast::Window* window_named() const;
  ast::Frame* frame() const;
  ast::FrameBound frame_bound(const ast::Expr* first_part) const;
  FrameExclusion exclusion() const;

  ast::TypeName* type() const;
  void type_words(ast::TypeName* type) const;
  void type_size(ast::TypeName* type) const;

 private:
  Slot parameter_number();

  const Scanned& statement_;
  List<Token> tokens_;
  Slot first_slot_;
  size_t position_ = 0;
  uint32_t parameters_ = 0;
  char parameter_style_ = '\0';
  Vec<Spelling> spelled_;
};

}  // namespace tufa::core
