#pragma once

#include "parser/chains.h"
#include "parser/parser.h"

namespace tufa::core {

struct QueryTail {
  List<ast::SortItem> order;
  const ast::Expr* limit = nullptr;
  const ast::Expr* offset = nullptr;
  bool with_ties = false;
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
  Parsed finish(const ast::Query* root) const {
    return {root, parameters_, spelled_.list(), parameter_names_.list(), converts_zones_};
  }

  ast::Identifier name() const { return {statement_.name_of(last()), last().span}; }
  // A name whose spelling may show in the plan.
  ast::Identifier alias() { return spelled_name(last()); }
  // Returns which of them it is.
  size_t expect_word(std::initializer_list<std::string_view> words) const;
  List<ast::Hint> hints() const;

  void limit(QueryTail& tail, const ast::Expr* count) const;
  void limit_after_offset(QueryTail& tail, const ast::Expr* count) const;
  void offset(QueryTail& tail, const ast::Expr* count) const;
  void fetch(QueryTail& tail, const ast::Expr* count) const;
  ast::Query* query(Span start, List<ast::With> with, ast::Query* body, const QueryTail& tail) const;
  ast::Query* select(Span start, ast::Select* clauses) const;
  ast::Query* values(Span start, ast::Exprs rows) const;
  ast::Query* whole_table(List<ast::Identifier> path) const;
  void if_not_exists(ast::Write* write) const;

  ast::StarChanges* star_changes(ast::SelectItem& item) const;
  ast::Pivot* pivot() const;

  // A node that starts at the upcoming token.
  ast::Expr* begin(ast::Expr::Kind kind, Op op) const;
  ast::Expr* star() const;
  ast::Expr* column() const;
  void extend(ast::Expr* path) const;
  // The name of a field that is being made.
  ast::Expr* key();
  // Of an operator that stands for a function.
  std::string_view symbol();
  ast::Expr* constant();
  ast::Expr* list() const;
  void typed_literal(ast::Expr* type_word) const;
  // One expression in parentheses is that expression.
  static ast::Expr* ungroup(ast::Expr* group);
  ast::Call* call(ast::Expr* function_name);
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
  void type_label(ast::TypeName* type) const { type->labels.push_back(first_slot_ + last().slot); }
  // The word at `position` was read as a type, and has turned out to name a field.
  ast::Identifier member_name(size_t position, const ast::TypeName& as_type);

 private:
  ast::Identifier spelled_name(const Token& token);
  std::string_view with_more_words(std::string_view type, const Token& more) const;
  Slot parameter_number();
  int64_t number_of_named_parameter();

  const Scanned& statement_;
  List<Token> tokens_;
  Slot first_slot_;
  size_t position_ = 0;
  uint32_t parameters_ = 0;
  std::string_view parameter_style_;
  bool converts_zones_ = false;
  Vec<Spelling> spelled_;
  Vec<Name> parameter_names_;
};

}  // namespace tufa::core
