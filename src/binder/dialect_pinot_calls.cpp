#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "binder/dialect_pinot_definitions.h"
#include "types/registry.h"

// Pinot's scalar functions that need more than a definition.
namespace tufa::core {
namespace {

template <class Row, size_t size>
const Row* find_by_call(const std::array<Row, size>& rows, const ast::Expr& syntax) {
  const auto* row = std::ranges::find_if(rows, [&](const Row& each) { return is_call_of(syntax, each.first); });
  return row == rows.end() ? nullptr : row;
}

constexpr auto pinot_operator_names = std::to_array<std::pair<std::string_view, Op>>({
    {"ADD", Op::Add},
    {"PLUS", Op::Add},
    {"SUB", Op::Subtract},
    {"MINUS", Op::Subtract},
    {"MULT", Op::Multiply},
    {"TIMES", Op::Multiply},
    {"EQUALS", Op::Equal},
    {"NOTEQUALS", Op::NotEqual},
    {"GREATERTHAN", Op::Greater},
    {"GREATERTHANOREQUAL", Op::GreaterOrEqual},
    {"LESSTHAN", Op::Less},
    {"LESSTHANOREQUAL", Op::LessOrEqual},
});

const Expr* bind_named_operator(Op op, const ast::Expr& syntax, Block& block) {
  check_plain(syntax);
  const size_t count = syntax.args.size();
  if (count != 2 && (count < 2 || (op != Op::Add && op != Op::Multiply)))
    fail(Code::BadCall, syntax.span, format("{} takes two arguments", upper(syntax.call->name.name.text)));
  Vec<Op> ops;
  while (ops.size() + 1 < count) ops.push_back(op);
  const ast::Expr::Kind kind = is_arithmetic(op) ? ast::Expr::Kind::Chain : ast::Expr::Kind::Operator;
  return bind_expr({.kind = kind, .op = op, .span = syntax.span, .args = syntax.args, .ops = ops.list()}, block);
}

// Each takes a time, and perhaps a zone.
constexpr auto pinot_time_fields = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"YEAR", "YEAR(x)"},
    {"YEAROFWEEK", "EXTRACT(ISOYEAR FROM x)"},
    {"QUARTER", "QUARTER(x)"},
    {"MONTH", "MONTH(x)"},
    {"WEEK", "WEEK(x)"},
    {"DAY", "DAY(x)"},
    {"DAYOFYEAR", "DAYOFYEAR(x)"},
    {"DAYOFWEEK", "EXTRACT(ISODOW FROM x)"},
    {"HOUR", "HOUR(x)"},
    {"MINUTE", "MINUTE(x)"},
    {"SECOND", "SECOND(x)"},
    {"MILLISECOND", "EXTRACT(MILLISECOND FROM x) % 1000"},
});

const Expr* bind_time_field(std::string_view formula, const ast::Expr& syntax, Block& block) {
  check_plain(syntax);
  const Vec<const Expr*> args = bind_all(syntax.args, block);
  const Expr* time = args[0];
  if (time->type.is_number()) time = cast_as_in_pinot(time, TypeId::Timestamp, syntax.span, block);
  if (args.size() == 2) {
    time = bind_formula("TIMEZONE(place, TIMEZONE('UTC', x))", {{{Name("x"), time}, {Name("place"), args[1]}}},
                        syntax.span, block);
  }
  return bind_formula(formula, time, syntax.span, block);
}

const Expr* bind_pinot_extract(const ast::Expr& syntax, Block& block) {
  const ast::Expr& unit = *syntax.args[0];
  if (unit.kind != ast::Expr::Kind::Name || unit.path.size() != 1) return nullptr;
  const ast::Expr* time = syntax.args[1];
  const ast::Expr& field = *call_syntax(unit.path[0].name.text, {time}, syntax.span);
  if (find_by_call(pinot_time_fields, field) == nullptr && !is_call_of(field, "DOW") && !is_call_of(field, "DOY"))
    return nullptr;
  check_plain(syntax);
  return bind_expr(field, block);
}

// These count milliseconds, and take a timestamp for such a count.
bool takes_millis(const ast::Expr& syntax) {
  const List<const Function*> found = find_functions(syntax.call->name.name.text);
  return (!found.empty() && found[0]->name.starts_with("TOEPOCH")) ||
         is_call_of_any(syntax, {"TODATETIME", "TIMECONVERT", "DATETIMECONVERT", "MOD"}) ||
         (is_call_of(syntax, "DATETRUNC") && syntax.args.size() > 2);
}

// The multi-stage engine declares NOW and FROMDATETIME to be timestamps.
const Expr* as_declared_time(const Expr* millis, Span span, Block& block) {
  return block.query.options.multistage ? cast_as_in_pinot(millis, TypeId::Timestamp, span, block) : millis;
}

// It gives milliseconds, even for a timestamp.
const Expr* bind_pinot_date_trunc(const ast::Expr& syntax, Block& block) {
  return cast_as_in_pinot(bind_as_standard(syntax, block), TypeId::BigInt, syntax.span, block);
}

const Expr* bind_with_millis(const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  for (const Expr*& value : operands.values()) {
    if (value->type.has_date()) value = cast_as_in_pinot(value, TypeId::BigInt, syntax.span, block);
  }
  return operands.bind_as_standard();
}

const Expr* bind_timestamp_difference(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> times = bind_all(syntax.args.subspan(1), block);
  const bool are_mixed = times[0]->type.is_number() != times[1]->type.is_number();
  Vec<const ast::Expr*> args(syntax.args.first(1));
  for (const Expr* time : times) {
    if (are_mixed) time = cast_as_in_pinot(time, TypeId::Timestamp, syntax.span, block);
    args.push_back(as_syntax(time, syntax.span));
  }
  return bind_as_standard(*renamed_call(syntax, "TIMESTAMPDIFF", args.list()), block);
}

// JSON_EXTRACT_SCALAR(json, path, 'type' [, default]).
const Expr* bind_json_scalar(const ast::Expr& syntax, Block& block) {
  static constexpr auto result_types =
      std::to_array<std::pair<std::string_view, TypeId>>({{"INT", TypeId::Integer},
                                                          {"LONG", TypeId::BigInt},
                                                          {"FLOAT", TypeId::Real},
                                                          {"DOUBLE", TypeId::Double},
                                                          {"BOOLEAN", TypeId::Boolean},
                                                          {"STRING", TypeId::Varchar}});
  check_plain(syntax);
  const Span span = syntax.span;
  const Vec<const Expr*> args = bind_all(syntax.args, block);
  if (args.size() < 3 || args.size() > 4 || !is_string_literal(*args[2]))
    fail(Code::BadCall, span, "JSON_EXTRACT_SCALAR takes JSON, a path, the name of a type and perhaps a default");
  const std::string name = upper(block.query.literals.pin(args[2]->id, "the name of a type").text);
  const auto* result = std::ranges::find_if(
      result_types, [&](const auto& each) { return name == each.first || name == format("{}_ARRAY", each.first); });
  if (result == result_types.end()) refuse(span, format("JSON_EXTRACT_SCALAR of the type {}", excerpt(name)));
  const Type type = result->second;
  const List<LambdaVariable> place = keep<LambdaVariable>({{Name("j"), args[0]}, {Name("path"), args[1]}});
  const Expr* value = bind_formula("JSON_EXTRACT_STRING(j, path)", place, span, block);
  if (name.ends_with("_ARRAY")) {
    if (args.size() == 4) refuse(span, "JSON_EXTRACT_SCALAR of an array, with a default");
    // A path with a wildcard gives the items, and any other the array that holds them.
    if (!value->type.is_array())
      value = bind_formula("JSON_EXTRACT_STRING(JSON_EXTRACT(j, path), '$[*]')", place, span, block);
    if (type.is_integer())
      value = bind_formula("ARRAY_TRANSFORM(x, item -> TRUNC(CAST(item AS DECIMAL(38, 18))))", value, span, block);
    return bind_formula("COALESCE(x, ARRAY[])", explicit_cast(value, type.array(), block.query, span), span, block);
  }
  if (value->type.is_array())
    refuse(span, "a path with a wildcard for one value", "ask for an array, such as 'STRING_ARRAY'");
  // A number may have a fraction, which is cut off.
  if (type.is_integer()) value = explicit_cast(value, Type::decimal(max_precision, 18), block.query, span);
  value = cast_as_in_pinot(value, type, span, block);
  if (args.size() == 3) return value;
  return make_expr(Op::Coalesce, type, {value, cast_as_in_pinot(args[3], type, span, block)});
}

template <TypeId result, TypeId... parameters>
struct EngineFunction {
  static constexpr std::array<Type, sizeof...(parameters)> types{Type(parameters)...};
  static constexpr Declaration declaration{types, result, {}};

  static constexpr Function named(std::string_view name) {
    return {.name = name, .nulls = Nulls::Any, .declaration = &declaration};
  }
};

// Only the engine can compute these, from an index or with a library. They are called as if it had declared them.
constexpr auto pinot_engine_functions = [] {
  using enum TypeId;
  return std::to_array<Function>({
      EngineFunction<Boolean, Varchar, Varchar>::named("TEXT_MATCH"),
      EngineFunction<Boolean, Varchar, Varchar, Varchar>::named("TEXT_MATCH"),
      EngineFunction<Boolean, Varchar, Varchar>::named("JSON_MATCH"),
      EngineFunction<Boolean, Varchar, Varchar>::named("IS_SUBNET_OF"),
      EngineFunction<Varbinary, Double, Double>::named("ST_POINT"),
      EngineFunction<Varbinary, Double, Double, Integer>::named("ST_POINT"),
      EngineFunction<Varbinary, Double, Double, Boolean>::named("ST_POINT"),
      EngineFunction<Varbinary, Varchar>::named("ST_POLYGON"),
      EngineFunction<Varbinary, Varchar>::named("ST_GEOMFROMTEXT"),
      EngineFunction<Varbinary, Varchar>::named("ST_GEOGFROMTEXT"),
      EngineFunction<Varbinary, Varbinary>::named("TOSPHERICALGEOGRAPHY"),
      EngineFunction<Varbinary, Varbinary>::named("TOGEOMETRY"),
      EngineFunction<Varchar, Varbinary>::named("ST_ASTEXT"),
      EngineFunction<Double, Varbinary>::named("ST_AREA"),
      EngineFunction<Double, Varbinary, Varbinary>::named("ST_DISTANCE"),
      EngineFunction<Integer, Varbinary, Varbinary>::named("ST_CONTAINS"),
      EngineFunction<Integer, Varbinary, Varbinary>::named("ST_EQUALS"),
      EngineFunction<Integer, Varbinary, Varbinary>::named("ST_WITHIN"),
  });
}();

const Expr* bind_engine_function(const ast::Expr& syntax, Block& block) {
  Vec<const Function*> candidates;
  for (const Function& function : pinot_engine_functions) {
    if (is_call_of(syntax, function.name)) candidates.push_back(&function);
  }
  if (candidates.empty()) return nullptr;
  check_plain(syntax);
  return make_call(candidates.list(), bind_all(syntax.args, block).list(), syntax.span, block.query);
}

// For these it matters that a quotient of integers still has its fraction.
const Expr* bind_call_of_fractions(const ast::Expr& written, Block& block) {
  Type declared;
  const ast::Expr& syntax = *with_fractions(written, declared);
  if (const Expr* defined = bind_defined_call(pinot_definitions, syntax, block)) return defined;
  const Expr* result = bind_as_standard(syntax, block);
  const bool is_integer_sum = is_call_of(syntax, "SUM") && declared.is_integer();
  return is_integer_sum ? cut_to_declared(result, TypeId::BigInt, syntax.span, block) : result;
}

// $1 becomes \1, and a backslash makes the next character stand for itself.
std::optional<Value> fold_java_replacement(List<Value> arguments, Type /*result*/) {
  const std::string_view java = arguments[0].text;
  std::string standard;
  for (size_t i = 0; i < java.size(); ++i) {
    const bool is_group = java[i] == '$';
    if (is_group || java[i] == '\\') ++i;
    if (i == java.size()) return std::nullopt;
    if (is_group && !is_digit(java[i])) return std::nullopt;
    if (is_group || java[i] == '\\') standard += '\\';
    standard += java[i];
  }
  return Value::of_text(keep(standard));
}

}  // namespace

const Expr* java_replacement(const Expr* literal, Span span, Block& block) {
  const std::optional<Slot> slot = block.query.literals.derive(fold_java_replacement, TypeId::Varchar,
                                                               {&literal->id, 1}, "whether it is a replacement");
  if (!slot) refuse(span, "this replacement", "$ must come before a digit, and a backslash before a character");
  return make_leaf(Op::Literal, TypeId::Varchar, *slot);
}

const Expr* bind_pinot_call(const ast::Expr& syntax, Block& block) {
  if (const auto* synonym = find_by_call(pinot_synonyms, syntax))
    return bind_expr(*renamed_call(syntax, synonym->second, syntax.args), block);
  if (syntax.call->has_for && !syntax.call->has_from) return nullptr;
  const size_t count = syntax.args.size();
  if (const auto* named = find_by_call(pinot_operator_names, syntax))
    return bind_named_operator(named->second, syntax, block);
  if (const auto* field = find_by_call(pinot_time_fields, syntax); field != nullptr && (count == 1 || count == 2))
    return bind_time_field(field->second, syntax, block);
  if (is_call_of(syntax, "EXTRACT") && count == 2) return bind_pinot_extract(syntax, block);
  if (is_call_of(syntax, "TIMESTAMPDIFF") && count == 3) return bind_timestamp_difference(syntax, block);
  if (is_call_of(syntax, "JSONEXTRACTSCALAR")) return bind_json_scalar(syntax, block);
  if (is_call_of(syntax, "NOW") && count == 0) {
    check_plain(syntax);
    return as_declared_time(make_call(keep({&builtin("NOW")}), {}, syntax.span, block.query), syntax.span, block);
  }
  if (is_call_of(syntax, "FROMDATETIME")) return as_declared_time(bind_as_standard(syntax, block), syntax.span, block);
  if (is_call_of(syntax, "DATETRUNC") && count == 2) return bind_pinot_date_trunc(syntax, block);
  if (takes_millis(syntax)) return bind_with_millis(syntax, block);
  if (const Expr* aggregate = bind_pinot_aggregate(syntax, block)) return aggregate;
  if (const Expr* call = bind_engine_function(syntax, block)) return call;
  if (is_call_of_any(syntax, {"SUM", "AVG", "CEIL", "CEILING", "FLOOR", "ROUNDDECIMAL", "TRUNCATE", "SQRT", "POWER",
                              "POW", "EXP", "LN", "LOG", "LOG2", "LOG10"}))
    return bind_call_of_fractions(syntax, block);
  return bind_defined_call(pinot_definitions, syntax, block);
}

}  // namespace tufa::core
