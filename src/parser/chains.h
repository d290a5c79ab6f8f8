#pragma once

#include "parser/ast.h"
#include "parser/token.h"

// The grammar reads operators, set operations and joins as flat lists. These turn each list into a tree,
// without recursion, and keep runs of one operator in one node.
namespace tufa::core {

class OperatorChain {
 public:
  void operand(ast::Expr* expression);
  void prefix(const Token& token);
  // Tok::DISTINCT stands for IS NOT DISTINCT FROM.
  void infix(const Token& token, bool negated = false);
  // An operator that stands for a function.
  void infix_call(const Token& token, std::string_view symbol, bool negated = false);
  // Ends the comparison just given with ANY or ALL.
  void quantify(bool all, ast::Expr* group);
  void in(ast::Expr* candidates, bool negated);
  void is(const Token& token, bool negated);
  void cast(const ast::TypeName* type);
  void subscript(ast::Exprs parts, Span close);
  void field(ast::Identifier name);
  void all_fields(Span star);
  void collate(List<ast::Identifier> collation);
  const ast::Expr* finish();

 private:
  // Precedence, loosest first. Levels are compared only to see which operator binds tighter.
  enum class Level : uint8_t { Lowest, Or, And, Not, Is, Compare, Match, Concat, Sum, Product, Power, Zone, Sign };

  // An operator that still waits for its last operand.
  struct Pending {
    Level level;
    Tok kind;
    bool negated;
    Span span;
    Vec<const ast::Expr*> operands;
    Vec<Op> ops;
    std::string_view symbol;  // Of an operator that stands for a function.
  };

  static Level level_of(Tok kind);
  bool awaits_and() const;
  void reduce_above(Level level);
  void reduce();
  void wrap(ast::Expr* outer, bool negated);

  ast::Expr* current_ = nullptr;
  Vec<Pending> pending_;
};

class SetChain {
 public:
  void add(ast::Query* term) { terms_.push_back({term, next_kind_, next_all_, next_by_name_}); }
  void operation(Tok kind);
  void keep_duplicates() { next_all_ = true; }
  void match_by_name(Span span);
  ast::Query* finish();

 private:
  struct Term {
    ast::Query* query;
    ast::Query::Kind kind;  // What joins it to the term before.
    bool all;
    bool by_name;
    bool is_run = false;  // Made here, so further operands may join it.
  };

  static void combine(Term& left, const Term& right);

  Vec<Term> terms_;
  ast::Query::Kind next_kind_ = ast::Query::Kind::Union;
  bool next_all_ = false;
  bool next_by_name_ = false;
};

// In a JOIN b JOIN c ON x ON y, each condition belongs to the nearest join that lacks one.
class JoinChain {
 public:
  void add(const ast::Source* source);
  void join(Tok type, bool natural, bool asof, Span span);
  void match_condition(const ast::Expr* inequality);
  void condition(const ast::Expr* on, List<ast::Identifier> columns, Span span);
  // It takes the join that has just become complete, or else the last table.
  ast::Source* pivot(const ast::Pivot* pivot, Span end);
  const ast::Source* finish();

 private:
  void close();

  const ast::Source* current_ = nullptr;
  Vec<ast::Source*> open_;
};

}  // namespace tufa::core
