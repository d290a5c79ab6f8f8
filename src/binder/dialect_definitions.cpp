#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "parser/parser.h"
#include "parser/scanner.h"

// Functions that a dialect defines in standard SQL.
namespace tufa::core {
namespace {

struct ParameterKind {
  enum class Literal : uint8_t { Any, Positive, String };

  std::string_view word;
  bool (*accepts)(Type);
  Type type;              // What a bare NULL or a `?` becomes.
  bool converts = false;  // So does any other argument, as by Pinot's CAST.
  Literal literal = Literal::Any;
  const Expr* (*respell)(const Expr* argument, Span span, Block& block) = nullptr;
};

constexpr auto is_plain_text = [](Type type) { return type.is(TypeId::Varchar) || type.is_text_like(); };
constexpr auto is_any_number = [](Type type) { return type.is_number(); };
constexpr auto is_any_integer = [](Type type) { return type.is_integer(); };
constexpr auto is_pinot_time = [](Type type) { return type.is_number() || type.has_date(); };

constexpr auto parameter_kinds = std::to_array<ParameterKind>({
    {"any", [](Type) { return true; }, TypeId::Null},
    {"array", [](Type type) { return type.is_array(); }, TypeId::Null},
    {"bytes", [](Type type) { return type.is(TypeId::Varbinary); }, TypeId::Varbinary},
    {"text", is_plain_text, TypeId::Varchar},
    {"integer", is_any_integer, TypeId::Integer},
    {"int32", [](Type type) { return type.is_integer() && !type.is(TypeId::BigInt); }, TypeId::Integer, true},
    {"decimal", [](Type type) { return type.is(TypeId::Decimal); }, TypeId::Null},
    {"exact", [](Type type) { return type.is_exact(); }, TypeId::Integer},
    {"positive", is_any_integer, TypeId::Integer, false, ParameterKind::Literal::Positive},
    {"java_replacement", is_plain_text, TypeId::Varchar, false, ParameterKind::Literal::String, java_replacement},
    {"postgres_regex", is_plain_text, TypeId::Varchar, false, ParameterKind::Literal::Any, postgres_regex},
    {"postgres_replacement", is_plain_text, TypeId::Varchar, false, ParameterKind::Literal::Any, postgres_replacement},
    {"double", is_any_number, TypeId::Double, true},
    {"long", is_pinot_time, TypeId::BigInt, true},
    {"string", [](Type type) { return !type.is_nested(); }, TypeId::Varchar, true},
    {"timestamp", is_pinot_time, TypeId::Timestamp, true},
});

struct DefinedParameter {
  const ParameterKind* kind;
  Name name;
};

std::string_view defined_name(const Definition& definition) {
  return definition.signature.substr(0, definition.signature.find('('));
}

List<DefinedParameter> defined_parameters(const Definition& definition) {
  std::string_view list = definition.signature.substr(defined_name(definition).size() + 1);
  list.remove_suffix(1);
  if (list.empty()) return {};
  Vec<DefinedParameter> parameters;
  for (const std::string_view parameter : split(list, ',')) {
    const std::vector<std::string_view> words = split(trim(parameter), ' ');
    const auto* kind = std::ranges::find(parameter_kinds, words[0], &ParameterKind::word);
    if (kind == parameter_kinds.end()) fail(Code::Internal, {}, format("{} is no kind of parameter", words[0]));
    parameters.push_back({kind, Name(words[1])});
  }
  return parameters.list();
}

int64_t probe_positive(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].exact > 0 ? 1 : 0;
}

bool takes_argument(const ParameterKind& kind, const Expr& argument, Query& query) {
  switch (kind.literal) {
    case ParameterKind::Literal::Positive:
      return argument.op == Op::Literal && kind.accepts(argument.type) &&
             query.literals.observe(probe_positive, {&argument.id, 1}, "its sign") != 0;
    case ParameterKind::Literal::String: return is_string_literal(argument);
    case ParameterKind::Literal::Any: break;
  }
  return kind.accepts(argument.type) || (argument.type.is(TypeId::Null) && !kind.type.is(TypeId::Null)) ||
         (is_string_literal(argument) && kind.converts);
}

const Expr* converted_argument(const ParameterKind& kind, const Expr* argument, Span span, Block& block) {
  if (kind.type.is(TypeId::Null)) return argument;
  if (argument->type.is(TypeId::Null)) return coerce(argument, kind.type, block.query, span);
  if (kind.respell != nullptr) return kind.respell(argument, span, block);
  const bool converts = kind.converts && !same_representation(argument->type, kind.type);
  return converts ? cast_as_in_pinot(argument, kind.type, span, block) : argument;
}

// While it lasts, the block reads standard SQL and knows some more names.
class InFormula {
 public:
  InFormula(Block& block, List<LambdaVariable> values)
      : block_(block),
        dialect_(std::exchange(block.query.options.dialect, InputDialect::Standard)),
        outer_variables_(block.variables.size()) {
    block.variables.append(values);
  }
  InFormula(const InFormula&) = delete;
  InFormula& operator=(const InFormula&) = delete;
  ~InFormula() {
    block_.variables.truncate(outer_variables_);
    block_.query.options.dialect = dialect_;
  }

 private:
  Block& block_;
  InputDialect dialect_;
  size_t outer_variables_;
};

// Its literals are the same for every query of the template.
const ast::Expr& parse_formula(std::string_view sql, Query& query) {
  constexpr int64_t most_nesting = 32;
  const Scanned scanned = Scanner(keep(format("SELECT {}", sql))).next_statement();
  const auto first_slot = static_cast<Slot>(query.literals.values().size());
  for (const Value& value : scanned.literals) query.literals.constant(value);
  return *parse_query(scanned, 0, first_slot, most_nesting).query->select->items[0].value;
}

}  // namespace

const Expr* bind_formula(std::string_view sql, List<LambdaVariable> values, Span span, Block& block) {
  Vec<LambdaVariable> stable;
  stable.append(values);
  for (LambdaVariable& each : stable) each.value = block.evaluated_once(each.value);
  values = stable.list();
  const InFormula in_formula(block, values);
  try {
    return bind_expr(parse_formula(sql, block.query), block);
  } catch (Failure& failure) {
    // The reader of the error does not have the formula's text.
    failure.span = span;
    throw;
  }
}

const Expr* bind_formula(std::string_view sql, const Expr* x, Span span, Block& block) {
  return bind_formula(sql, keep({LambdaVariable{Name("x"), x}}), span, block);
}

const Expr* bind_defined_call(List<Definition> definitions, const ast::Expr& syntax, Block& block) {
  if (!std::ranges::all_of(syntax.args, is_value_syntax)) return nullptr;
  std::optional<Operands> operands;
  std::vector<std::string_view> signatures;
  for (const Definition& definition : definitions) {
    if (!is_call_of(syntax, defined_name(definition))) continue;
    if (definition.refusal.empty()) signatures.push_back(definition.signature);
    const List<DefinedParameter> parameters = defined_parameters(definition);
    if (parameters.size() != syntax.args.size()) continue;
    check_plain(syntax);
    const Exprs args = (operands ? *operands : operands.emplace(syntax, block)).values().list();
    const auto takes = [&](const DefinedParameter& parameter, const Expr* arg) {
      return takes_argument(*parameter.kind, *arg, block.query);
    };
    if (!std::ranges::equal(parameters, args, takes)) continue;
    if (!definition.refusal.empty())
      refuse(syntax.span, format("this form of {}", defined_name(definition)), definition.refusal);
    Vec<LambdaVariable> values;
    for (size_t i = 0; i < args.size(); ++i)
      values.push_back({parameters[i].name, converted_argument(*parameters[i].kind, args[i], syntax.span, block)});
    return bind_formula(definition.meaning, values.list(), syntax.span, block);
  }
  const std::string_view name = syntax.call->name.name.text;
  if (!signatures.empty() && block.query.catalog->functions_named(name).empty()) {
    fail(Code::BadCall, syntax.span, format("{} does not take these arguments", upper(name)),
         format("expected {}", join(signatures, " or ")));
  }
  return operands ? operands->bind_as_standard() : nullptr;
}

}  // namespace tufa::core
