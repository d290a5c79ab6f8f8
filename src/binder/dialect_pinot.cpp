#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"

// Pinot's operators and conversions. There a TIMESTAMP is a count of milliseconds since 1970, numbers convert as in
// Java, and a condition on an array holds if it does for an item.
namespace tufa::core {
namespace {

std::optional<Value> fold_millis_to_timestamp(List<Value> arguments, Type /*result*/) {
  constexpr Int128 year_10000 = 253'402'300'800'000;
  const Int128 millis = arguments[0].exact;
  if (millis < 0 || millis >= year_10000) return std::nullopt;
  return Value::of(Value::Kind::Timestamp, millis * 1000);
}

const Expr* millis_to_timestamp(const Expr* millis, Span span, Block& block) {
  if (millis->op == Op::Literal) {
    if (const std::optional<Slot> slot = block.query.literals.derive(fold_millis_to_timestamp, TypeId::Timestamp,
                                                                     {&millis->id, 1}, "whether it fits its type"))
      return make_leaf(Op::Literal, TypeId::Timestamp, *slot);
  }
  return bind_formula("EPOCH_MS(x)", millis, span, block);
}

const Expr* bind_pinot_cast(const ast::Expr& syntax, Block& block) {
  const ast::TypeName& name = *syntax.type;
  const Expr* value = bind_expr(*syntax.args[0], block);
  if (name.dimensions == 0 && (is_unsized_numeric(name) || equal_ignoring_case(name.words, "BIG_DECIMAL")))
    return cast_to_numeric(value, syntax.span, block);
  return cast_as_in_pinot(value, resolve_type(name, block.query), syntax.span, block);
}

const Expr* pinot_arithmetic(Op op, const Expr* left, const Expr* right, Span span, Block& block) {
  const bool has_interval = left->type.is(TypeId::Interval) || right->type.is(TypeId::Interval);
  const bool adds = op == Op::Add || op == Op::Subtract;
  for (const Expr** operand : {&left, &right}) {
    const Type type = (*operand)->type;
    if (has_interval) {
      if (adds && type.is(TypeId::BigInt)) *operand = cast_as_in_pinot(*operand, TypeId::Timestamp, span, block);
      continue;
    }
    if (type.is(TypeId::Timestamp)) *operand = cast_as_in_pinot(*operand, TypeId::BigInt, span, block);
    if (op == Op::Divide && (*operand)->type.is_number()) *operand = coerce(*operand, TypeId::Double, block.query, span);
  }
  return arithmetic(op, left, right, span, block.query);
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
  ast::Expr& syntax = *make<ast::Expr>(written);
  syntax.args = map_list(written.args, [](const ast::Expr* arg) {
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
  // A count becomes a timestamp, so that a column of timestamps stays bare. A fraction would be lost that way.
  const bool has_fraction = operands.any([](Type type) { return type.is_number() && !type.is_integer(); });
  for (const Expr*& value : values) {
    if (has_fraction ? value->type.is(TypeId::Timestamp) : value->type.is_integer())
      value = cast_as_in_pinot(value, has_fraction ? TypeId::BigInt : TypeId::Timestamp, syntax.span, block);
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
    apply("EPOCH_MS(CAST(x AS TIMESTAMP))");
  } else if (from.is_number() && !from.is_integer() && type.is_integer()) {
    apply("TRUNC(x)");
  } else if (from.is(TypeId::Timestamp) && type.is(TypeId::Varchar)) {
    apply("x || CASE WHEN x = DATE_TRUNC('second', x) THEN '.0' ELSE '' END");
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
    case ast::Expr::Kind::Chain: return bind_chain_with(pinot_arithmetic, syntax, block);
    case ast::Expr::Kind::Call: return syntax.call->is_operator ? nullptr : bind_pinot_call(syntax, block);
    default: return nullptr;
  }
}

}  // namespace tufa::core
