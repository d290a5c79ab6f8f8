#include "substrait/expressions.h"
#include "substrait/schema.h"
#include "types/date_part.h"

// Scalar functions that a consumer has only for some arguments, or that are put together from others.
namespace tufa::core::substrait {
namespace {

bool is_at_least(const Term& count, int least) {
  return count.constant != nullptr && !count.constant.is_null() && count.constant->exact >= least &&
         count.constant->exact <= INT32_MAX;
}

}  // namespace

std::optional<Term> Expressions::start_of(std::string_view period, const Term& moment) {
  Term date = cast(moment, TypeId::Date);
  const auto field = [&](std::string_view name) { return call(name, TypeId::BigInt, {moment}); };
  const auto back_to_first = [&](std::string_view day) {
    return plus_days(plus_days(date, Op::Subtract, field(day)), Op::Add, integer(1));
  };
  if (period == "day") return date;
  if (period == "month") return back_to_first("EXTRACT day");
  if (period == "year") return back_to_first("EXTRACT dayofyear");
  if (period == "quarter" && !target.is_minimal) {
    const Term year = back_to_first("EXTRACT dayofyear");
    Vec<Term> parts;
    for (int quarter = 2; quarter <= 4; ++quarter) {
      parts.push_back(compare(Op::Equal, field("EXTRACT quarter"), integer(quarter)));
      parts.push_back(
          arithmetic(Op::Add, year, literal(Value::of_interval({3 * (quarter - 1), 0, 0}), Type::interval(false))));
    }
    parts.push_back(year);
    return pick(parts.list());
  }
  // The others have one length. They are counted from the first day of year 1, a Monday, so no remainder is negative.
  const std::optional<IntervalUnit> unit = interval_unit_named(period);
  if (!unit || size_of(*unit).months != 0) return std::nullopt;
  constexpr int64_t days_before_1970 = 719'162;
  const Term micros = forced_cast(cast(moment, TypeId::Timestamp), TypeId::BigInt);
  const Term excess =
      arithmetic(Op::Modulo, arithmetic(Op::Add, micros, integer(Int128{days_before_1970} * micros_per_day)),
                 integer(size_of(*unit).days * micros_per_day + size_of(*unit).micros));
  return cast(arithmetic(Op::Subtract, micros, excess), TypeId::Timestamp);
}

std::optional<Term> Expressions::lower_date_call(const Expr& expr, List<Term> args) {
  const Function& function = *expr.function;
  if (function.date_use == DateUse::None || !args.back().type.has_date()) return std::nullopt;
  if (function.date_part.empty() && (args[0].constant == nullptr || args[0].constant.is_null())) return std::nullopt;
  const std::optional<DatePart> part =
      date_part_named(function.date_part.empty() ? args[0].constant->text : function.date_part);
  if (!part) return std::nullopt;
  const std::string word = core::lower(part->name);
  if (function.date_use == DateUse::Extracts) {
    const std::string name = "EXTRACT " + word;
    if (has(name, args.back().type)) return call(name, expr.type, {args.back()});
  } else if (!target.is_specification) {
    if (const std::optional<Term> start = start_of(word, args.back())) return cast(*start, expr.type);
  }
  if (!target.is_specification) target.cannot_say(format("{} of {}", function.name, part->name));
  return std::nullopt;
}

// tufa maps each letter by itself to one letter. These are the only two that Unicode's full rules treat otherwise.
Term Expressions::in_lower_case(const Term& value) {
  Term plain = value;
  if (target.maps_case_by_context) {
    plain = call("REPLACE sought", TypeId::Varchar, {plain, text("İ"), text("i")});
    plain = call("REPLACE sought", TypeId::Varchar, {plain, text("Σ"), text("σ")});
  }
  return call("LOWER", TypeId::Varchar, {plain});
}

// Here there are a hundred, mostly ligatures. All but the common one are an error.
Term Expressions::in_upper_case(const Term& value) {
  if (!target.maps_case_by_context) return call("UPPER", TypeId::Varchar, {value});
  const Term result =
      call("UPPER", TypeId::Varchar, {call("REPLACE sought", TypeId::Varchar, {value, text("ß"), text("ẞ")})});
  const auto length = [&](const Term& each) { return call("LENGTH", TypeId::BigInt, {each}); };
  return unless_error(compare(Op::NotEqual, length(result), length(value)), "UPPER would turn one letter into several",
                      result);
}

std::optional<Term> Expressions::lower_text_call(const Expr& expr, List<Term> args) {
  const std::string_view name = expr.function->name;
  if (name == "LOWER") return in_lower_case(args[0]);
  if (name == "UPPER") return in_upper_case(args[0]);
  if (name == "SUBSTRING") {
    if (is_at_least(args[1], 1) && (args.size() == 2 || is_at_least(args[2], 0)))
      return call("SUBSTRING forward", expr.type, args);
    if (has("SUBSTRING forward", TypeId::Varchar) && !target.is_specification)
      target.cannot_say("SUBSTRING with a position or a length that is no positive literal");
  }
  // Consumers differ on where the empty text occurs.
  if (name == "REPLACE" && args[1].constant != nullptr && !args[1].constant.is_null() &&
      !args[1].constant->text.empty())
    return call("REPLACE sought", expr.type, args);
  if (name == "CONTAINS" && !has(name, args[0].type) && has("STRPOS", args[0].type))
    return compare(Op::Greater, call("STRPOS", TypeId::BigInt, args), integer(0));
  return std::nullopt;
}

std::optional<Term> Expressions::lower_number_call(const Expr& expr, List<Term> args) {
  const std::string_view name = expr.function->name;
  if (target.is_specification || args.empty() || !args[0].type.is_number()) return std::nullopt;
  const Term& value = args[0];
  if (name == "MOD") return convert(arithmetic(Op::Modulo, value, args[1]), expr.type);
  if (name == "SIGN" && value.type.is_exact()) {
    const auto sign = [&](int number) { return integer(number, expr.type); };
    const auto is = [&](Op op) { return compare(op, value, integer(0, value.type)); };
    return pick({is(Op::Greater), sign(1), is(Op::Less), sign(-1), is(Op::Equal), sign(0), null(expr.type)});
  }
  if (name == "ROUND" && args.size() == 2 && value.type.is_floating()) {
    // Scaling may overflow, and the value then has no digits to lose.
    constexpr int most_digits = 18;
    if (!is_at_least(args[1], 0) || args[1].constant->exact > most_digits)
      target.cannot_say("ROUND to digits that are no small literal");
    const Term wide = cast(value, TypeId::Double);
    const Term is_small = test("LESS_THAN", {call("ABS", wide.type, {wide}), real(1e17)});
    return cast(pick({is_small, call(name, wide.type, {wide, cast(args[1], TypeId::BigInt)}), wide}), expr.type);
  }
  if (!value.type.is_exact()) return std::nullopt;
  if (name == "ROUND" && (args.size() == 1 || is_at_least(args[1], 0))) return convert(value, expr.type);
  if (name != "FLOOR" && name != "CEIL") return std::nullopt;
  Term nearest = convert(value, expr.type);
  if (value.type.scale == 0) return nearest;
  const Term next = arithmetic(name == "FLOOR" ? Op::Subtract : Op::Add, nearest, integer(1, TypeId::TinyInt));
  return pick({compare(name == "FLOOR" ? Op::Greater : Op::Less, nearest, value), convert(next, expr.type), nearest});
}

std::optional<Term> Expressions::lower_choice(const Expr& expr, List<Term> args) {
  const std::string_view name = expr.function->name;
  if (target.is_specification) return std::nullopt;
  if (name == "NULLIF") return pick({compare(Op::Equal, args[0], args[1]), null(args[0].type), args[0]});
  if (name != "GREATEST" && name != "LEAST") return std::nullopt;
  if (args.size() == 1) return args[0];
  const Term first = lower_choice(expr, args.first(args.size() / 2)).value_or(args[0]);
  const Term second = lower_choice(expr, args.subspan(args.size() / 2)).value_or(args[0]);
  return pick(
      {either(is_null(first), compare(name == "LEAST" ? Op::Less : Op::Greater, second, first)), second, first});
}

Term Expressions::lower_call(const Expr& expr, List<Term> args) {
  const Function& function = *expr.function;
  if (function.declaration != nullptr) return declared_call(function.name, expr.type, args);
  if (function.engine_sql) target.cannot_say(format("{}, which reads a cube's sketch,", function.name));
  if (function.name == "STRUCT_PACK") target.cannot_say("making a STRUCT");
  if (target.is_specification && function.name == "TRY_CAST") {
    if (expr.type.length > 0 || expr.type.is_nested())
      target.cannot_say(format("TRY_CAST to {}", excerpt(to_string(expr.type))));
    return forced_cast(args[0], expr.type, true);
  }
  if (target.is_specification && is_field_access(expr)) {
    const auto position = static_cast<int64_t>(args[0].type.find_field(args[1].constant->text).value_or(0));
    const Message reference =
        Message()
            .message(pb::selection::direct, pb::segment::struct_field, Message().number(pb::step::position, position))
            .message(pb::selection::expression, args[0].message);
    return {Message().message(pb::expression::selection, reference), expr.type};
  }
  for (const auto lowering : {&Expressions::lower_date_call, &Expressions::lower_text_call,
                              &Expressions::lower_number_call, &Expressions::lower_choice}) {
    if (const std::optional<Term> lowered = (this->*lowering)(expr, args)) return *lowered;
  }
  Term result = call(function.name, expr.type, args);
  const Spelling* spelling = args.empty() ? nullptr : target.find(function.name, args[0].type);
  if (spelling == nullptr || (spelling->flags & Spelling::LosesNull) == 0) return result;
  return only_if(both(test("IS_NOT_NULL", {args[0]}), test("IS_NOT_NULL", {args[1]})), result);
}

}  // namespace tufa::core::substrait
