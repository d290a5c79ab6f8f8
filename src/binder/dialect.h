#pragma once

#include <initializer_list>

#include "binder/built.h"

// What the input dialects share. Each gives its meaning in standard operators and functions, so that no later part of
// the planner needs to know where a query came from.
namespace tufa::core {

// dialect.cpp
const ast::Expr* call_syntax(std::string_view name, std::initializer_list<const ast::Expr*> args, Span span);
// The same call of another function.
const ast::Expr* renamed_call(const ast::Expr& syntax, std::string_view name, ast::Exprs args);
bool is_call_of(const ast::Expr& syntax, std::string_view name);
bool is_call_of_any(const ast::Expr& syntax, std::initializer_list<std::string_view> names);
// Whether a function may take this argument as a value: it is no *, lambda or named argument.
bool is_value_syntax(const ast::Expr* syntax);

// The arguments of a node, bound once. A dialect converts them, and then leaves the node to standard SQL.
class Operands {
 public:
  Operands(const ast::Expr& syntax, Block& block);

  Vec<const Expr*>& values() { return values_; }
  bool any(bool (*test)(Type)) const;
  // The node with these operands.
  ast::Expr* syntax() const;
  const Expr* bind_as_standard() const;

 private:
  const ast::Expr& syntax_;
  Block& block_;
  Vec<const Expr*> written_;
  Vec<const Expr*> values_;
};

// Whether it is a comparison, a BETWEEN or an IN with a list.
bool compares_operands(const ast::Expr& syntax);
using BindArithmetic = const Expr* (*)(Op op, const Expr* left, const Expr* right, Span span, Block& block);
const Expr* bind_chain_with(BindArithmetic bind_pair, const ast::Expr& syntax, Block& block);
// A LIKE in which a backslash escapes, unless ESCAPE names another character.
const Expr* bind_like_with_backslash(Operands& operands, Block& block);

// dialect_definitions.cpp
// A function in standard SQL. Its signature is as in "STRPOS(text s, text part)", with the kinds of parameter that
// dialect_definitions.cpp lists. The first definition that takes the arguments is used.
struct Definition {
  std::string_view signature;
  std::string_view meaning;
  std::string_view refusal = {};  // In place of a meaning, the hint with which such a call is refused.
};

// Null where no definition has the call's name and number of arguments.
const Expr* bind_defined_call(List<Definition> definitions, const ast::Expr& syntax, Block& block);
// Binds an expression in standard SQL, in which the names stand for the values.
const Expr* bind_formula(std::string_view sql, List<LambdaVariable> values, Span span, Block& block);
// The same for one value, whose name is x.
const Expr* bind_formula(std::string_view sql, const Expr* x, Span span, Block& block);

// dialect_pinot.cpp
const Expr* bind_in_pinot(const ast::Expr& syntax, Block& block);
const Expr* cast_as_in_pinot(const Expr* value, Type type, Span span, Block& block);

// dialect_pinot_arithmetic.cpp
const Expr* bind_pinot_chain(const ast::Expr& syntax, Block& block);
// As bind_expr, but a quotient of integers keeps its fraction. `declared` is the type that bind_expr would give.
const Expr* bind_with_fraction(const ast::Expr& syntax, Type& declared, Block& block);
// The node, with its operands to be bound so. `declared` is that of the last one that is arithmetic.
ast::Expr* with_fractions(const ast::Expr& syntax, Type& declared);
const Expr* cut_to_declared(const Expr* value, Type declared, Span span, Block& block);

// dialect_pinot_calls.cpp
const Expr* bind_pinot_call(const ast::Expr& syntax, Block& block);
// A replacement for a regular expression, from Java's spelling to the standard one.
const Expr* java_replacement(const Expr* literal, Span span, Block& block);

// dialect_pinot_aggregates.cpp
const Expr* bind_pinot_aggregate(const ast::Expr& syntax, Block& block);

// dialect_postgres.cpp
const Expr* bind_in_postgres(const ast::Expr& syntax, Block& block);
Type postgres_type_of(const TableColumn& column);
// Converts values that are about to be compared, where PostgreSQL picks another type for that than standard SQL does.
void convert_compared_as_in_postgres(std::span<const Expr*> values, Span span, Block& block);

// dialect_postgres_calls.cpp
const Expr* bind_postgres_call(const ast::Expr& syntax, Block& block);

// dialect_postgres_text.cpp
bool is_padded(Type type);
// Padded text as plain text, without its trailing spaces. Any other value is returned as it is.
const Expr* without_padding(const Expr* value, Span span, Block& block);
// For a value that is about to become text: one that then has PostgreSQL's spelling.
const Expr* as_postgres_text(const Expr* value, Span span, Block& block);
// '{1,2}' as an array of those strings.
const Expr* read_array_literal(const Expr& literal, Span span, Block& block);
const Expr* bind_postgres_format(const ast::Expr& syntax, Block& block);

// dialect_postgres_patterns.cpp
// A regular expression, and a replacement for its match, from PostgreSQL's spelling to the standard one.
const Expr* postgres_regex(const Expr* pattern, Span span, Block& block);
const Expr* postgres_replacement(const Expr* replacement, Span span, Block& block);
const Expr* similar_to_regex(const Expr* pattern, const Expr* escape, Span span, Query& query);
const Expr* bind_postgres_like(const ast::Expr& syntax, Block& block);
const Expr* bind_postgres_match(const ast::Expr& syntax, Block& block);
const Expr* bind_postgres_substring(Operands& operands, Span span, Block& block);

// dialect_numeric.cpp
// What holds a NUMERIC that has no size.
Type unsized_numeric();
bool is_unsized_numeric(const ast::TypeName& name);
// Keeps every digit. Where the value has too many, it is refused, or fails when it is computed.
const Expr* cast_to_numeric(const Expr* value, Span span, Block& block);
// A floating number by its significant digits, rounded half away from zero.
const Expr* floating_to_decimal(const Expr* value, Type type, Span span, Block& block);
// A NUMERIC that has to be computed in DOUBLE, such as a quotient.
const Expr* approximate_numeric(const Expr* value, Span span, Block& block);
// Whether its digits after the point are room that was set aside, so that how many the value has is not known.
bool has_unknown_scale(Type type);
// Of decimals with so many digits after the point that a plain product would leave no room before it.
const Expr* multiply_numerics(const Expr* left, const Expr* right, Span span, Block& block);
// A floating number as text. Where `is_scientific` holds for x, `scientific` spells it from its sign, its shortest
// digits and its exponent. Elsewhere `plain` does, from the standard text.
struct FloatingStyle {
  std::string_view is_scientific;
  std::string_view scientific;
  std::string_view plain;
};
const Expr* floating_as_text(const Expr* value, const FloatingStyle& style, Span span, Block& block);
// The floating number that a NUMERIC was made of, or null.
const Expr* floating_source(const Expr& numeric);

}  // namespace tufa::core
