#pragma once

#include <cstdint>
#include <string_view>

#include "base/failure.h"

// The build turns these lists into the grammar's vocabulary, where a token goes by its name or its text.
// clang-format off
#define TUFA_SYMBOLS(X) \
  X(NAME, "a name") X(NUMBER, "a number") X(STRING, "a string") X(BYTES, "a binary string") X(LIST, "a list") \
  X(PARAMETER, "a parameter") X(HINT, "a hint") X(OTHER, "a symbol") \
  X(OPEN, "(") X(CLOSE, ")") X(OPEN_BRACKET, "[") X(CLOSE_BRACKET, "]") X(COMMA, ",") X(DOT, ".") X(STAR, "*") \
  X(SLASH, "/") X(PERCENT, "%") X(PLUS, "+") X(MINUS, "-") X(BARS, "||") X(COLONS, "::") X(EQUAL, "=") \
  X(NOT_EQUAL, "<>") X(LESS, "<") X(LESS_OR_EQUAL, "<=") X(GREATER, ">") X(GREATER_OR_EQUAL, ">=") \
  X(OPEN_BRACE, "{") X(CLOSE_BRACE, "}") X(COLON, ":") X(CARET, "^") X(TILDE, "~") X(ARROW, "->") X(ASSIGN, ":=") \
  X(NOT_LIKE, "!~~") X(OPERATOR, "an operator")

#define TUFA_RESERVED_WORDS(X) \
  X(ALL, "ALL") X(AND, "AND") X(ANY, "ANY") X(ARRAY, "ARRAY") X(AS, "AS") X(ASC, "ASC") X(BETWEEN, "BETWEEN") \
  X(CASE, "CASE") X(CAST, "CAST") X(CROSS, "CROSS") X(DESC, "DESC") X(DISTINCT, "DISTINCT") X(ELSE, "ELSE") \
  X(END, "END") X(EXCEPT, "EXCEPT") X(EXISTS, "EXISTS") X(FALSE_, "FALSE") X(FETCH, "FETCH") X(FOR, "FOR") \
  X(FROM, "FROM") X(FULL, "FULL") X(GROUP, "GROUP") X(HAVING, "HAVING") X(ILIKE, "ILIKE") X(IN, "IN") \
  X(INNER, "INNER") X(INTERSECT, "INTERSECT") X(INTO, "INTO") X(IS, "IS") X(JOIN, "JOIN") X(LATERAL, "LATERAL") \
  X(LEFT, "LEFT") X(LIKE, "LIKE") X(LIMIT, "LIMIT") X(NATURAL, "NATURAL") X(NOT, "NOT") X(NULL_, "NULL") \
  X(OFFSET, "OFFSET") X(ON, "ON") X(OR, "OR") X(ORDER, "ORDER") X(OUTER, "OUTER") X(QUALIFY, "QUALIFY") \
  X(RIGHT, "RIGHT") X(SELECT, "SELECT") X(SOME, "SOME") X(TABLE, "TABLE") X(THEN, "THEN") X(TRUE_, "TRUE") \
  X(UNION, "UNION") X(USING, "USING") X(VALUES, "VALUES") X(WHEN, "WHEN") X(WHERE, "WHERE") X(WINDOW, "WINDOW") \
  X(WITH, "WITH")

// Tokens that classifier.cpp makes of a name, a bracket or a run of words, by what stands around it.
#define TUFA_CONTEXTUAL_TOKENS(X) \
  X(QUERY_OPEN, "a subquery") X(BY, "BY") X(PARTITION, "PARTITION") X(NULLS_FIRST, "NULLS FIRST") \
  X(NULLS_LAST, "NULLS LAST") X(FILTER, "FILTER") X(OVER, "OVER") X(WITHIN_GROUP, "WITHIN GROUP") \
  X(IGNORE_NULLS, "IGNORE NULLS") X(IGNORE_NULLS_OVER, "IGNORE NULLS OVER") X(INTERVAL, "INTERVAL") X(UNITS, "a unit") \
  X(FRAME, "ROWS, RANGE or GROUPS") X(ESCAPE, "ESCAPE") X(TYPE_WORDS, "the rest of a type") X(BRACKETS, "[]") \
  X(TRIM_SIDE, "BOTH, LEADING or TRAILING") X(WITH_ORDINALITY, "WITH ORDINALITY") X(SEMI, "SEMI") X(ANTI, "ANTI") \
  X(RECURSIVE, "RECURSIVE") X(BY_NAME, "BY NAME") X(WITH_TIES, "WITH TIES") X(EXCLUDE, "EXCLUDE") X(RENAME, "RENAME") \
  X(REPLACE, "REPLACE") X(ASOF, "ASOF") X(MATCH_CONDITION, "MATCH_CONDITION") X(PIVOT, "PIVOT") X(UNPIVOT, "UNPIVOT") \
  X(UNPIVOT_WITH_NULLS, "UNPIVOT INCLUDE NULLS") X(AT_TIME_ZONE, "AT TIME ZONE") X(SIMILAR_TO, "SIMILAR TO") \
  X(BETWEEN_SYMMETRIC, "BETWEEN SYMMETRIC") X(IN_ARRAY, "IN an array") X(FIELD_DOT, "a field") X(COLLATE, "COLLATE") \
  X(TRY_CAST, "TRY_CAST") X(MAP, "MAP") X(KEY, "a key") X(LAMBDA, "a lambda") X(ARGUMENT_NAME, "a named argument") \
  X(INSERT_INTO, "INSERT INTO") X(WITH_BEFORE_INSERT, "WITH before INSERT") X(CREATE, "CREATE") \
  X(OR_REPLACE, "OR REPLACE") X(TEMPORARY, "TEMPORARY") X(IF_NOT_EXISTS, "IF NOT EXISTS") \
  X(WRITTEN_QUERY, "the query to write") X(WITH_DATA, "WITH DATA") X(WITH_NO_DATA, "WITH NO DATA") \
  X(APPROXIMATE, "APPROXIMATE") X(ISNULL, "ISNULL") X(NOTNULL, "NOTNULL")
// clang-format on

#define TUFA_TOKENS(X) TUFA_SYMBOLS(X) TUFA_RESERVED_WORDS(X) TUFA_CONTEXTUAL_TOKENS(X)

namespace tufa::core {

#define TUFA_TOKEN_NAME(name, text) name,
enum class Tok : uint8_t { FINISH, TUFA_TOKENS(TUFA_TOKEN_NAME) };
#undef TUFA_TOKEN_NAME

constexpr bool is_reserved(Tok kind) {
#define TUFA_TOKEN_CASE(name, text) case Tok::name:
  switch (kind) {
    TUFA_RESERVED_WORDS(TUFA_TOKEN_CASE) return true;
    default: return false;
  }
#undef TUFA_TOKEN_CASE
}

// How the grammar and messages write it.
std::string_view spelling_of(Tok kind);

struct Token {
  Tok kind = Tok::FINISH;
  bool quoted = false;   // A name in quotes.
  bool keyword = false;  // A word that the language uses, reserved or not.
  char mask = 0;         // The kind of a literal, or of a list's items, in a template.
  Span span;
  uint32_t slot = 0;  // Of a literal or a list. For other tokens, their position as scanned.
};

}  // namespace tufa::core
