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

// The classifier starts a statement with one of these tokens only if it writes, and it ends the head with WRITTEN_QUERY.
write returns [ast::Write* result] locals [Span start, Vec<ast::With> withs, bool recursive = false]
  : { $result = make<ast::Write>(); $start = b->upcoming(); }
    ( ( WITH_BEFORE_INSERT ( RECURSIVE { $recursive = true; } )?
        withClause[&$withs, $recursive] (',' withClause[&$withs, $recursive])* )?
      INSERT_INTO target[$result] ( BY_NAME { $result->by_name = true; } )?
    | CREATE { $result->mode = WriteMode::Create; } ( OR_REPLACE { $result->mode = WriteMode::CreateOrReplace; } )?
      ( TEMPORARY { $result->temporary = true; } )? TABLE ( IF_NOT_EXISTS { b->if_not_exists($result); } )? target[$result]
    )
    WRITTEN_QUERY query { $result->query = b->query($start, $withs.list(), $query.result, {}); }
    ( WITH_DATA | WITH_NO_DATA { $result->with_data = false; } )? EOF
  ;

target[ast::Write* of]
  : NAME { $of->table.push_back(b->alias()); } ( '.' NAME { $of->table.push_back(b->alias()); } )*
    ( names { $of->columns = $names.result.list(); } )?
  ;

query returns [ast::Query* result] locals [Span start, Vec<ast::With> withs, SetChain chain, QueryTail tail,
                                          bool recursive = false]
  : { $start = b->upcoming(); }
    ( WITH ( RECURSIVE { $recursive = true; } )? withClause[&$withs, $recursive] (',' withClause[&$withs, $recursive])* )?
    first=queryTerm { $chain.add($first.result); }
    ( (UNION | INTERSECT | EXCEPT) { $chain.operation(b->last().kind); }
      ( ALL { $chain.keep_duplicates(); } | DISTINCT )? ( BY_NAME { $chain.match_by_name(b->last().span); } )?
      next=queryTerm { $chain.add($next.result); }
    )*
    ( orderBy { $tail.order = $orderBy.result.list(); } )?
    ( LIMIT ( ALL | count=expression { b->limit($tail, $count.result); }
                    ( ',' count=expression { b->limit_after_offset($tail, $count.result); } )? )
    | OFFSET count=expression { b->offset($tail, $count.result); } ( NAME { b->expect_word({"ROW", "ROWS"}); } )?
    | FETCH NAME { b->expect_word({"FIRST", "NEXT"}); } count=expression
      ( NAME { b->fetch($tail, $count.result); } ( NAME { b->expect_word({"ONLY"}); } | WITH_TIES { $tail.with_ties = true; } )?
      | WITH_TIES { b->fetch($tail, $count.result); $tail.with_ties = true; } )
    )*
    { $result = b->query($start, $withs.list(), $chain.finish(), $tail); }
  ;

withClause[Vec<ast::With>* into, bool recursive] locals [ast::With with]
  : { $with.recursive = $recursive; } NAME { $with.alias.name = b->alias(); } ( names { $with.alias.columns = $names.result.list(); } )?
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

select returns [ast::Query* result] locals [Span start, ast::Select* s]
  : { $start = b->upcoming(); $s = make<ast::Select>(); }
    ( selectList[$s] from[$s]? | from[$s] selectList[$s]? )
    ( WHERE expression { $s->where = $expression.result; } )?
    ( GROUP BY ( ALL { $s->group_by_all = true; } | expressions { $s->group_by = $expressions.result.list(); } ) )?
    ( HAVING expression { $s->having = $expression.result; } )?
    ( WINDOW namedWindow[$s] (',' namedWindow[$s])* )?
    ( QUALIFY expression { $s->qualify = $expression.result; } )?
    { $result = b->select($start, $s); }
  ;

selectList[ast::Select* s]
  : SELECT ( HINT { $s->hints = b->hints(); } )?
    ( ALL
    | DISTINCT { $s->distinct = true; }
      ( ON '(' expressions ')' { $s->distinct = false; $s->distinct_on = $expressions.result.list(); } )? )?
    selectItem[$s] (',' selectItem[$s])*
  ;

from[ast::Select* s]
  : FROM joins { $s->from.push_back($joins.result); } (',' joins { $s->from.push_back($joins.result); })*
  ;

selectItem[ast::Select* into] locals [ast::StarChanges* changes]
  : ( '*' { $into->items.push_back({b->star()}); } | expression { $into->items.push_back({$expression.result}); } )
    ( AS? NAME { $into->items.back().alias = b->alias(); }
    | { $changes = b->star_changes($into->items.back()); } starChange[$changes]+ )?
  ;

starChange[ast::StarChanges* into]
  : EXCLUDE ( excluded[$into] | '(' excluded[$into] ( ',' excluded[$into] )* ')' )
  | RENAME ( renamed[$into] | '(' renamed[$into] ( ',' renamed[$into] )* ')' )
  | REPLACE '(' replaced[$into] ( ',' replaced[$into] )* ')'
  ;

excluded[ast::StarChanges* into] : path { $into->excluded.push_back($path.result.list()); } ;
renamed[ast::StarChanges* into] : path AS NAME { $into->renamed.push_back({$path.result.list(), b->alias()}); } ;
replaced[ast::StarChanges* into] : expression AS NAME { $into->replaced.push_back({$expression.result, b->alias()}); } ;

namedWindow[ast::Select* into]
  : NAME { $into->windows.push_back({b->name()}); } AS window { $into->windows.back().window = $window.result; }
  ;

joins returns [const ast::Source* result] locals [JoinChain chain, bool natural = false, bool asof = false, Tok type,
                                                  ast::Source* pivoted]
  : source { $chain.add($source.result); }
    ( { $natural = $asof = false; $type = Tok::INNER; }
      ( NATURAL { $natural = true; } | ASOF { $asof = true; } )?
      ( (INNER | CROSS | SEMI | ANTI) { $type = b->last().kind; }
      | (LEFT | RIGHT | FULL) { $type = b->last().kind; } OUTER? ( ASOF { $asof = true; } )? )?
      JOIN { $chain.join($type, $natural, $asof, b->last().span); } source { $chain.add($source.result); }
    | MATCH_CONDITION '(' expression ')' { $chain.match_condition($expression.result); }
    | ON expression { $chain.condition($expression.result, {}, $expression.result->span); }
    | USING names { $chain.condition(nullptr, $names.result.list(), b->last().span); }
    | pivot { $pivoted = $chain.pivot($pivot.result, b->last().span); } alias[$pivoted]?
    )*
    { $result = $chain.finish(); }
  ;

source returns [ast::Source* result]
  : { $result = make<ast::Source>(); $result->span = b->upcoming(); }
    ( LATERAL { $result->lateral = true; } )?
    ( path { $result->path = $path.result.list(); }
      ( '(' { $result->kind = ast::Source::Kind::Function; } ( expressions { $result->args = $expressions.result.list(); } )? ')'
        ( WITH_ORDINALITY { $result->ordinality = true; } )?
      | HINT { $result->hints = b->hints(); } )?
    | subquery { $result->kind = ast::Source::Kind::Subquery; $result->query = $subquery.result; }
    | '(' joins ')' { *$result = *$joins.result; }
    )
    { $result->span.end = b->last().span.end; }
    alias[$result]?
  ;

alias[ast::Source* of]
  : AS? NAME { $of->alias.name = b->alias(); }
    ( names { $of->alias.columns = $names.result.list(); } | HINT { $of->hints = b->hints(); } )?
  ;

pivot returns [ast::Pivot* result]
  : ( PIVOT { $result = b->pivot(); } '(' pivotItems { $result->values = $pivotItems.result.list(); }
    | (UNPIVOT | UNPIVOT_WITH_NULLS) { $result = b->pivot(); } '(' nameOrNames { $result->value_names = $nameOrNames.result; } )
    FOR ( nameOrNames { $result->columns.push_back({$nameOrNames.result}); }
      IN ( LIST { $result->columns.back().list = b->list(); }
         | '(' pivotItems ')' { $result->columns.back().items = $pivotItems.result.list(); } )
    )+
    ( GROUP BY expressions { $result->group_by = $expressions.result.list(); } )? ')'
  ;

nameOrNames returns [List<ast::Identifier> result]
  : NAME { $result = keep({b->alias()}); } | names { $result = $names.result.list(); }
  ;

pivotItems returns [Vec<ast::PivotItem> result]
  : pivotItem[&$result] ( ',' pivotItem[&$result] )*
  ;

pivotItem[Vec<ast::PivotItem>* into]
  : expression { $into->push_back({$expression.result}); }
    ( NAME { $into->back().alias = b->alias(); }
    | AS ( NAME { $into->back().alias = b->alias(); } | (STRING | NUMBER) { $into->back().label = b->constant(); } ) )?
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
  : ( expression { $into->push_back({$expression.result}); } | ALL { $into->push_back({b->star()}); } )
    ( ASC | DESC { $into->back().descending = true; } )?
    ( (NULLS_FIRST | NULLS_LAST) { $into->back().nulls_first = b->last().kind == Tok::NULLS_FIRST; } )?
  ;

expressions returns [Vec<const ast::Expr*> result]
  : expression { $result.push_back($expression.result); } ( ',' expression { $result.push_back($expression.result); } )*
  ;

expression returns [const ast::Expr* result] locals [OperatorChain chain, bool negated = false, Tok comparison]
  : operand[&$chain]
    ( (AND | OR | '+' | '-' | '*' | '/' | '%' | '||' | ESCAPE) { $chain.infix(b->last()); } operand[&$chain]
    | ('^' | '~' | '->' | OPERATOR | AT_TIME_ZONE) { $chain.infix_call(b->last(), b->symbol()); } operand[&$chain]
    | ('=' | '<>' | '<' | '<=' | '>' | '>=') { $chain.infix(b->last()); }
      ( operand[&$chain]
      | (ANY | SOME | ALL) { $comparison = b->last().kind; }
        group { $chain.quantify($comparison == Tok::ALL, $group.result); } )
    | { $negated = false; } ( NOT { $negated = true; } )?
      ( (BETWEEN | BETWEEN_SYMMETRIC | LIKE | ILIKE) { $chain.infix(b->last(), $negated); } operand[&$chain]
      | (SIMILAR_TO | IN_ARRAY) { $chain.infix_call(b->last(), b->symbol(), $negated); } operand[&$chain]
      | IN ( LIST { $chain.in(b->list(), $negated); } | group { $chain.in($group.result, $negated); } ) )
    | IS { $negated = false; } ( NOT { $negated = true; } )?
      ( (NULL_ | TRUE_ | FALSE_) { $chain.is(b->last(), $negated); }
      | NAME { b->expect_word({"NULL", "TRUE", "FALSE", "UNKNOWN"}); $chain.is(b->last(), $negated); }
      | DISTINCT { $chain.infix(b->last(), !$negated); } FROM operand[&$chain] )
    | (ISNULL | NOTNULL) { $chain.is(b->last(), b->last().kind == Tok::NOTNULL); }
    | '::' typeName { $chain.cast($typeName.result); }
    | subscript { $chain.subscript($subscript.result.list(), b->last().span); }
    | FIELD_DOT ( NAME { $chain.field(b->alias()); } | '*' { $chain.all_fields(b->last().span); } )
    | COLLATE path { $chain.collate($path.result.list()); }
    )*
    { $result = $chain.finish(); }
  ;

// An index, or the two or three parts of a slice. Those may be null.
subscript returns [Vec<const ast::Expr*> result]
  : '[' { $result.push_back(nullptr); } ( expression { $result.back() = $expression.result; } )?
    ( ':' { $result.push_back(nullptr); } ( expression { $result.back() = $expression.result; } )? )* ']'
  ;

operand[OperatorChain* chain] locals [ast::Expr* e]
  : ( (NOT | '-' | '+' | '~') { $chain->prefix(b->last()); } )*
    ( NAME { $e = b->column(); }
      ( '.' ( NAME { b->extend($e); } | '*' { $e->kind = ast::Expr::Kind::Star; } ) )*
      ( STRING { b->typed_literal($e); }
      | TYPE_WORDS STRING { b->typed_literal($e); }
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
    | (CAST | TRY_CAST) { $result->kind = b->last().kind == Tok::CAST ? ast::Expr::Kind::Cast : ast::Expr::Kind::TryCast; }
      '(' expression { $args.push_back($expression.result); } AS typeName ')' { $result->type = $typeName.result; }
    | EXISTS subquery { $result->kind = ast::Expr::Kind::Exists; $result->query = $subquery.result; }
    | ARRAY ( items[&$args] | subquery { $result->kind = ast::Expr::Kind::ArraySubquery; $result->query = $subquery.result; } )
    | items[&$args]
    | { $result->kind = ast::Expr::Kind::Struct; } ( MAP { $result->kind = ast::Expr::Kind::Map; } )?
      '{' ( entry[&$args] ( ',' entry[&$args] )* )? '}'
    | INTERVAL { $result->kind = ast::Expr::Kind::Interval; $result->op = Op::Add; }
      ( '+' | '-' { $result->op = Op::Subtract; } )?
      ( (STRING | NUMBER | PARAMETER) { $args.push_back(b->constant()); }
      | group { $args.push_back(b->ungroup($group.result)); } )
      ( UNITS { b->extend($result); } )*
    )
    { $result->args = $args.list(); }
  ;

items[Vec<const ast::Expr*>* into]
  : '[' ( expressions { *$into = std::move($expressions.result); } )? ']'
  ;

entry[Vec<const ast::Expr*>* into]
  : ( KEY { $into->push_back(b->key()); } | expression { $into->push_back($expression.result); } )
    ':' expression { $into->push_back($expression.result); }
  ;

// What only a call can take.
namedOrLambda returns [ast::Expr* result]
  : ( LAMBDA { $result = b->begin(ast::Expr::Kind::Lambda, Op::Null); } NAME { b->extend($result); } ( ',' NAME { b->extend($result); } )* ':'
    | ARGUMENT_NAME { $result = b->key(); $result->kind = ast::Expr::Kind::Named; } )
    expression { $result->args = keep({$expression.result}); $result->span.end = b->last().span.end; }
  ;

call[ast::Expr* e] locals [ast::Call* c, Vec<const ast::Expr*> args]
  : '(' { $c = b->call($e); }
    ( ALL | DISTINCT { $c->distinct = true; } | TRIM_SIDE { $c->trim_side = b->name(); } )?
    ( '*' { $args.push_back(b->star()); } | expression { $args.push_back($expression.result); }
    | namedOrLambda { $args.push_back($namedOrLambda.result); } )?
    ( (',' | FROM | FOR) { b->separator($c, $args.size()); }
      ( expression { $args.push_back($expression.result); } | namedOrLambda { $args.push_back($namedOrLambda.result); } ) )*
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
    | '.' NAME { $result->schema = std::exchange($result->words, b->name().name.text); }
    | '(' ( NUMBER { b->type_size($result); } ( ',' NUMBER { b->type_size($result); } )?
          | STRING { b->type_label($result); } ( ',' STRING { b->type_label($result); } )*
          | typeMember[$result] ( ',' typeMember[$result] )* ) ')'
    | (ARRAY | BRACKETS) { ++$result->dimensions; }
    )*
    { $result->span.end = b->last().span.end; }
  ;

// A type, as in MAP(VARCHAR, INTEGER), or a name and a type, as in STRUCT(a INTEGER).
typeMember[ast::TypeName* of] locals [size_t start]
  : { $start = b->position(); } first=typeName { $of->members.push_back({{}, $first.result}); }
    ( second=typeName { $of->members.back() = {b->member_name($start, *$first.result), $second.result}; } )?
  ;
