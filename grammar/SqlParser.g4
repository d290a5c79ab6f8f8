// tufa's query grammar. Three things keep it fast, and the build checks the first:
//  - It is LL(1), so the generated parser never predicts and takes no lock. Operators, set operations and
//    joins are flat lists here, and the builders resolve precedence.
//  - Its tokens come from tufa's own scanner (src/parser/token.h).
//  - Actions build the syntax tree directly; ANTLR builds none.
parser grammar SqlParser;

options { tokenVocab = Tokens; }

@header {
#include "parser/syntax_builder.h"
namespace tufa::grammar { using namespace core; }
}

@members {
SyntaxBuilder* b = nullptr;
}

statement returns [const ast::Query* result]
  : query EOF { $result = $query.result; }
  ;

query returns [ast::Query* result] locals [Span start, Vec<ast::With> withs, SetChain chain, QueryTail tail]
  : { $start = b->upcoming(); }
    ( WITH withClause[&$withs] (',' withClause[&$withs])* )?
    first=queryTerm { $chain.add($first.result); }
    ( (UNION | INTERSECT | EXCEPT) { $chain.operation(b->last().kind); }
      ( ALL { $chain.keep_duplicates(); } | DISTINCT )?
      next=queryTerm { $chain.add($next.result); }
    )*
    ( orderBy { $tail.order = $orderBy.result.list(); } )?
    ( LIMIT ( ALL | count=expression { b->limit($tail, $count.result); }
                    ( ',' count=expression { b->limit_after_offset($tail, $count.result); } )? )
    | OFFSET count=expression { b->offset($tail, $count.result); } ( NAME { b->expect_word({"ROW", "ROWS"}); } )?
    | FETCH NAME { b->expect_word({"FIRST", "NEXT"}); } count=expression
      NAME { b->fetch($tail, $count.result); } ( NAME { b->expect_word({"ONLY"}); } )?
    )*
    { $result = b->query($start, $withs.list(), $chain.finish(), $tail); }
  ;

withClause[Vec<ast::With>* into] locals [ast::With with]
  : NAME { $with.alias.name = b->alias(); } ( names { $with.alias.columns = $names.result.list(); } )?
    AS subquery { $with.query = $subquery.result; $into->push_back($with); }
  ;

queryTerm returns [ast::Query* result] locals [Span start]
  : select { $result = $select.result; }
  | VALUES { $start = b->last().span; } expressions { $result = b->values($start, $expressions.result.list()); }
  | TABLE path { $result = b->whole_table($path.result.list()); }
  | subquery { $result = $subquery.result; }
  ;

subquery returns [ast::Query* result]
  : QUERY_OPEN query ')' { $result = $query.result; }
  ;

select returns [ast::Query* result] locals [Span start, ast::Select* s, ast::Identifier windowName]
  : SELECT { $start = b->last().span; $s = make<ast::Select>(); }
    ( HINT { $s->hints = b->hints(); } )?
    ( ALL | DISTINCT { $s->distinct = true; } )?
    selectItem[$s] (',' selectItem[$s])*
    ( FROM joins { $s->from.push_back($joins.result); } (',' joins { $s->from.push_back($joins.result); })* )?
    ( WHERE expression { $s->where = $expression.result; } )?
    ( GROUP BY ( ALL { $s->group_by_all = true; } | expressions { $s->group_by = $expressions.result.list(); } ) )?
    ( HAVING expression { $s->having = $expression.result; } )?
    ( WINDOW namedWindow[$s] (',' namedWindow[$s])* )?
    ( QUALIFY expression { $s->qualify = $expression.result; } )?
    { $result = b->select($start, $s); }
  ;

selectItem[ast::Select* into]
  : '*' { $into->items.push_back({b->star()}); }
  | expression { $into->items.push_back({$expression.result}); } ( AS? NAME { $into->items.back().alias = b->alias(); } )?
  ;

namedWindow[ast::Select* into]
  : NAME { $into->windows.push_back({b->name()}); } AS window { $into->windows.back().window = $window.result; }
  ;

joins returns [const ast::Source* result] locals [JoinChain chain, bool natural = false, Tok type]
  : source { $chain.add($source.result); }
    ( { $natural = false; $type = Tok::INNER; }
      ( NATURAL { $natural = true; } )?
      ( (INNER | CROSS | SEMI | ANTI) { $type = b->last().kind; }
      | (LEFT | RIGHT | FULL) { $type = b->last().kind; } OUTER? )?
      JOIN { $chain.join($type, $natural, b->last().span); } source { $chain.add($source.result); }
    | ON expression { $chain.condition($expression.result, {}, $expression.result->span); }
    | USING names { $chain.condition(nullptr, $names.result.list(), b->last().span); }
    )*
    { $result = $chain.finish(); }
  ;

source returns [ast::Source* result]
  : { $result = make<ast::Source>(); $result->span = b->upcoming(); }
    ( LATERAL { $result->lateral = true; } )?
    ( path { $result->path = $path.result.list(); }
      ( '(' expressions ')' { $result->kind = ast::Source::Kind::Function; $result->args = $expressions.result.list(); }
        ( WITH_ORDINALITY { $result->ordinality = true; } )?
      | HINT { $result->hints = b->hints(); } )?
    | subquery { $result->kind = ast::Source::Kind::Subquery; $result->query = $subquery.result; }
    | '(' joins ')' { *$result = *$joins.result; }
    )
    { $result->span.end = b->last().span.end; }
    ( AS? NAME { $result->alias.name = b->alias(); }
      ( names { $result->alias.columns = $names.result.list(); } | HINT { $result->hints = b->hints(); } )? )?
  ;

path returns [Vec<ast::Identifier> result]
  : NAME { $result.push_back(b->name()); } ( '.' NAME { $result.push_back(b->name()); } )*
  ;

names returns [Vec<ast::Identifier> result]
  : '(' NAME { $result.push_back(b->alias()); } ( ',' NAME { $result.push_back(b->alias()); } )* ')'
  ;

orderBy returns [Vec<ast::SortItem> result]
  : ORDER BY sortItem[&$result] (',' sortItem[&$result])*
  ;

sortItem[Vec<ast::SortItem>* into]
  : expression { $into->push_back({$expression.result}); }
    ( ASC | DESC { $into->back().descending = true; } )?
    ( (NULLS_FIRST | NULLS_LAST) { $into->back().nulls_first = b->last().kind == Tok::NULLS_FIRST; } )?
  ;

expressions returns [Vec<const ast::Expr*> result]
  : expression { $result.push_back($expression.result); } ( ',' expression { $result.push_back($expression.result); } )*
  ;

expression returns [const ast::Expr* result] locals [OperatorChain chain, bool negated = false, Tok comparison]
  : operand[&$chain]
    ( (AND | OR | '+' | '-' | '*' | '/' | '%' | '||' | ESCAPE) { $chain.infix(b->last()); } operand[&$chain]
    | ('=' | '<>' | '<' | '<=' | '>' | '>=') { $chain.infix(b->last()); }
      ( operand[&$chain]
      | (ANY | SOME | ALL) { $comparison = b->last().kind; }
        group { $chain.quantify($comparison == Tok::ALL, $group.result); } )
    | { $negated = false; } ( NOT { $negated = true; } )?
      ( (BETWEEN | LIKE | ILIKE) { $chain.infix(b->last(), $negated); } operand[&$chain]
      | IN ( LIST { $chain.in(b->list(), $negated); } | group { $chain.in($group.result, $negated); } ) )
    | IS { $negated = false; } ( NOT { $negated = true; } )?
      ( (NULL_ | TRUE_ | FALSE_) { $chain.is(b->last(), $negated); }
      | NAME { b->expect_word({"NULL", "TRUE", "FALSE", "UNKNOWN"}); $chain.is(b->last(), $negated); }
      | DISTINCT { $chain.infix(b->last(), !$negated); } FROM operand[&$chain] )
    | (ISNULL | NOTNULL) { $chain.is(b->last(), b->last().kind == Tok::NOTNULL); }
    | '::' typeName { $chain.cast($typeName.result); }
    | '[' index=expression ']' { $chain.subscript($index.result, b->last().span); }
    )*
    { $result = $chain.finish(); }
  ;

operand[OperatorChain* chain] locals [ast::Expr* e]
  : ( (NOT | '-' | '+') { $chain->prefix(b->last()); } )*
    ( NAME { $e = b->column(); }
      ( '.' ( NAME { b->extend($e); } | '*' { $e->kind = ast::Expr::Kind::Star; } )
        ( '.' ( NAME { b->extend($e); } | '*' { $e->kind = ast::Expr::Kind::Star; } ) )*
      | STRING { b->typed_literal($e); }
      | call[$e] )?
    | (NUMBER | STRING | BYTES | PARAMETER | NULL_ | TRUE_ | FALSE_) { $e = b->constant(); }
    | group { $e = b->ungroup($group.result); }
    | special { $e = $special.result; }
    )
    { $e->span.end = b->last().span.end; $chain->operand($e); }
  ;

// A subquery, or a Row of any length.
group returns [ast::Expr* result]
  : { $result = b->begin(ast::Expr::Kind::Operator, Op::Row); }
    ( subquery { $result->kind = ast::Expr::Kind::Subquery; $result->query = $subquery.result; }
    | '(' ( expressions { $result->args = $expressions.result.list(); } )? ')' )
    { $result->span.end = b->last().span.end; }
  ;

special returns [ast::Expr* result] locals [Vec<const ast::Expr*> args, bool negated = false]
  : { $result = b->begin(ast::Expr::Kind::Operator, Op::Array); }
    ( CASE { $result->kind = ast::Expr::Kind::Case; $args.push_back(nullptr); }
      ( expression { $args.back() = $expression.result; } )?
      ( WHEN expression { $args.push_back($expression.result); } THEN expression { $args.push_back($expression.result); } )+
      { $args.push_back(nullptr); } ( ELSE expression { $args.back() = $expression.result; } )? END
    | CAST '(' expression { $args.push_back($expression.result); } AS typeName ')'
      { $result->kind = ast::Expr::Kind::Cast; $result->type = $typeName.result; }
    | EXISTS subquery { $result->kind = ast::Expr::Kind::Exists; $result->query = $subquery.result; }
    | ARRAY? ( '[' ( expressions { $args = std::move($expressions.result); } )? ']' )
    | INTERVAL { $result->kind = ast::Expr::Kind::Interval; $result->op = Op::Add; }
      ( '+' | '-' { $result->op = Op::Subtract; } )?
      ( (STRING | NUMBER | PARAMETER) { $args.push_back(b->constant()); }
      | group { $args.push_back(b->ungroup($group.result)); } )
      ( UNITS { b->extend($result); } )*
    )
    { $result->args = $args.list(); }
  ;

call[ast::Expr* e] locals [ast::Call* c, Vec<const ast::Expr*> args]
  : '(' { $c = b->call($e); }
    ( ALL | DISTINCT { $c->distinct = true; } | TRIM_SIDE { $c->trim_side = b->name(); } )?
    ( '*' { $args.push_back(b->star()); } | expression { $args.push_back($expression.result); } )?
    ( (',' | FROM | FOR) { b->separator($c, $args.size()); } expression { $args.push_back($expression.result); } )*
    ( orderBy { $c->order = $orderBy.result.list(); } )?
    ( IGNORE_NULLS { $c->ignore_nulls = true; } )?
    ')' { $e->args = $args.list(); }
    ( WITHIN_GROUP '(' orderBy ')' { b->within_group($c, $orderBy.result.list()); } )?
    ( APPROXIMATE { $c->approximate = true; } | FILTER '(' WHERE expression ')' { b->filter($c, $expression.result); } )*
    ( (OVER | IGNORE_NULLS_OVER { $c->ignore_nulls = true; })
      ( NAME { $c->over = b->window_named(); } | window { $c->over = $window.result; } ) )?
  ;

window returns [ast::Window* result] locals [ast::Frame* frame]
  : '(' { $result = make<ast::Window>(); $result->span = b->last().span; }
    ( NAME { $result->base = b->name(); } )?
    ( PARTITION BY expressions { $result->partition = $expressions.result.list(); } )?
    ( orderBy { $result->order = $orderBy.result.list(); } )?
    // UNBOUNDED and CURRENT arrive as expressions.
    ( FRAME { $result->frame = $frame = b->frame(); }
      ( BETWEEN expression NAME { $frame->start = b->frame_bound($expression.result); }
        AND expression NAME { $frame->end = b->frame_bound($expression.result); }
      | expression NAME { $frame->start = b->frame_bound($expression.result); } )
      { $frame->span.end = b->last().span.end; }
      ( NAME { b->expect_word({"EXCLUDE"}); } (GROUP | NAME NAME?) { $frame->exclusion = b->exclusion(); } )?
    )?
    ')' { $result->span.end = b->last().span.end; }
  ;

typeName returns [ast::TypeName* result]
  : NAME { $result = b->type(); }
    ( TYPE_WORDS { b->type_words($result); }
    | '(' NUMBER { b->type_size($result); } ( ',' NUMBER { b->type_size($result); } )? ')'
    | (ARRAY | BRACKETS) { ++$result->dimensions; }
    )*
    { $result->span.end = b->last().span.end; }
  ;
