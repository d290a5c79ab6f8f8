#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "types/function_rows.h"

// NUMERIC without a size, which keeps any number of digits. Plans have no such type, so it takes the DECIMAL that holds
// the value at hand.
namespace tufa::core {
namespace {

// Enough for the quotients that PostgreSQL computes.
constexpr int numeric_scale = 20;

// The 15 significant digits of a DOUBLE, or the 6 of a REAL, as text. They are the number that was meant: 2.675, where
// the DOUBLE is a little less.
constexpr Function significant_digits = builtins::scalar(
    "SIGNIFICANT_DIGITS", builtins::either<builtins::takes<builtins::real>, builtins::takes<builtins::as_double>>,
    TypeId::Varchar);
// Reads text, and fails where a CAST would round.
constexpr Function exact_numeric =
    builtins::scalar("EXACT_NUMERIC", builtins::takes<builtins::text>,
                     +[](const CallArguments&) { return unsized_numeric(); }, {.fails = Fails::ForSomeValues});

std::optional<Value> fold_decimal_text(List<Value> arguments, Type /*result*/) {
  const std::optional<Value> number = parse_number(trim(arguments[0].text));
  return number && number->kind == Value::Kind::Exact ? number : std::nullopt;
}

const Expr* read_numeric_literal(const Expr& literal, Span span, Query& query) {
  const std::optional<Slot> slot =
      query.literals.derive(fold_decimal_text, {}, {&literal.id, 1}, "whether it is a number");
  if (!slot) refuse(span, "this NUMERIC", "it must be a number of at most 38 digits, with no exponent");
  return make_leaf(Op::Literal, query.literals.natural_type_of(*slot), *slot);
}

const Expr* digits_of(const Expr* floating, Span span, Query& query) {
  return make_call(keep({&significant_digits}), keep({floating}), span, query);
}

}  // namespace

Type unsized_numeric() { return Type::decimal(max_precision, numeric_scale); }

bool is_unsized_numeric(const ast::TypeName& name) {
  return name.sizes.empty() && (equal_ignoring_case(name.words, "NUMERIC") ||
                                equal_ignoring_case(name.words, "DECIMAL") || equal_ignoring_case(name.words, "DEC"));
}

const Expr* cast_to_numeric(const Expr* value, Span span, Block& block) {
  Query& query = block.query;
  if (is_string_literal(*value)) value = read_numeric_literal(*value, span, query);
  const Type type = value->type;
  if (type.is_exact()) {
    const Type digits = type.as_decimal();
    return explicit_cast(value, Type::decimal(digits.precision, digits.scale), query, span);
  }
  if (type.is(TypeId::Null)) return coerce(value, unsized_numeric(), query, span);
  if (!type.is_floating() && !type.is(TypeId::Varchar) && !type.is(TypeId::Json))
    fail(Code::TypeMismatch, span, format("cannot cast {} to NUMERIC", to_string(type)));
  const Expr* text =
      type.is_floating() ? digits_of(value, span, query) : explicit_cast(value, TypeId::Varchar, query, span);
  return make_call(keep({&exact_numeric}), keep({text}), span, query);
}

const Expr* floating_to_decimal(const Expr* value, Type type, Span span, Block& block) {
  return explicit_cast(digits_of(value, span, block.query), type, block.query, span);
}

const Expr* approximate_numeric(const Expr* value, Span span, Block& block) {
  return floating_to_decimal(value, unsized_numeric(), span, block);
}

bool has_unknown_scale(Type type) {
  return type.is(TypeId::Decimal) && type.precision == max_precision && type.scale >= numeric_scale;
}

// Where each has at most 10 digits after the point, the product is exact in 20.
const Expr* multiply_numerics(const Expr* left, const Expr* right, Span span, Block& block) {
  Query& query = block.query;
  left = block.evaluated_once(left);
  right = block.evaluated_once(right);
  const Expr* floating = arithmetic(Op::Multiply, coerce(left, TypeId::Double, query, span), right, span, query);
  return bind_formula(
      "CASE WHEN a = ROUND(a, 10) AND b = ROUND(b, 10) THEN CAST(a AS DECIMAL(28, 10)) * CAST(b AS DECIMAL(28, 10)) "
      "ELSE nearly END",
      {{{Name("a"), left}, {Name("b"), right}, {Name("nearly"), approximate_numeric(floating, span, block)}}}, span,
      block);
}

const Expr* floating_as_text(const Expr* value, const FloatingStyle& style, Span span, Block& block) {
  Vec<LambdaVariable> parts;
  parts.push_back({Name("x"), block.evaluated_once(value)});
  const auto define = [&](std::string_view name, std::string_view sql) {
    parts.push_back({Name(name), bind_formula(sql, parts.list(), span, block)});
  };
  define("standard", "CAST(x AS VARCHAR)");
  define("minus", "CASE WHEN x < 0 THEN '-' ELSE '' END");
  define("digits", "TRIM(REGEXP_REPLACE(standard, 'e.*|[-.]', '', 'g'), '0')");
  // Next to a power of ten the logarithm may round across it, and the first digit tells on which side the number is.
  define("exponent", "CAST(FLOOR(LOG10(ABS(x)) + CASE WHEN digits < '5' THEN 0.1e0 ELSE -0.1e0 END) AS INTEGER)");
  return bind_formula(
      format("CASE WHEN ISNAN(x) THEN 'NaN' WHEN ISINF(x) THEN minus || 'Infinity' WHEN {} THEN {} ELSE {} END",
             style.is_scientific, style.scientific, style.plain),
      parts.list(), span, block);
}

const Expr* floating_source(const Expr& numeric) {
  const bool reads_text = numeric.function == &exact_numeric || numeric.op == Op::Cast;
  if (!reads_text || numeric.type != unsized_numeric() || numeric.arg(0).function != &significant_digits)
    return nullptr;
  return numeric.arg(0).args[0];
}

}  // namespace tufa::core
