#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/registry.h"

// Pinot's comparisons and conversions. There a TIMESTAMP is a count of milliseconds since 1970, numbers convert as in
// Java, and a condition on an array holds if it does for an item.
namespace tufa::core {
namespace {

constexpr FloatingStyle java_style{
    "ABS(x) >= 1e7 OR (ABS(x) < 0.001 AND x <> 0)",
    "minus || LEFT(digits, 1) || '.' || COALESCE(NULLIF(SUBSTRING(digits, 2), ''), '0') || 'E' || exponent",
    "standard"};

// The count that a timestamp was made of, or null.
const Expr* millis_under(const Expr& time) {
  static const Function& from_millis = builtin("MAKE_TIMESTAMP_MS");
  return time.op == Op::Call && time.function == &from_millis ? time.args[0] : nullptr;
}

// The timestamp that a count was made of, or null. Pinot's timestamps have nothing finer than a millisecond.
const Expr* timestamp_under(const Expr& millis) {
  static const Function& to_millis = builtin("EPOCH_MS");
  const bool has_one =
      millis.op == Op::Call && millis.function == &to_millis && millis.arg(0).type.is(TypeId::Timestamp);
  return has_one ? millis.args[0] : nullptr;
}

const Expr* millis_to_timestamp(const Expr* millis, Span span, Block& block) {
  const Expr* time = timestamp_under(*millis);
  return time != nullptr ? time : bind_formula("MAKE_TIMESTAMP_MS(x)", millis, span, block);
}

const Expr* timestamp_to_millis(const Expr* time, Span span, Block& block) {
  const Expr* millis = millis_under(*time);
  return millis != nullptr ? millis : bind_formula("EPOCH_MS(CAST(x AS TIMESTAMP))", time, span, block);
}

const Expr* bind_pinot_cast(const ast::Expr& syntax, Block& block) {
  const ast::TypeName& name = *syntax.type;
  Type declared;
  const Expr* value = bind_with_fraction(*syntax.args[0], declared, block);
  if (name.dimensions == 0 && (is_unsized_numeric(name) || equal_ignoring_case(name.words, "BIG_DECIMAL")))
    return cast_to_numeric(value, syntax.span, block);
  const Type type = resolve_type(name, block.query);
  if (!type.is_number()) value = cut_to_declared(value, declared, syntax.span, block);
  return cast_as_in_pinot(value, type, syntax.span, block);
}

// Letter case does not count in it.
const Expr* bind_pinot_like(const ast::Expr& written, Block& block) {
  ast::Expr& syntax = *make<ast::Expr>(written);
  syntax.op = Op::ILike;
  Operands operands(syntax, block);
  return bind_like_with_backslash(operands, block);
}

// `test` is about an array, and becomes whether it holds for any item. But <> holds where = does not.
const Expr* bind_test_of_items(ast::Expr& test, size_t position, const Expr* array, Block& block) {
  const Span span = test.span;
  if (test.kind == ast::Expr::Kind::Operator && (test.op == Op::Equal || test.op == Op::NotEqual)) {
    const Expr* found =
        bind_as_standard(*call_syntax("ARRAY_CONTAINS", {test.args[position], test.args[1 - position]}, span), block);
    return test.op == Op::Equal ? found : make_not(found);
  }
  const List<ast::Identifier> item = keep({ast::Identifier{Name("item"), span}});
  Vec<const ast::Expr*> args(test.args);
  args[position] = make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Name, .span = span, .path = item});
  test.args = args.list();
  const ast::Expr* body = &test;
  const auto* lambda =
      make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Lambda, .span = span, .args = keep({body}), .path = item});
  const Expr* matches = bind_as_standard(*call_syntax("ARRAY_FILTER", {as_syntax(array, span), lambda}, span), block);
  return bind_formula("CARDINALITY(x) > 0", matches, span, block);
}

const Expr* bind_pinot_comparison(const ast::Expr& written, Block& block) {
  // ARRAY_TO_MV only tells Calcite to let an array stand where one value is expected.
  Type declared;
  ast::Expr& syntax = *with_fractions(written, declared);
  syntax.args = map_list(syntax.args, [](const ast::Expr* arg) {
    return is_call_of(*arg, "ARRAYTOMV") && arg->args.size() == 1 ? arg->args[0] : arg;
  });
  Operands operands(syntax, block);
  Vec<const Expr*>& values = operands.values();
  const auto is_array = [](const Expr* value) { return value->type.is_array(); };
  if (std::ranges::count_if(values, is_array) == 1 && syntax.op != Op::Same &&
      !operands.any([](Type type) { return type.is(TypeId::Null); })) {
    const auto position = static_cast<size_t>(std::ranges::find_if(values, is_array) - values.begin());
    return bind_test_of_items(*operands.syntax(), position, values[position], block);
  }
  if (!operands.any([](Type type) { return type.is(TypeId::Timestamp); })) return operands.bind_as_standard();
  if (syntax.kind == ast::Expr::Kind::InSet && syntax.type == nullptr &&
      block.query.literals.natural_type_of(syntax.slot).element().is_number()) {
    values[0] = cast_as_in_pinot(values[0], TypeId::BigInt, syntax.span, block);
    return operands.bind_as_standard();
  }
  // A column stays bare: a count becomes a timestamp, unless those were counts themselves or a fraction would be lost.
  const bool compares_counts = operands.any([](Type type) { return type.is_number() && !type.is_integer(); }) ||
                               std::ranges::all_of(values, [](const Expr* value) {
                                 return value->type.is_number() || millis_under(*value) != nullptr;
                               });
  for (const Expr*& value : values) {
    if (compares_counts ? value->type.is(TypeId::Timestamp) : value->type.is_integer())
      value = cast_as_in_pinot(value, compares_counts ? TypeId::BigInt : TypeId::Timestamp, syntax.span, block);
  }
  return operands.bind_as_standard();
}

}  // namespace

const Expr* cast_as_in_pinot(const Expr* value, Type type, Span span, Block& block) {
  const Type from = value->type;
  const auto apply = [&](std::string_view sql) { value = bind_formula(sql, value, span, block); };
  if (from.is_number() && type.is(TypeId::Timestamp))
    return millis_to_timestamp(cast_as_in_pinot(value, TypeId::BigInt, span, block), span, block);
  if (from.has_date() && type.is_number()) {
    value = timestamp_to_millis(value, span, block);
  } else if (from.is_number() && !from.is_integer() && type.is_integer()) {
    apply("TRUNC(x)");
  } else if (from.is(TypeId::Timestamp) && type.is(TypeId::Varchar)) {
    apply("x || CASE WHEN x = DATE_TRUNC('second', x) THEN '.0' ELSE '' END");
  } else if (from.is_floating() && type.is(TypeId::Varchar)) {
    value = floating_as_text(value, java_style, span, block);
  } else if (from.is(TypeId::Varbinary) && type.is(TypeId::Varchar)) {
    apply("LOWER(HEX(x))");
  } else if (from.is(TypeId::Varchar) && type.is(TypeId::Varbinary)) {
    apply("UNHEX(x)");
  }
  return explicit_cast(value, type, block.query, span);
}

const Expr* bind_in_pinot(const ast::Expr& syntax, Block& block) {
  if (compares_operands(syntax)) return bind_pinot_comparison(syntax, block);
  switch (syntax.kind) {
    case ast::Expr::Kind::Cast: return bind_pinot_cast(syntax, block);
    case ast::Expr::Kind::Chain: return bind_pinot_chain(syntax, block);
    case ast::Expr::Kind::Operator: return syntax.op == Op::Like ? bind_pinot_like(syntax, block) : nullptr;
    case ast::Expr::Kind::Call: return syntax.call->is_operator ? nullptr : bind_pinot_call(syntax, block);
    default: return nullptr;
  }
}

}  // namespace tufa::core
