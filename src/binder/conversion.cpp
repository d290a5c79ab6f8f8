#include "binder/conversion.h"

#include <algorithm>

#include "binder/time_zones.h"
#include "catalog/catalog.h"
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
  if (constructor.type.is_struct() && type.is_struct()) {
    for (const Field& field : type.fields()) {
      const std::optional<size_t> position = constructor.type.find_field(field.name);
      parts.push_back(position ? coerce(constructor.args[*position], field.type, query, span) : make_null(field.type));
    }
  } else {
    for (const Expr* part : constructor.args) parts.push_back(coerce(part, type.child(parts.size()), query, span));
  }
  return make_expr(constructor.op, type, parts.list());
}

Type resolve_members(const ast::TypeName& name, Query& query) {
  Workspace::check_stack();
  Vec<Field> fields;
  for (const ast::TypeName::Member& member : name.members) {
    fields.push_back({member.name.name.text, resolve_type(*member.type, query)});
    if (fields.back().type.innermost().length > 0) refuse(member.type->span, "a CAST to a field of text with a length");
  }
  if (equal_ignoring_case(name.words, "STRUCT") || equal_ignoring_case(name.words, "ROW"))
    return checked_structure(fields.list(), name.span);
  if (!equal_ignoring_case(name.words, "MAP")) refuse(name.span, format("the type {}", excerpt(upper(name.words))));
  if (fields.size() != 2 || !fields[0].name.empty() || !fields[1].name.empty())
    fail(Code::UnknownType, name.span, "MAP takes the type of its keys and that of its values");
  return Type::map(fields[0].type, fields[1].type);
}

// Without its dimensions.
Type resolve_element_type(const ast::TypeName& name, Query& query) {
  if (!name.members.empty()) return resolve_members(name, query);
  if (!name.labels.empty()) {
    if (!equal_ignoring_case(name.words, "ENUM")) fail(Code::UnknownType, name.span, "only an ENUM takes strings");
    Vec<std::string_view> labels;
    for (const Slot slot : name.labels) labels.push_back(query.literals.pin(slot, "a value of an ENUM").text);
    return checked_enumeration({}, labels.list(), name.span);
  }
  if (!query.catalog->declared_types.empty() && (!name.schema.empty() || !is_type_name(name.words))) {
    const List<Name> path = keep({Name(name.schema), Name(name.words)}).last(name.schema.empty() ? 1 : 2);
    const DeclaredType* declared = path[0].is("pg_catalog") ? nullptr : query.catalog->find_type(path, {}, name.span);
    if (declared != nullptr) return declared->like.type;
  }
  Vec<int64_t> sizes;
  for (const Slot slot : name.sizes) {
    sizes.push_back(static_cast<int64_t>(std::min(query.literals.pin(slot, "the size of a type").to_double(), 1e18)));
  }
  return type_named(name.words, sizes.list(), name.span);
}

// Only COLLATE takes a collation away.
Type keeping_collation(Type from, Type to) {
  if (from.is_array() && to.is_array()) return keeping_collation(from.element(), to.element()).array();
  return from.is_collated() && !to.is_collated() ? with_collation(to, from.name()) : to;
}

bool may_convert_instant(Type from, Type to) {
  return is_instant(from) || is_instant(to) || from.is_nested() || to.is_nested();
}

bool builds(const Expr& expr, Type type) {
  return (expr.op == Op::Array && type.is_array()) || (expr.op == Op::Row && type.is(TypeId::Row));
}

[[noreturn]] void fail_literal(const Expr& literal, Type type, const Query& query, Span span) {
  if (is_opaque(type)) {
    refuse(span, format("a string as a value of type {}", excerpt(to_string(type))),
           "tufa does not know this type. CAST the other value to VARCHAR");
  }
  fail(Code::BadLiteral, span,
       format("'{}' is not a value of type {}", excerpt(query.literals.values()[literal.id].text),
              excerpt(to_string(type))));
}

}  // namespace

bool is_untyped_parameter(const Expr& expr) { return expr.op == Op::Parameter && expr.type.is(TypeId::Null); }

bool is_string_literal(const Expr& expr) { return expr.op == Op::Literal && expr.type.is(TypeId::Varchar); }

void require_type(const Expr& expr, Span span) {
  if (!is_untyped_parameter(expr)) return;
  fail(Code::TypeMismatch, span, format("nothing gives parameter {} a type", expr.id), "write CAST(? AS type)");
}

Type resolve_type(const ast::TypeName& name, Query& query) {
  Type type = resolve_element_type(name, query);
  for (int i = 0; i < name.dimensions; ++i) type = type.array();
  return type;
}

const Expr* coerce(const Expr* expr, Type type, Query& query, Span span) {
  if (is_untyped_parameter(*expr)) return type_parameter(*expr, type, query, span);
  if (same_representation(expr->type, type)) return expr;
  if (expr->type.is(TypeId::Null) && expr->is_movable()) return make_null(type);
  if (expr->op == Op::Null) return make_null(type);
  // Only a CAST that the user wrote cuts text short.
  type = keeping_collation(expr->type, without_length(type));
  if (same_representation(expr->type, type)) return expr;
  if (builds(*expr, type)) return coerce_parts(*expr, type, query, span);
  if (may_convert_instant(expr->type, type)) {
    if (const Expr* converted = convert_with_zone(expr, type, span, query)) {
      if (is_string_literal(*expr) && converted->op == Op::Case) fail_literal(*expr, type, query, span);
      return converted;
    }
  }
  if (const Expr* folded = try_fold_cast(*expr, type, query)) return folded;
  // The engine reads these.
  const bool is_read_later = type.is(TypeId::Varbinary) || type.is_floating() || type.is(TypeId::Json);
  if (is_string_literal(*expr) && !is_read_later) fail_literal(*expr, type, query, span);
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
  type = keeping_collation(expr->type, type);
  if (expr->type == type) return expr;
  if (expr->type.is(TypeId::Null) && type.innermost().length == 0) return coerce(expr, type, query, span);
  if (expr->op == Op::Null) return make_null(type);
  if (is_untyped_parameter(*expr)) expr = type_parameter(*expr, type, query, span);
  if (!castable(expr->type, type)) {
    fail(Code::TypeMismatch, span, format("cannot cast {} to {}", to_string(expr->type), to_string(type)));
  }
  if (type.is_array() && type.innermost().length > 0) refuse(span, "a CAST to an array of text with a length");
  if (type.contains(is_opaque) && !expr->type.contains(is_opaque))
    refuse(span, format("a CAST to {}", excerpt(to_string(type))));
  if (builds(*expr, type) && expr->op == Op::Array && (expr->type.contains(is_instant) || type.contains(is_instant)))
    return coerce_parts(*expr, type, query, span);
  if (const Expr* converted =
          may_convert_instant(expr->type, type) ? convert_with_zone(expr, type, span, query) : nullptr)
    return converted;
  const Expr* folded = try_fold_cast(*expr, type, query);
  return folded != nullptr ? folded : make_expr(Op::Cast, type, {expr});
}

Type type_beside_strings(Type type, Purpose purpose) {
  const bool becomes_text =
      type.is(TypeId::Null) || type.is(TypeId::Enum) || (type.is(TypeId::Json) && purpose == Purpose::Compare);
  return becomes_text ? TypeId::Varchar : type;
}

void check_collations_agree(Type a, Type b, Span span) {
  a = a.innermost();
  b = b.innermost();
  if (!a.is_collated() || !b.is_collated() || same_representation(a, b)) return;
  fail(Code::TypeMismatch, span, format("the collations {} and {} cannot meet", excerpt(a.name()), excerpt(b.name())),
       "choose one with COLLATE");
}

Type with_collation_of(Exprs operands, Type type, Span span) {
  if (!type.innermost().is(TypeId::Varchar)) return type;
  for (const Expr* operand : operands) {
    const Type text = operand->type.innermost();
    if (!text.is_collated()) continue;
    check_collations_agree(type, text, span);
    type = with_collation(type, text.name());
  }
  return type;
}

Type unify(std::span<const Expr*> exprs, std::string_view what, Query& query, Span span, Purpose purpose) {
  Workspace::check_stack();
  const auto is_row_like_first = [&](const Expr* expr) {
    return expr->op == Op::Row && !expr->type.is_struct() && expr->args.size() == exprs[0]->args.size();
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
      check_collations_agree(common, expr->type, span);
      fail(Code::TypeMismatch, span,
           format("{} have no common type: {} and {}", what, to_string(common), to_string(expr->type)),
           "convert one with CAST");
    }
    common = *wider;
  }
  const bool strings_are_labels = common.is(TypeId::Enum) && query.options.dialect == InputDialect::Postgres;
  if (has_strings && !strings_are_labels) common = type_beside_strings(common, purpose);
  const auto is_open = [](const Expr* expr) { return is_untyped_parameter(*expr); };
  if (has_strings || (purpose == Purpose::Hold && std::ranges::any_of(exprs, is_open))) common = unconstrained(common);
  for (const Expr*& expr : exprs) expr = coerce(expr, common, query, span);
  return common;
}

}  // namespace tufa::core
