#include "emit/dialects/engine_writer.h"

#include <algorithm>

#include "emit/dialects/spellings.h"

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
  std::string name = type_in(target, type);
  if (name.empty()) cannot_say(format("the type {}", to_string(type)));
  return name;
}

std::string EngineWriter::string_sql(std::string_view text) const {
  if (target == Target::Postgres && text.find('\0') != std::string_view::npos) cannot_say("text with a NUL in it");
  if (target != Target::Spark) return quote(text, '\'');
  // Spark has backslash escapes, and replaces ${name} even in a string.
  std::string sql = "'";
  for (const char c : text) {
    if (c == '\\' || c == '\'' || (c == '{' && sql.back() == '$')) sql += '\\';
    sql += c;
  }
  return sql + "'";
}

void EngineWriter::write_value(const Value& value, Type type) {
  if (value.kind == Value::Kind::Many) return ExprWriter::write_value(value, type);
  const std::string name = type_name(type);
  const std::string digits = to_string(value, type);
  if (type.is(TypeId::Varbinary)) {
    out_ += target == Target::Postgres ? format("decode('{}', 'hex')", digits) : format("X'{}'", digits);
  } else if (value.kind == Value::Kind::Text) {
    out_ += string_sql(value.text);
  } else if (type.is(TypeId::Real) || (type.is(TypeId::Double) && target == Target::Postgres) ||
             (type.is_temporal() && target == Target::Pinot)) {
    out_ += format("CAST('{}' AS {})", digits, name);
  } else if (type.is_temporal()) {
    if (target == Target::Druid && value.kind == Value::Kind::Timestamp && value.exact % 1000 != 0)
      cannot_say("a part of a millisecond");
    out_ += format("{} '{}'", name.substr(0, name.find('(')), digits);
  } else if (target == Target::Trino && type.is(TypeId::Decimal) && type.scale == 0) {
    out_ += format("DECIMAL '{}'", digits);
  } else {
    out_ += type.is_floating() && digits.find('e') == std::string::npos ? digits + "e0" : digits;
  }
}

void EngineWriter::write_leaf(const Expr& expr) {
  if (expr.op == Op::Parameter && target != Target::Postgres && target != Target::Spark) cannot_say("a parameter");
  const bool is_typed =
      expr.op == Op::Literal ? !expr.type.is_exact() || expr.type.is(TypeId::Integer) : expr.op >= Op::True;
  if (!is_typed) out_ += "CAST(";
  expr.op == Op::Parameter&& target == Target::Spark ? void(out_ += format(":p{}", expr.id))
                                                     : ExprWriter::write_leaf(expr);
  if (!is_typed) out_ += format(" AS {})", type_name(expr.type));
}

// Engines take a position or a count as an INTEGER, and often only as a bare literal.
std::string EngineWriter::argument(const Expr& arg, Level level, const Function* function) {
  const std::string_view name = function != nullptr ? function->name : "";
  if (function != nullptr && arg.op == Op::Literal && arg.type.is_integer() &&
      function->signature.find_first_of("iIk") != std::string_view::npos)
    return to_string(value_of(arg), arg.type);
  const bool compares = name == "MIN" || name == "MAX" || name == "GREATEST" || name == "LEAST";
  return compares && sorts_by_locale(arg.type) ? text(arg, Level::Atom) + R"( COLLATE "C")" : text(arg, level);
}

std::string EngineWriter::keys(List<SortKey> keys) {
  return join(keys, ", ", [&](const SortKey& key) {
    const std::string value =
        text(*key.value, Level::Atom) + (sorts_by_locale(key.value->type) ? R"( COLLATE "C")" : "");
    const std::string_view direction = key.descending ? " DESC" : "";
    if (target != Target::Druid) return format("{}{} NULLS {}", value, direction, key.nulls_first ? "FIRST" : "LAST");
    // To Druid, NULL is always the least.
    if (key.nulls_first != key.descending) return format("{}{}", value, direction);
    return format("CASE WHEN {0} IS NULL THEN 1 ELSE 0 END{1}, {0}{1}", value, direction);
  });
}

std::string EngineWriter::spelled(std::string_view name, Exprs args, Type result, std::string_view variant,
                                  const Parts& parts) {
  const std::string pattern = spelling_in(target, name, args.size(), variant);
  if (pattern.empty()) cannot_say(variant.empty() ? std::string(name) : format("{} ({})", name, variant));
  return expand(pattern, nullptr, args, result, parts);
}

// The others are written as the standard has them.
bool EngineWriter::is_spelled(const Expr& expr) const {
  if (is_arithmetic(expr.op)) return expr.op >= Op::Divide || !expr.type.is_number() || !expr.arg(0).type.is_number();
  return expr.op == Op::IsTrue || expr.op == Op::IsFalse || expr.op == Op::Like || expr.op == Op::ILike ||
         expr.op == Op::Concat || expr.op == Op::Cast || (expr.op >= Op::Array && expr.op <= Op::Call);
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
  // Where a result needs more than 38 digits, Spark rounds it to 6 after the point.
  if (target == Target::Spark && is_arithmetic(expr.op) && expr.type.precision == max_precision &&
      digits_after_point(expr) > 6)
    cannot_say(format("arithmetic in {}", to_string(expr.type)),
               "Spark would round it; cast an operand to fewer digits");
  if (expr.op < Op::Less || expr.op > Op::GreaterOrEqual || !sorts_by_locale(expr.arg(0).type))
    return ExprWriter::write_operator(expr);
  const std::string sql =
      format(R"({} COLLATE "C" {} {})", text(expr.arg(0), Level::Atom), symbol(expr), text(expr.arg(1), Level::Atom));
  out_ += sql;
}

}  // namespace tufa::core
