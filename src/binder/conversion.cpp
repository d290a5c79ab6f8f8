#include "binder/conversion.h"

#include <algorithm>

#include "types/coercion.h"
#include "types/type_names.h"

namespace tufa::core {
namespace {

const Expr* type_parameter(const Expr& parameter, Type type, Query& query, Span span) {
  if (type.is(TypeId::Null)) require_type(parameter, span);
  Type& known = query.parameter_types[parameter.id - 1];
  // The caller is told only INTERVAL, and may pass one with a time of day.
  if (known.is(TypeId::Null)) known = type.innermost().is(TypeId::Interval) ? unconstrained(type) : type;
  return coerce(make_leaf(Op::Parameter, known, parameter.id), type, query, span);
}

const Expr* try_fold_cast(const Expr& expr, Type type, Query& query) {
  if (expr.op != Op::Literal || expr.type.is(TypeId::Varbinary)) return nullptr;
  const std::optional<Slot> slot = query.literals.derive(fold_cast, type, {&expr.id, 1}, "whether it fits its type");
  return slot ? make_constant(type, *slot, query.literals) : nullptr;
}

// With the cast inside ROW(...) or ARRAY[...], a comparison can still take it apart, and its literals are folded.
const Expr* coerce_parts(const Expr& constructor, Type type, Query& query, Span span) {
  Workspace::check_stack();
  Vec<const Expr*> parts;
  for (const Expr* part : constructor.args) {
    parts.push_back(coerce(part, type.child(parts.size()), query, span));
  }
  return make_expr(constructor.op, type, parts.list());
}

}  // namespace

bool is_untyped_parameter(const Expr& expr) { return expr.op == Op::Parameter && expr.type.is(TypeId::Null); }

bool is_string_literal(const Expr& expr) { return expr.op == Op::Literal && expr.type.is(TypeId::Varchar); }

void require_type(const Expr& expr, Span span) {
  if (!is_untyped_parameter(expr)) return;
  fail(Code::TypeMismatch, span, format("nothing gives parameter {} a type", expr.id), "write CAST(? AS type)");
}

Type resolve_type(const ast::TypeName& name, Query& query) {
  Vec<int64_t> sizes;
  for (const Slot slot : name.sizes) {
    sizes.push_back(static_cast<int64_t>(std::min(query.literals.pin(slot, "the size of a type").to_double(), 1e18)));
  }
  Type type = type_named(name.words, sizes.list(), name.span);
  for (int i = 0; i < name.dimensions; ++i) type = type.array();
  return type;
}

const Expr* coerce(const Expr* expr, Type type, Query& query, Span span) {
  if (is_untyped_parameter(*expr)) return type_parameter(*expr, type, query, span);
  if (same_representation(expr->type, type)) return expr;
  if (expr->type.is(TypeId::Null) && expr->is_movable()) return make_null(type);
  if (expr->op == Op::Null) return make_null(type);
  // Only a CAST that the user wrote cuts text short.
  type = without_length(type);
  if ((expr->op == Op::Array && type.is_array()) || (expr->op == Op::Row && type.is(TypeId::Row))) {
    return coerce_parts(*expr, type, query, span);
  }
  if (const Expr* folded = try_fold_cast(*expr, type, query)) return folded;
  if (is_string_literal(*expr) && !type.is(TypeId::Varbinary) && !type.is_floating()) {
    fail(Code::BadLiteral, span,
         format("'{}' is not a value of type {}", excerpt(query.literals.values()[expr->id].text), to_string(type)));
  }
  return make_expr(Op::Cast, type, {expr});
}

const Expr* coerce_to_boolean(const Expr* expr, Query& query, Span span) {
  if (expr->type.is(TypeId::Boolean)) return expr;
  if (!expr->type.is(TypeId::Null) && !expr->type.is_number() && !is_string_literal(*expr)) {
    fail(Code::TypeMismatch, span, format("a condition must be BOOLEAN, not {}", to_string(expr->type)));
  }
  return coerce(expr, TypeId::Boolean, query, span);
}

const Expr* explicit_cast(const Expr* expr, Type type, Query& query, Span span) {
  if (expr->type == type) return expr;
  if (expr->type.is(TypeId::Null) && type.innermost().length == 0) return coerce(expr, type, query, span);
  if (expr->op == Op::Null) return make_null(type);
  if (is_untyped_parameter(*expr)) expr = type_parameter(*expr, type, query, span);
  if (!castable(expr->type, type)) {
    fail(Code::TypeMismatch, span, format("cannot cast {} to {}", to_string(expr->type), to_string(type)));
  }
  if (type.is_array() && type.innermost().length > 0) refuse(span, "a CAST to an array of text with a length");
  const Expr* folded = try_fold_cast(*expr, type, query);
  return folded != nullptr ? folded : make_expr(Op::Cast, type, {expr});
}

Type unify(std::span<const Expr*> exprs, std::string_view what, Query& query, Span span, Purpose purpose) {
  Workspace::check_stack();
  const auto is_row_like_first = [&](const Expr* expr) {
    return expr->op == Op::Row && expr->args.size() == exprs[0]->args.size();
  };
  if (!exprs.empty() && std::ranges::all_of(exprs, is_row_like_first)) {
    // Field by field, so that each literal follows its own neighbours.
    Vec<Field> fields(exprs[0]->type.fields());
    for (size_t i = 0; i < fields.size(); ++i) {
      Vec<const Expr*> column;
      for (const Expr* row : exprs) column.push_back(row->args[i]);
      fields[i].type = unify(column, what, query, span, purpose);
    }
    const Type type = Type::row(fields.list());
    for (const Expr*& expr : exprs) expr = coerce(expr, type, query, span);
    return type;
  }
  Type common;
  bool has_strings = false;
  for (const Expr* expr : exprs) {
    has_strings |= is_string_literal(*expr);
    const std::optional<Type> wider = is_string_literal(*expr) ? common : common_type(common, expr->type, purpose);
    if (!wider) {
      fail(Code::TypeMismatch, span,
           format("{} have no common type: {} and {}", what, to_string(common), to_string(expr->type)),
           "convert one with CAST");
    }
    common = *wider;
  }
  if (has_strings && common.is(TypeId::Null)) common = TypeId::Varchar;
  const auto is_open = [](const Expr* expr) { return is_untyped_parameter(*expr); };
  if (has_strings || (purpose == Purpose::Hold && std::ranges::any_of(exprs, is_open))) common = unconstrained(common);
  for (const Expr*& expr : exprs) expr = coerce(expr, common, query, span);
  return common;
}

}  // namespace tufa::core
