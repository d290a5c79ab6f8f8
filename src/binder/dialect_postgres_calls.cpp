#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"

// PostgreSQL's functions, where they differ from the standard ones.
namespace tufa::core {
namespace {

constexpr std::string_view json_type_name =
    "CASE JSON_TYPE(j) WHEN 'VARCHAR' THEN 'string' WHEN 'BIGINT' THEN 'number' WHEN 'UBIGINT' THEN 'number' WHEN "
    "'DOUBLE' THEN 'number' ELSE LOWER(JSON_TYPE(j)) END";

constexpr auto postgres_definitions = std::to_array<Definition>({
    // A floating number is rounded half to even.
    {"ROUND(decimal x)", "ROUND(x)"},
    {"ROUND(double x)", "CASE WHEN ABS(x - TRUNC(x)) = 0.5e0 THEN 2 * ROUND(x / 2) ELSE ROUND(x) END"},
    {"DIV(integer a, integer b)", "CAST(a / b AS DECIMAL(19, 0))"},
    {"DIV(exact a, exact b)", "CAST(ROUND((a - a % b) / b) AS DECIMAL(38, 0))"},
    {"WIDTH_BUCKET(double x, double low, double high, integer n)",
     "CAST(CASE WHEN (x - low) / (high - low) < 0 THEN 0 WHEN (x - low) / (high - low) >= 1 THEN n + 1 ELSE FLOOR((x - "
     "low) * n / (high - low)) + 1 END AS INTEGER)"},
    // A position below 1 lies before the text.
    {"SUBSTRING(text s, positive start)", "SUBSTRING(s, start)"},
    {"SUBSTRING(text s, positive start, integer n)", "SUBSTRING(s, start, n)"},
    {"SUBSTRING(text s, integer start)", "SUBSTRING(s, CASE WHEN start < 1 THEN 1 ELSE start END)"},
    {"SUBSTRING(text s, integer start, integer n)",
     "SUBSTRING(LEFT(s, CASE WHEN start + n < 1 THEN 0 ELSE start + n - 1 END), CASE WHEN start < 1 THEN 1 ELSE start "
     "END)"},
    {"LPAD(text s, integer n)", "LPAD(s, n, ' ')"},
    {"RPAD(text s, integer n)", "RPAD(s, n, ' ')"},
    {"INITCAP(text s)",
     R"(ARRAY_TO_STRING(ARRAY_TRANSFORM(REGEXP_EXTRACT_ALL(s, '[\pL\pN]+|[^\pL\pN]+'), word -> UPPER(LEFT(word, 1)) || LOWER(SUBSTRING(word, 2))), ''))"},
    {"REGEXP_LIKE(text s, postgres_regex pattern)", "REGEXP_LIKE(s, pattern)"},
    {"REGEXP_REPLACE(text s, postgres_regex pattern, postgres_replacement other)", "REGEXP_REPLACE(s, pattern, other)"},
    {"REGEXP_REPLACE(text s, postgres_regex pattern, postgres_replacement other, text flags)",
     "REGEXP_REPLACE(s, pattern, other, flags)"},
    {"REGEXP_SPLIT_TO_ARRAY(text s, postgres_regex pattern)", "REGEXP_SPLIT_TO_ARRAY(s, pattern)"},
    {"REGEXP_MATCHES(any s, any pattern)", "", "in PostgreSQL it yields rows. To test for a match, write s ~ pattern"},
    {"REGEXP_MATCHES(any s, any pattern, any flags)", "",
     "in PostgreSQL it yields rows. To test for a match, write s ~ pattern"},
    {"STRING_TO_ARRAY(text s, text delimiter)",
     "CASE WHEN s = '' THEN CAST(ARRAY[] AS VARCHAR[]) WHEN delimiter = '' AND s IS NOT NULL THEN ARRAY[s] "
     "ELSE STRING_SPLIT(s, COALESCE(delimiter, '')) END"},
    {"SPLIT_PART(text s, text delimiter, integer n)",
     "CASE WHEN delimiter <> '' OR s IS NULL THEN SPLIT_PART(s, delimiter, n) WHEN delimiter = '' AND ABS(n) = 1 THEN "
     "s WHEN delimiter = '' AND n IS NOT NULL THEN '' END"},
    {"ARRAY_LENGTH(array a, positive dimension)", "NULLIF(ARRAY_LENGTH(a, dimension), 0)"},
    {"ARRAY_UPPER(array a, positive dimension)", "NULLIF(ARRAY_LENGTH(a, dimension), 0)"},
    {"ARRAY_LOWER(array a, positive dimension)", "CASE WHEN ARRAY_LENGTH(a, dimension) > 0 THEN 1 END"},
    {"ARRAY_CAT(array a, array b)", "CASE WHEN a IS NOT NULL OR b IS NOT NULL THEN ARRAY_CONCAT(a, b) END"},
    {"ARRAY_REMOVE(array a, any item)", "ARRAY_FILTER(a, other -> other IS DISTINCT FROM item)"},
    {"JSON_TYPEOF(text j)", json_type_name},
    {"JSONB_TYPEOF(text j)", json_type_name},
    {"JSONB_ARRAY_LENGTH(text j)", "JSON_ARRAY_LENGTH(j)"},
    {"TO_HEX(int32 n)", "LOWER(TO_HEX(CAST(n AS BIGINT) & 4294967295))"},
    {"TO_HEX(integer n)", "LOWER(TO_HEX(n))"},
});

const Expr* bind_noting_type(const ast::Expr& syntax, Type& type, Block& block) {
  const Expr* value = bind_expr(syntax, block);
  type = value->type;
  return value;
}

const Expr* bind_unpadded(const ast::Expr& syntax, Type& type, Block& block) {
  return without_padding(bind_noting_type(syntax, type, block), syntax.span, block);
}

const Expr* bind_postgres_string_agg(const ast::Expr& syntax, Block& block) {
  Type argument;
  const ast::Exprs args = concat(keep({bound_later(syntax.args[0], bind_unpadded, argument)}), syntax.args.subspan(1));
  return bind_as_standard(*renamed_call(syntax, "STRING_AGG", args), block);
}

// AVG and the variances of exact numbers are NUMERIC, and so is the SUM of BIGINTs, which then divides with a fraction.
const Expr* bind_numeric_aggregate(const ast::Expr& syntax, Block& block) {
  // The argument can be bound only within its aggregate, so its type is noted on the way.
  Type argument;
  const ast::Expr* noted = bound_later(syntax.args[0], bind_noting_type, argument);
  const Expr* result = bind_as_standard(*renamed_call(syntax, syntax.call->name.name.text, keep({noted})), block);
  if (!is_call_of(syntax, "SUM")) return argument.is_exact() ? approximate_numeric(result, syntax.span, block) : result;
  return argument.is(TypeId::BigInt) ? cast_to_numeric(result, syntax.span, block) : result;
}

// These give a NUMERIC for one, unless a floating number is beside it.
const Expr* bind_numeric_function(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  const Expr* result = operands.bind_as_standard();
  const bool is_numeric = operands.any([](Type type) { return type.is(TypeId::Decimal); }) &&
                          !operands.any([](Type type) { return type.is_floating(); });
  return is_numeric ? approximate_numeric(result, syntax.span, block) : result;
}

// Where the digits of a floating number are rounded at once, it does not matter if there are too many to keep.
const Expr* bind_rounding(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  const Expr*& value = operands.values()[0];
  if (const Expr* source = floating_source(*value)) value = approximate_numeric(source, syntax.span, block);
  if (syntax.args.size() == 2 && value->type.is_integer()) value = cast_to_numeric(value, syntax.span, block);
  if (value->type.is_integer()) value = coerce(value, TypeId::Double, block.query, syntax.span);
  const Expr* defined = bind_defined_call(postgres_definitions, *operands.syntax(), block);
  return defined != nullptr ? defined : operands.bind_as_standard();
}

// EXTRACT gives a NUMERIC and DATE_PART a DOUBLE, so neither divides as an integer. Seconds keep their fraction.
const Expr* bind_postgres_extract(const ast::Expr& syntax, Block& block) {
  const ast::Expr& unit = *syntax.args[0];
  const Span span = syntax.span;
  std::string word;
  if (unit.kind == ast::Expr::Kind::Name && is_call_of(syntax, "EXTRACT")) {
    word = lower(unit.path.back().name.text);
  } else if (const Expr* text = bind_expr(unit, block); is_string_literal(*text)) {
    word = lower(block.query.literals.pin(text->id, "its value, which the function needs when planning").text);
  } else {
    fail(Code::BadCall, unit.span, "the part of a date must be a literal");
  }
  const bool is_seconds = word == "second" || word == "seconds";
  const bool has_fraction = is_seconds || word == "millisecond" || word == "milliseconds";
  const ast::Expr* part = as_syntax(block.query.text(has_fraction ? "microsecond" : keep(word)), unit.span);
  const Expr* value = bind_as_standard(*renamed_call(syntax, "EXTRACT", keep({part, syntax.args[1]})), block);
  if (has_fraction) value = bind_formula(is_seconds ? "x * 0.000001" : "x * 0.001", value, span, block);
  if (!is_call_of(syntax, "EXTRACT")) return coerce(value, TypeId::Double, block.query, span);
  constexpr int microsecond_scale = 6;
  return value->type.is_floating() ? explicit_cast(value, Type::decimal(20, microsecond_scale), block.query, span)
                                   : cast_to_numeric(value, span, block);
}

const Expr* bind_postgres_concat_call(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  for (const Expr*& value : operands.values()) {
    if (value->type.is(TypeId::Boolean)) {
      value = bind_formula("CASE WHEN x THEN 't' WHEN NOT x THEN 'f' END", value, syntax.span, block);
    } else {
      value = is_padded(value->type) ? make_cast(value, TypeId::Varchar) : as_postgres_text(value, syntax.span, block);
    }
  }
  return operands.bind_as_standard();
}

const Expr* bind_postgres_null_if(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  if (!operands.any(is_padded)) return operands.bind_as_standard();
  const Expr* value = block.evaluated_once(operands.values()[0]);
  const Expr* is_equal = comparison(Op::Equal, value, operands.values()[1], syntax.span, block);
  return make_expr(Op::Case, value->type, {is_equal, make_null(value->type), value});
}

bool is_function_of_text(const ast::Expr& syntax, const Block& block) {
  const List<const Function*> found = block.query.catalog->functions_named(syntax.call->name.name.text);
  const auto is_text = [](const Parameter& parameter) { return parameter.accepts == TypeClass::Text; };
  return !found.empty() && found[0]->kind == Function::Kind::Scalar && !found[0]->takes_bare_unit &&
         found[0]->has_parameter(is_text) && !is_call_of(syntax, "OCTET_LENGTH");
}

// Padded text loses its trailing spaces on its way into a function.
const Expr* bind_function_of_text(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  for (const Expr*& value : operands.values()) value = without_padding(value, syntax.span, block);
  if (syntax.call->has_for && !syntax.call->has_from) return operands.bind_as_standard();
  if (is_call_of(syntax, "SUBSTRING") && syntax.args.size() == 2 && operands.values()[1]->type.is(TypeId::Varchar))
    return bind_postgres_substring(operands, syntax.span, block);
  const Expr* defined = bind_defined_call(postgres_definitions, *operands.syntax(), block);
  return defined != nullptr ? defined : operands.bind_as_standard();
}

}  // namespace

const Expr* bind_postgres_call(const ast::Expr& syntax, Block& block) {
  const size_t count = syntax.args.size();
  if (count == 0 || !std::ranges::all_of(syntax.args, is_value_syntax)) return nullptr;
  if (count == 1 &&
      is_call_of_any(syntax, {"SUM", "AVG", "VARIANCE", "VAR_POP", "VAR_SAMP", "STDDEV", "STDDEV_POP", "STDDEV_SAMP"}))
    return bind_numeric_aggregate(syntax, block);
  if (is_call_of_any(syntax, {"POWER", "POW", "SQRT", "EXP", "LN", "LOG", "LOG10"}))
    return bind_numeric_function(syntax, block);
  if (is_call_of_any(syntax, {"ROUND", "TRUNC"})) return bind_rounding(syntax, block);
  if (is_call_of_any(syntax, {"EXTRACT", "DATE_PART"}) && count == 2) return bind_postgres_extract(syntax, block);
  if (is_call_of_any(syntax, {"CONCAT", "CONCAT_WS"})) return bind_postgres_concat_call(syntax, block);
  if (is_call_of(syntax, "NULLIF") && count == 2) return bind_postgres_null_if(syntax, block);
  if (is_call_of(syntax, "FORMAT")) return bind_postgres_format(syntax, block);
  if (is_call_of(syntax, "STRING_AGG")) return bind_postgres_string_agg(syntax, block);
  if (is_call_of(syntax, "SUBSTR")) return bind_expr(*renamed_call(syntax, "SUBSTRING", syntax.args), block);
  // A dump writes SIMILAR TO with one of these.
  if (is_call_of_any(syntax, {"SIMILAR_TO_ESCAPE", "SIMILAR_ESCAPE"}) && count <= 2) {
    const Vec<const Expr*> args = bind_all(syntax.args, block);
    return similar_to_regex(args[0], count == 2 ? args[1] : nullptr, syntax.span, block.query);
  }
  if (is_function_of_text(syntax, block)) return bind_function_of_text(syntax, block);
  return bind_defined_call(postgres_definitions, syntax, block);
}

}  // namespace tufa::core
