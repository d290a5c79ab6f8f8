#include "emit/dialects/engine_writer.h"
#include "types/calendar.h"

// The operators on which engines disagree.
namespace tufa::core {
namespace {

Variant cast_variant(Type from, Type to) {
  if (to.is_integer() && from.is_number() && !from.is_integer())
    return from.is_exact() ? Variant::DecimalToInteger : Variant::FloatingToInteger;
  if (from.is_floating() && to.is(TypeId::Decimal)) return Variant::FloatingToDecimal;
  if (from.is(TypeId::Boolean) && to.is_number()) return Variant::BooleanToNumber;
  if (from.is_number() && to.is(TypeId::Boolean)) return Variant::NumberToBoolean;
  if (from.is(TypeId::TimestampTz)) return Variant::InstantToUtc;
  if (from.has_date() && to.is(TypeId::TimestampTz)) return Variant::UtcToInstant;
  if (from.is_nested() && to.is(TypeId::Varchar)) return Variant::OtherToText;
  if (!to.innermost().is(TypeId::Varchar) || from.innermost().is(TypeId::Varchar) || from.innermost().is_text_like() ||
      from.is(TypeId::Null))
    return Variant::Any;
  if (from.is(TypeId::Timestamp)) return Variant::TimestampToText;
  if (from.is(TypeId::Boolean)) return Variant::BooleanToText;
  return from.is_exact() || from.is(TypeId::Date) ? Variant::Any : Variant::OtherToText;
}

Variant division_variant(Type result, bool is_by_constant) {
  if (result.is_integer()) return is_by_constant ? Variant::OfIntegersByConstant : Variant::OfIntegers;
  return is_by_constant ? Variant::ByConstant : Variant::Any;
}

// A regular expression for the same text, in Java's syntax.
std::string like_as_regex(std::string_view pattern, bool ignores_case) {
  std::string regex = ignores_case ? "(?siu)\\A" : "(?s)\\A";
  for (const char c : pattern) {
    if (std::string_view("\\.^$|?*+()[]{}").find(c) != std::string_view::npos) regex += '\\';
    regex += c == '%' ? ".*" : c == '_' ? "." : std::string(1, c);
  }
  return regex + "\\z";
}

}  // namespace

std::string EngineWriter::cast_sql(const Expr& expr) {
  const Expr* value = expr.args[0];
  if (value->type.is(TypeId::Null)) return text(*make_null(expr.type));
  // The engine brings plain text under the collation of a column by itself.
  if (value->type.is(TypeId::Varchar) && expr.type.is_collated() && expr.type.length == 0)
    return text(*value, Level::Atom);
  const bool is_of_json = value->type.innermost().is(TypeId::Json) || expr.type.innermost().is(TypeId::Json);
  if (is_of_json && (value->type.dimensions() != expr.type.dimensions() ||
                     (!value->type.innermost().is(TypeId::Varchar) && !expr.type.innermost().is(TypeId::Varchar))))
    cannot_say(format("a cast of {} to {}", to_string(value->type), to_string(expr.type)));
  if (value->type.is_array() && cast_variant(value->type.element(), expr.type.element()) != Variant::Any)
    cannot_say(format("a cast to {}", to_string(expr.type)));
  // The engine may have computed it with other digits after the point, which text would show.
  if (value->type.is(TypeId::Decimal) && expr.type.is(TypeId::Varchar) && dialect_.cast_pattern == nullptr)
    value = make_expr(Op::Cast, value->type, {value});
  std::string sql = dialect_.cast_pattern == nullptr
                        ? spelled("CAST", {&value, 1}, expr.type, cast_variant(value->type, expr.type))
                        : expand(dialect_.cast_pattern(value->type, expr.type), expr);
  if (sql.empty()) cannot_say(format("a cast of {} to {}", to_string(value->type), to_string(expr.type)));
  if (expr.type.length == 0) return sql;
  return format("{}({}, 1, {})", dialect_.substring_function, sql, expr.type.length);
}

std::string EngineWriter::like_by_functions(const Expr& like, std::string_view pattern) {
  const std::string value = text(like.arg(0));
  const bool is_open_before = pattern.starts_with('%');
  const bool is_open_after = pattern.size() > 1 && pattern.ends_with('%');
  const std::string_view middle =
      pattern.substr(is_open_before ? 1 : 0, pattern.size() - (is_open_before ? 1 : 0) - (is_open_after ? 1 : 0));
  if (like.op == Op::Like && (is_open_before || is_open_after) &&
      middle.find_first_of("%_") == std::string_view::npos) {
    const std::string_view function = !is_open_before ? "startsWith" : is_open_after ? "contains" : "endsWith";
    return format("{}({}, {})", function, value, string_sql(middle));
  }
  // For a bare column with a text index, the expression would go to Lucene, whose syntax is another.
  return format("regexp_like(concat({}, ''), {})", value, string_sql(like_as_regex(pattern, like.op == Op::ILike)));
}

// tufa's LIKE has no escape unless one is given. Many engines' has the backslash.
std::string EngineWriter::like_sql(const Expr& expr) {
  const bool is_known = expr.args.size() == 2 && expr.arg(1).op == Op::Literal;
  const std::string_view pattern = is_known ? value_of(expr.arg(1)).text : "\\";
  if (is_known && dialect_.writes_like_as_regex) return like_by_functions(expr, pattern);
  return spelled(name_of(expr.op), expr.args, expr.type,
                 pattern.find('\\') == std::string_view::npos ? Variant::WithoutBackslash : Variant::Any);
}

// Months first, then days, then the time of day, as a whole interval is added.
std::string EngineWriter::shifted_sql(const Expr& moment, Interval interval, Type result) {
  if (interval.micros % 1000 != 0) cannot_say("an interval with a part of a millisecond");
  std::string sql = moment.type == result ? text(moment) : format("CAST({} AS {})", text(moment), type_name(result));
  const bool in_seconds = interval.micros % micros_per_second == 0;
  const std::pair<std::string_view, int64_t> steps[] = {
      {"MONTH", interval.months},
      {"DAY", interval.days},
      {in_seconds ? "SECOND" : "MILLISECOND", interval.micros / (in_seconds ? micros_per_second : 1000)}};
  for (const auto& [unit, count] : steps) {
    if (count == 0) continue;
    sql = dialect_.date_add == DateAddSyntax::DateAdd ? format("date_add('{}', {}, {})", lower(unit), count, sql)
                                                      : format("timestampadd({}, {}, {})", unit, count, sql);
  }
  return format("CAST({} AS {})", sql, type_name(result));
}

std::string EngineWriter::date_arithmetic_sql(const Expr& expr) {
  const Expr* moment = expr.args[0];
  const Expr* step = expr.args[1];
  if (expr.op == Op::Add && !moment->type.has_date()) std::swap(moment, step);
  if (expr.args.size() > 2) cannot_say("this arithmetic on dates");
  if (moment->type.is(TypeId::Date) && step->type.is_integer())
    return spelled("PLUS", keep({moment, expr.op == Op::Add ? step : make_expr(Op::Negate, step->type, {step})}),
                   expr.type, Variant::OfDays);
  if (expr.type.is_integer()) return spelled("MINUS", expr.args, expr.type, Variant::OfDates);
  if (dialect_.has_interval_arithmetic && !is_division(expr.op))
    return expand(format("CAST($1 {} $2 AS $T)", symbol(expr)), expr);
  if (!moment->type.has_date() || !step->type.is(TypeId::Interval) || step->op != Op::Literal)
    cannot_say("an interval that is not a literal added to a date");
  const auto [months, days, micros] = value_of(*step).interval;
  if (months == INT32_MIN || days == INT32_MIN || micros == INT64_MIN) cannot_say("so long an interval");
  return shifted_sql(*moment, expr.op == Op::Add ? Interval{months, days, micros} : Interval{-months, -days, -micros},
                     expr.type);
}

std::string EngineWriter::checked_arithmetic_sql(const Expr& expr) {
  const std::string pattern = dialect_.arithmetic_pattern(symbol(expr), expr.arg(0).type, expr.arg(1).type, expr.type);
  if (pattern.empty()) cannot_say(format("{} in {}", symbol(expr), to_string(expr.type)));
  return expand(pattern, expr);
}

std::string EngineWriter::in_as_equalities(const Expr& test) {
  return format("({})", join(test.args.subspan(1), " OR ",
                             [&](const Expr* item) { return text(*make_test(Op::Equal, {test.args[0], item})); }));
}

std::string EngineWriter::coalesce_as_case(const Expr& coalesce) {
  std::string sql = "CASE";
  for (const Expr* arg : coalesce.args.first(coalesce.args.size() - 1))
    sql += expand(" WHEN $1 IS NOT NULL THEN $1", nullptr, {&arg, 1}, coalesce.type, {});
  return format("{} ELSE {} END", sql, text(*coalesce.args.back()));
}

std::string EngineWriter::operator_sql(const Expr& expr) {
  if (expr.op == Op::Coalesce) return coalesce_as_case(expr);
  if (expr.op == Op::In) return in_as_equalities(expr);
  if (expr.op == Op::Cast) return cast_sql(expr);
  if (expr.op == Op::Like || expr.op == Op::ILike) return like_sql(expr);
  if (is_arithmetic(expr.op) && (!expr.type.is_number() || !expr.arg(0).type.is_number()))
    return date_arithmetic_sql(expr);
  // It is associative, so halves keep the brackets shallow enough for the engine's parser.
  if (constexpr size_t few = 32; expr.op == Op::Concat && expr.args.size() > few) {
    const size_t half = expr.args.size() / 2;
    return text(*make_expr(Op::Concat, expr.type,
                           {make_expr(Op::Concat, expr.type, expr.args.first(half)),
                            make_expr(Op::Concat, expr.type, expr.args.subspan(half))}));
  }
  if ((is_arithmetic(expr.op) || expr.op == Op::Concat) && expr.args.size() > 2) {
    const Expr* rest = make_expr(expr.op, expr.type, expr.args.first(expr.args.size() - 1));
    return text(*make_expr(expr.op, expr.type, {rest, expr.args.back()}));
  }
  if (dialect_.arithmetic_pattern != nullptr && is_arithmetic(expr.op) && expr.op != Op::Divide &&
      expr.op != Op::Negate)
    return checked_arithmetic_sql(expr);
  Variant variant = expr.type.is_floating() && expr.op == Op::Modulo ? Variant::OfFloating : Variant::Any;
  if (expr.op == Op::Divide)
    variant = division_variant(expr.type, expr.arg(1).op == Op::Literal && value_of(expr.arg(1)).to_double() != 0);
  return spelled(name_of(expr.op), expr.args, expr.type, variant);
}

}  // namespace tufa::core
