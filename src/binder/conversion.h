#pragma once

#include "parser/ast.h"
#include "plan/query.h"
#include "types/coercion.h"

// Giving expressions the types that their places need.
namespace tufa::core {

// A string literal stands for a value of whatever type is wanted, as '2020-01-01' does beside a date.
bool is_string_literal(const Expr& expr);
bool is_untyped_parameter(const Expr& expr);
// Fails for a parameter that nothing has given a type.
void require_type(const Expr& expr, Span span);

Type resolve_type(const ast::TypeName& name, Query& query);

// For a conversion that the caller has found to be allowed.
const Expr* coerce(const Expr* expr, Type type, Query& query, Span span);
const Expr* coerce_to_boolean(const Expr* expr, Query& query, Span span);
const Expr* explicit_cast(const Expr* expr, Type type, Query& query, Span span);

// What a value of that type and a string literal both become. As in DuckDB, beside an enum that is text.
Type type_beside_strings(Type type, Purpose purpose);
// Text that is computed from text has its collation.
Type with_collation_of(Exprs operands, Type type, Span span);

// Converts all of them to their common type, and returns it. `what` names them in the error.
Type unify(std::span<const Expr*> exprs, std::string_view what, Query& query, Span span,
           Purpose purpose = Purpose::Hold);

// Fails for text under two different collations.
void check_collations_agree(Type a, Type b, Span span);

}  // namespace tufa::core
