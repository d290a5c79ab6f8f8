#include "emit/dialects/engine_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tufa::core {
namespace {

Value without_trailing_zeros(Value decimal) {
  while (decimal.scale > 0 && decimal.exact % 10 == 0) {
    decimal.exact /= 10;
    --decimal.scale;
  }
  return decimal;
}

}  // namespace

std::string EngineWriter::type_name(Type type) const {
  std::string name = type_name_in(dialect_, type);
  if (name.empty()) cannot_say(format("the type {}", to_string(type)));
  return name;
}

std::string EngineWriter::string_sql(std::string_view text) const {
  if (!dialect_.allows_nul_in_text && text.find('\0') != std::string_view::npos) cannot_say("text with a NUL in it");
  if (!dialect_.has_backslash_escapes) return quote(text, '\'');
  std::string sql = "'";
  for (const char c : text) {
    const bool opens_variable = dialect_.substitutes_variables && c == '{' && sql.back() == '$';
    if (c == '\\' || c == '\'' || opens_variable) sql += '\\';
    sql += c;
  }
  return sql + "'";
}

// The engine would take its nearest date for one that it does not hold.
void EngineWriter::check_year(std::string_view moment) const {
  if (!dialect_.years) return;
  const auto [first, last] = *dialect_.years;
  int year = 0;
  std::from_chars(moment.data(), moment.data() + moment.size(), year);
  if (year < first || year > last || moment.find("BC") != std::string_view::npos)
    cannot_say(format("a date outside the years {} to {}", first, last));
}

void EngineWriter::write_value(const Value& value, Type type) {
  const std::string name = type_name(type);
  const std::string digits = to_string(value, type);
  if (type.has_date() || type.is(TypeId::TimestampTz)) check_year(digits);
  if (type.is(TypeId::Varbinary)) {
    out_ += dialect_.bytes_literal.around(digits);
  } else if (type.is(TypeId::TimestampTz)) {
    out_ += format("CAST('{}{}' AS {})", to_string(value, TypeId::Timestamp), dialect_.utc_suffix, name);
  } else if (type.is_text_like()) {
    out_ += format("CAST({} AS {})", string_sql(value.text), name);
  } else if (value.kind == Value::Kind::Text) {
    out_ += string_sql(value.text);
  } else if (type.is(TypeId::Real) || (type.is(TypeId::Double) && dialect_.casts_double_literals) ||
             (type.is(TypeId::Decimal) && dialect_.casts_decimal_literals) ||
             (type.is_temporal() && dialect_.casts_temporal_literals)) {
    out_ += format("CAST('{}' AS {})", digits, name);
  } else if (type.is_temporal()) {
    if (!dialect_.has_microseconds && value.kind == Value::Kind::Timestamp && value.exact % 1000 != 0)
      cannot_say("a part of a millisecond");
    // A literal's keyword takes no precision.
    out_ += format("{} '{}'", name.substr(0, name.find('(')), digits);
  } else if (dialect_.marks_whole_decimals && type.is(TypeId::Decimal) && type.scale == 0) {
    out_ += format("DECIMAL '{}'", digits);
  } else {
    out_ += type.is_floating() && digits.find('e') == std::string::npos ? digits + "e0" : digits;
  }
}

void EngineWriter::write_leaf(const Expr& expr) {
  if (expr.op == Op::Parameter && dialect_.parameter_prefix.empty()) cannot_say("a parameter");
  if (expr.op == Op::Null && expr.type.is_array() && !dialect_.has_null_arrays) cannot_say("an array that may be NULL");
  const bool is_cast = expr.type.is(TypeId::Decimal) && dialect_.casts_decimal_literals;
  const bool is_typed = expr.op == Op::Literal ? !expr.type.is_exact() || expr.type.is(TypeId::Integer) || is_cast
                                               : is_truth_value(expr.op);
  if (!is_typed) out_ += "CAST(";
  if (expr.op == Op::Parameter) {
    out_ += format("{}{}", dialect_.parameter_prefix, expr.id);
  } else {
    ExprWriter::write_leaf(expr);
  }
  const Brackets nullable = expr.op == Op::Null ? dialect_.nullable_type : Brackets();
  if (!is_typed) out_ += format(" AS {})", nullable.around(type_name(expr.type)));
}

std::string EngineWriter::collated(const Expr& expr) {
  if (expr.type.is_nested() && !dialect_.orders_nested_values)
    cannot_say(format("the order of {}", to_string(expr.type)));
  if (lacks_order(expr.type)) cannot_say("the order of an enum", "CAST it to VARCHAR, or rank its values with CASE");
  return text(expr, Level::Atom).append(sorts_by_locale(expr.type) ? dialect_.bytewise_collation : "");
}

std::string EngineWriter::argument(const Expr& arg, Level level, const Function* function) {
  if (function == nullptr) return text(arg, level);
  // Engines take a position or a count as an INTEGER, and often only as a bare literal.
  const auto takes_small_integer = [](const Parameter& parameter) {
    return parameter.accepts == TypeClass::Integer && !(parameter.converts && parameter.default_type == TypeId::BigInt);
  };
  if (arg.op == Op::Literal && arg.type.is_integer() && function->has_parameter(takes_small_integer))
    return to_string(value_of(arg), arg.type);
  return function->compares_values && (sorts_by_locale(arg.type) || lacks_order(arg.type)) ? collated(arg)
                                                                                           : text(arg, level);
}

std::string EngineWriter::keys(List<SortKey> keys) {
  return join(keys, ", ", [&](const SortKey& key) {
    const std::string value = collated(*key.value);
    const std::string_view direction = key.descending ? " DESC" : "";
    if (dialect_.has_null_order) return format("{}{} NULLS {}", value, direction, key.nulls_first ? "FIRST" : "LAST");
    if (key.nulls_first != key.descending) return format("{}{}", value, direction);
    return format("CASE WHEN {0} IS NULL THEN 1 ELSE 0 END{1}, {0}{1}", value, direction);
  });
}

std::string EngineWriter::spelled(std::string_view name, Exprs args, Type result, Variant variant) {
  const Pattern* pattern = find_pattern(dialect_, name, args.size(), variant);
  if (pattern == nullptr)
    cannot_say(variant == Variant::Any ? std::string(name) : format("{} ({})", name, describe(variant)));
  const std::string written = pattern_text(*pattern, args);
  if (written.empty()) cannot_say(format("{} of these arguments", name));
  return expand(written, nullptr, args, result, {.name = name});
}

// Against a number, only > and >= do. The others stay as they are, so that the engine can use an index.
bool EngineWriter::may_differ_on_nan(const Expr& comparison) const {
  if (!dialect_.spells_floating_comparisons || !comparison.arg(0).type.is_floating()) return false;
  const Expr& bound = comparison.arg(1);
  return bound.op != Op::Literal || std::isnan(value_of(bound).to_double()) || comparison.op == Op::Greater ||
         comparison.op == Op::GreaterOrEqual;
}

// The others are written as the standard has them.
bool EngineWriter::is_spelled(const Expr& expr) const {
  switch (expr.op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
      return dialect_.arithmetic_pattern != nullptr || !expr.type.is_number() || !expr.arg(0).type.is_number();
    case Op::Negate: return dialect_.arithmetic_pattern != nullptr && expr.type.is_integer();
    case Op::In:
      return dialect_.in_skips_null &&
             (expr.arg(0).type.is_floating() ||
              std::ranges::any_of(expr.args.subspan(1), [](const Expr* item) { return item->op != Op::Literal; }));
    case Op::Coalesce:
      return dialect_.coalesce_is_eager &&
             std::ranges::any_of(expr.args.subspan(1), [](const Expr* arg) { return arg->needs_guard; });
    case Op::Divide:
    case Op::Modulo:
    case Op::IsTrue:
    case Op::IsFalse:
    case Op::Like:
    case Op::ILike:
    case Op::Concat:
    case Op::Cast:
    case Op::Array:
    case Op::Row:
    case Op::Subscript:
    case Op::SingleRow:
    case Op::Call: return true;
    default: return (is_comparison(expr.op) || expr.op == Op::Same) && may_differ_on_nan(expr);
  }
}

ExprWriter::Level EngineWriter::level_of(const Expr& expr) const {
  return is_spelled(expr) ? Level::Atom : ExprWriter::level_of(expr);
}

// Those that can be other than zero.
int EngineWriter::digits_after_point(const Expr& expr) const {
  if (expr.op == Op::Literal) return without_trailing_zeros(value_of(expr)).scale;
  if (expr.op != Op::Multiply) return expr.type.scale;
  Workspace::check_stack();
  int digits = 0;
  for (const Expr* factor : expr.args) digits += digits_after_point(*factor);
  return digits;
}

void EngineWriter::write_operator(const Expr& expr) {
  if (is_spelled(expr)) {
    const std::string sql = expr.op == Op::Call ? function_sql(expr) : operator_sql(expr);
    out_ += sql;
    return;
  }
  if (expr.op == Op::Case && expr.type.is_array() && !dialect_.has_null_arrays && expr.args.back()->op == Op::Null)
    cannot_say("an array that may be NULL");
  // The sum has no negative zero.
  if (dialect_.hashes_signed_zeros && expr.op == Op::InSet && expr.arg(0).type.is_floating()) out_ += "0 + ";
  if (dialect_.rounds_wide_decimals && is_arithmetic(expr.op) && expr.type.precision == max_precision &&
      digits_after_point(expr) > 6)
    cannot_say(format("arithmetic in {}", to_string(expr.type)),
               format("{} would round it; cast an operand to fewer digits", dialect_.title));
  if (!is_range_comparison(expr.op) || (!sorts_by_locale(expr.arg(0).type) && !lacks_order(expr.arg(0).type)))
    return ExprWriter::write_operator(expr);
  const std::string sql = format("{} {} {}", collated(expr.arg(0)), symbol(expr), text(expr.arg(1), Level::Atom));
  out_ += sql;
}

}  // namespace tufa::core
