#pragma once

#include "binder/block.h"
#include "parser/parser.h"

// Syntax with parts that are bound already. With it, dialects and builders leave every check to SQL's own binding.
namespace tufa::core {

using BindNoting = const Expr* (*)(const ast::Expr& syntax, Type& noted, Block& block);

// The parser makes no operator Op::Column, which is how this is told from other syntax.
struct BoundSyntax : ast::Expr {
  const core::Expr* value = nullptr;  // If null, its one argument is still to be bound, in one of these two ways.
  BindNoting bind = nullptr;
  Type* noted = nullptr;
  ast::Exprs parameters = {};  // What $1 and so on stand for in it.
};

// With it, an operand whose type had to be known is not bound twice. A builder gives no span.
const ast::Expr* as_syntax(const Expr* value, Span span);
// Syntax that `bind` binds when its turn comes, as the argument of an aggregate must be. It leaves a type in `noted`.
const ast::Expr* bound_later(const ast::Expr* syntax, BindNoting bind, Type& noted);
const ast::Expr* with_parameters(const ast::Expr* syntax, ast::Exprs parameters);
const Expr* bind_bound_syntax(const ast::Expr& syntax, Block& block);

// It has the kind Built.
struct BuiltQuery : ast::Query {
  // It is given the scope in which it stands.
  const FunctionRef<Bound(Scope)>* make = nullptr;
  Bound bound = {};        // If there is no `make`.
  bool is_copied = false;  // Each binding gives it new columns, so it may stand in a plan more than once.
};

const ast::Query* as_syntax(const Bound& bound, bool is_copied);
Bound bind_built_query(const ast::Query& syntax, Scope scope);
Bound copy_of(const Bound& bound, Query& query);

// Reads a query that is not the statement's own, whose literals are thus the same for every query of the template.
Parsed parse_fixed_query(std::string_view sql, Query& query);
// The same for one expression. Spans in it are from the start of `sql`.
struct ParsedExpr {
  const ast::Expr* syntax;
  Parsed whole;
};
ParsedExpr parse_fixed_expr(std::string_view sql, Query& query);

}  // namespace tufa::core
