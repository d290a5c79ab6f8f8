#include <array>

#include "substrait/reader.h"
#include "types/registry.h"

// Scalar functions, and what all functions share.
namespace tufa::core::substrait {
namespace {

struct Translation {
  std::string_view names;  // Separated by spaces. No name of the standard extensions has another meaning in DataFusion.
  std::string_view as;     // A function or an operator; or SQL over $1 and so on; or nothing for the same name.
};

constexpr auto translations = std::to_array<Translation>({
    {"equal", "="},
    {"not_equal", "<>"},
    {"lt", "<"},
    {"lte", "<="},
    {"gt", ">"},
    {"gte", ">="},
    {"add", "+"},
    {"subtract negate negative", "-"},
    {"multiply", "*"},
    {"divide", "/"},
    {"modulus", "%"},
    {"str_concat", "||"},
    {"and or not is_null is_not_null is_true is_false is_not_distinct_from between coalesce nullif", ""},
    {"abs sign ceil floor power sqrt cbrt exp ln log10 log2 sin cos tan asin acos atan atan2 degrees radians", ""},
    {"lower upper replace starts_with ends_with contains strpos left right lpad rpad repeat reverse", ""},
    {"octet_length trim ltrim rtrim btrim md5 concat_ws date_trunc random pi trunc round isnan", ""},
    {"char_length character_length", "LENGTH"},
    {"signum", "SIGN"},
    {"is_nan", "ISNAN"},
    {"is_finite", "ISFINITE"},
    {"is_infinite", "ISINF"},
    {"least_skip_null", "LEAST"},
    {"greatest_skip_null", "GREATEST"},
    {"date_part", "EXTRACT"},
    {"is_not_true", "$1 IS NOT TRUE"},
    {"is_not_false", "$1 IS NOT FALSE"},
    {"is_unknown", "$1 IS NULL"},
    {"is_not_unknown", "$1 IS NOT NULL"},
    {"is_distinct_from", "$1 IS DISTINCT FROM $2"},
    {"and_not", "$1 AND NOT $2"},
    {"xor", "$1 <> $2"},
    {"bitwise_and", "$1 & $2"},
    {"bitwise_or", "$1 | $2"},
    {"bitwise_xor", "XOR($1, $2)"},
    {"bitwise_not", "~$1"},
    {"logb", "LN($1) / LN($2)"},
});

// A plan that asks for none of these values of an option has another meaning. What a division by zero or a value
// outside a function's domain gives is the engine's affair, as it is in SQL.
constexpr auto accepted_options = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"overflow", "ERROR SILENT"},
    {"rounding", "TIE_TO_EVEN TIE_AWAY_FROM_ZERO"},
    {"on_domain_error", "ERROR NAN"},
    {"on_division_by_zero", "ERROR IEEE LIMIT NAN NULL"},
    {"on_log_zero", "ERROR MINUS_INFINITY"},
    {"division_type", "TRUNCATE"},
    {"case_sensitivity", "CASE_SENSITIVE"},
    {"char_set", "UTF8"},
    {"negative_start", "WRAP_FROM_END"},
    {"null_handling", "IGNORE_NULLS ACCEPT_NULLS"},
    {"distribution", "SAMPLE POPULATION"},
    {"indexing", "ONE ZERO"},
});

struct DateField {
  std::string_view component;
  std::string_view part;
  int first = -1;  // Where `part` counts from, if the component has a choice of that.
};

constexpr auto date_fields = std::to_array<DateField>({
    {"YEAR", "year"},
    {"ISO_YEAR", "isoyear"},
    {"QUARTER", "quarter", 1},
    {"MONTH", "month", 1},
    {"DAY", "day", 1},
    {"DAY_OF_YEAR", "doy", 1},
    {"MONDAY_DAY_OF_WEEK", "isodow", 1},
    {"SUNDAY_DAY_OF_WEEK", "dow", 0},
    {"ISO_WEEK", "week", 1},
    {"HOUR", "hour"},
    {"MINUTE", "minute"},
    {"SECOND", "second"},
});

}  // namespace

bool has_word(std::string_view words, std::string_view word) {
  for (size_t start = 0; start < words.size();) {
    const size_t end = std::min(words.find(' ', start), words.size());
    if (words.substr(start, end - start) == word) return true;
    start = end + 1;
  }
  return false;
}

bool Reader::Invoked::asks_for(const std::string& option, std::string_view value) const {
  const auto found = options.find(option);
  return (found != options.end() && found->second == value) || std::ranges::find(words, value) != words.end();
}

void Reader::Invoked::refuse_it(std::string_view why) const {
  refuse({},
         format("the Substrait function {}{}{}", excerpt(function->name),
                function->origin == Origin::Unknown && !function->file.empty() ? " of " + excerpt(function->file) : "",
                why));
}

Reader::Invoked Reader::read_invocation(int64_t anchor, List<Fields> arguments, List<Fields> options,
                                        const Fields& result, Rows& input) {
  const auto declared = functions_.find(anchor);
  if (declared == functions_.end()) fail_malformed(format("it does not declare function {}", anchor));
  Invoked call{&declared->second};
  if (result.choice() != 0) call.result = read_type(result);
  for (const Fields& argument : arguments) {
    const uint32_t kind = argument.choice();
    if (kind == pb::argument::value) {
      call.args.push_back(read_expression(argument.message(kind), input));
    } else if (kind == pb::argument::word) {
      call.words.push_back(upper(argument.text(kind)));
    } else if (call.function->origin != Origin::Tufa) {
      call.refuse_it(" with a type for an argument");
    }
  }
  // Of the values that it would take, the producer lists the best first.
  for (const Fields& option : options) {
    const std::string name = lower(option.text(pb::option::name));
    const auto* known =
        std::ranges::find(accepted_options, name, &std::pair<std::string_view, std::string_view>::first);
    const List<std::string_view> values = option.texts(pb::option::preference);
    const auto value = std::ranges::find_if(values, [&](std::string_view each) {
      if (name == "rounding")
        return upper(each) == (call.function->name == "round" ? "TIE_AWAY_FROM_ZERO" : "TIE_TO_EVEN");
      return known != accepted_options.end() && (has_word(known->second, upper(each)) ||
                                                 (call.function->name == "like" && upper(each) == "CASE_INSENSITIVE"));
    });
    if (value == values.end()) call.refuse_it(format(" with {} = {}", excerpt(name), excerpt(join(values, " or "))));
    call.options[name] = upper(*value);
  }
  return call;
}

void Reader::require_declared_by_engine(const Invoked& call) const {
  const List<const Function*> found = handles_.query().catalog->functions_named(call.function->name);
  if (found.empty() || found[0]->declaration == nullptr) call.refuse_it();
}

Expression Reader::extract(const Invoked& call) {
  // Before there were enum arguments, the component was text.
  const Value* text = call.words.empty() && call.args.size() == 2 ? constant_of(call.args[0]) : nullptr;
  const std::string component = text != nullptr && text->kind == Value::Kind::Text ? upper(text->text)
                                : call.words.empty()                               ? ""
                                                                                   : call.words[0];
  const auto* field = std::ranges::find(date_fields, component, &DateField::component);
  if (field == date_fields.end() || call.args.size() != (text != nullptr ? 2 : 1))
    call.refuse_it(format(" of {}", excerpt(component)));
  const Expression value = builder_.call("EXTRACT", {builder_.literal(std::string(field->part)), call.args.back()});
  const int shift = field->first < 0 ? 0 : (call.asks_for("indexing", "ZERO") ? 0 : 1) - field->first;
  return shift == 0 ? value : builder_.call("+", {value, builder_.literal(int64_t{shift})});
}

std::optional<Expression> Reader::call_with_arguments_changed(const Invoked& call) {
  const std::string& name = call.function->name;
  const bool is_datafusions = call.function->origin == Origin::DataFusion;
  Values args = call.args;
  if (name == "extract") return extract(call);
  if ((name == "lpad" || name == "rpad") && args.size() == 2)
    return builder_.call(name, {args[0], args[1], builder_.literal(std::string(" "))});
  if ((name == "and" || name == "or") && args.size() < 2)
    return args.empty() ? builder_.literal(name == "and") : cast(args[0], TypeId::Boolean);
  if (name == "concat")
    return builder_.call(
        is_datafusions || call.asks_for("null_handling", "IGNORE_NULLS") || args.size() < 2 ? "CONCAT" : "||", args);
  if ((name == "like" || name == "ilike") && args.size() >= 2) {
    if (args.size() == 3 && handles_.expr_of(args[2])->op == Op::Null) args.pop_back();
    const Value* pattern = constant_of(args[1]);
    const bool may_escape =
        pattern == nullptr || pattern->kind != Value::Kind::Text || pattern->text.find('\\') != std::string_view::npos;
    if (is_datafusions && args.size() == 2 && may_escape) args.push_back(builder_.literal(std::string("\\")));
    return builder_.call(name == "ilike" || call.asks_for("case_sensitivity", "CASE_INSENSITIVE") ? "ILIKE" : "LIKE",
                         args);
  }
  if (name == "substring" || name == "substr") {
    const Value* start = args.size() > 1 ? constant_of(args[1]) : nullptr;
    if (is_datafusions && (start == nullptr || start->exact < 1))
      call.refuse_it(" with a position that is no positive literal");
    return builder_.call("SUBSTRING", args);
  }
  if ((name == "least" || name == "greatest") && !args.empty()) {
    if (is_datafusions) return builder_.call(name, args);
    Values parts;
    for (const Expression& arg : args)
      parts.insert(parts.end(), {builder_.call("IS_NULL", {arg}), builder_.literal({})});
    parts.push_back(builder_.call(name, args));
    return builder_.call("CASE", parts);
  }
  const Value* part = name == "date_part" && !args.empty() ? constant_of(args[0]) : nullptr;
  if (part != nullptr && part->kind == Value::Kind::Text && equal_ignoring_case(part->text, "second"))
    call.refuse_it(" of second");
  return std::nullopt;
}

Expression Reader::call_by_name(const Invoked& call) {
  if (const std::optional<Expression> changed = call_with_arguments_changed(call)) return *changed;
  const std::string& name = call.function->name;
  const auto* found =
      std::ranges::find_if(translations, [&](const Translation& each) { return has_word(each.names, name); });
  if (found == translations.end()) {
    require_declared_by_engine(call);
    return builder_.call(name, call.args);
  }
  if (!call.words.empty()) call.refuse_it(format(" with the argument {}", excerpt(call.words[0])));
  if (found->as.find('$') != std::string_view::npos) return builder_.expression(std::string(found->as), call.args);
  Values args = call.args;
  // The catalog may have narrower integers than the plan has, and those would overflow sooner.
  if (has_word("+ - * /", found->as) && call.result && call.result->is_integer()) {
    for (Expression& arg : args) {
      if (type_of(arg).is_integer() && type_of(arg).bits() < call.result->bits()) arg = cast(arg, *call.result);
    }
  }
  if (args.size() == 2 && call.asks_for("on_division_by_zero", "NULL"))
    args[1] = builder_.call("NULLIF", {args[1], builder_.literal(int64_t{0})});
  const Expression result = builder_.call(found->as.empty() ? name : std::string(found->as), args);
  // There, a date stays one whatever is added to it.
  const bool stays_date = call.function->origin == Origin::DataFusion && has_word("+ -", found->as) &&
                          type_of(args[0]).is(TypeId::Date) && type_of(result).is(TypeId::Timestamp);
  return stays_date ? cast(result, TypeId::Date) : result;
}

// As the writer gives them. SQL has no name for the two divisions.
Expression Reader::call_own(const Invoked& call) {
  const std::string name = upper(call.function->name);
  if (name != "INTEGER_DIVIDE" && name != "DECIMAL_DIVIDE") return builder_.call(name, call.args);
  const auto is_decimal = [&](const Expression& arg) { return type_of(arg).is(TypeId::Decimal); };
  if (call.args.size() != 2 || !std::ranges::all_of(call.args, is_decimal) || !call.result ||
      !call.result->is(TypeId::Decimal))
    call.refuse_it(" of anything but two decimals");
  return handles_.wrap(make_expr(Op::Call, *call.result, handles_.plain(call.args), &builtin(name)));
}

// Producers have rules of their own for the digits of a decimal, and cut a mean or a quotient to them. Those keep
// tufa's.
Expression Reader::as_declared(const Expression& value, const Invoked& call) {
  const Type own = type_of(value);
  if (!call.result || own.is_nested() || own.is(TypeId::Interval) || own.is_string()) return value;
  const bool keeps_own = call.result->is(TypeId::Decimal) && call.function->origin != Origin::Tufa &&
                         (own.is_floating() || own.is(TypeId::Decimal));
  if (keeps_own) return value;
  // The standard mean of integers drops the fraction.
  return cast(own.is_floating() && call.result->is_integer() ? builder_.call("TRUNC", {value}) : value, *call.result);
}

Expression Reader::read_scalar_function(const Fields& function, Rows& input) {
  using namespace pb::scalar_function;
  function.only("ScalarFunction", {reference, output_type, arguments, options});
  const Invoked call = read_invocation(function.number(reference), function.messages(arguments),
                                       function.messages(options), function.message(output_type), input);
  if (call.function->origin == Origin::Unknown) require_declared_by_engine(call);
  return as_declared(call.function->origin == Origin::Unknown ? builder_.call(call.function->name, call.args)
                     : call.function->origin == Origin::Tufa  ? call_own(call)
                                                              : call_by_name(call),
                     call);
}

}  // namespace tufa::core::substrait
