#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

// The steps in which PostgreSQL's conversion differs from the standard one.
const Expr* assign_as_in_postgres(const Expr* value, Type type, Span span, Block& block) {
  if (type.is(TypeId::Varchar)) return as_postgres_text(value, span, block);
  if (type.is_array() && is_string_literal(*value)) return read_array_literal(*value, span, block);
  if (!type.is(TypeId::Decimal)) return value;
  const Expr* floating = value->type.is_floating() ? value : floating_source(*value);
  return floating != nullptr ? floating_to_decimal(floating, type, span, block) : value;
}

}  // namespace

// As in DuckDB, whatever CAST can convert can be assigned.
const Expr* assign(const Expr* value, const TableColumn& column, Span span, Block& block) {
  Query& query = block.query;
  const bool is_postgres = query.options.dialect == InputDialect::Postgres;
  const Type type = with_collation(without_length(is_postgres ? postgres_type_of(column) : column.type), "BINARY");
  if (same_representation(value->type, type)) return value;
  if (is_postgres) value = assign_as_in_postgres(value, type, span, block);
  if (!castable(value->type, type)) {
    fail(Code::TypeMismatch, span,
         format("the column {} is {}, and cannot take a value of type {}", excerpt(column.name.text),
                excerpt(to_string(column.type)), excerpt(to_string(value->type))));
  }
  // A string that is no value of a flat type is an error here and now. The engine reads a nested one.
  const bool is_implicit =
      value->type.is(TypeId::Null) || (!type.contains(is_opaque) && !(type.is_nested() && is_string_literal(*value)));
  value = is_implicit ? coerce(value, type, query, span) : explicit_cast(value, type, query, span);
  // Both keep the value's own collation.
  return same_representation(value->type, type) ? value : make_expr(Op::Cast, type, {value});
}

Type type_of_new_column(Type type, const Options& options) {
  if (type.is_array()) return type_of_new_column(type.element(), options).array();
  if (!type.is(TypeId::Null)) return type;
  return options.dialect == InputDialect::Postgres ? TypeId::Varchar : TypeId::Integer;
}

}  // namespace tufa::core
