#include "types/signature.h"

#include <algorithm>

#include "types/coercion.h"
#include "types/declared.h"
#include "types/function.h"

namespace tufa::core {
namespace {

using Conversion = SignatureMatch::Conversion;

bool is_in_class(Type type, TypeClass type_class) {
  switch (type_class) {
    case TypeClass::Any: return true;
    case TypeClass::NotArray: return !type.is_array();
    case TypeClass::Boolean: return type.is(TypeId::Boolean);
    case TypeClass::Number: return type.is_number();
    case TypeClass::Integer: return type.is_integer();
    case TypeClass::Decimal: return type.is(TypeId::Decimal);
    case TypeClass::Real: return type.is(TypeId::Real);
    case TypeClass::Text: return type.is(TypeId::Varchar);
    case TypeClass::Bytes: return type.is(TypeId::Varbinary);
    case TypeClass::DateOrTimestamp: return type.has_date();
    case TypeClass::Date: return type.is(TypeId::Date);
    case TypeClass::Time: return type.is(TypeId::Time);
    case TypeClass::Interval: return type.is(TypeId::Interval);
    case TypeClass::Temporal: return type.is_temporal();
  }
  return false;
}

bool is_text_literal(const Argument& argument) { return argument.is_literal && argument.type.is(TypeId::Varchar); }

// What the argument becomes, variables aside. With `reads_strings`, a string literal may stand for another type.
std::optional<Type> converted_type(const Parameter& parameter, const Argument& argument, bool reads_strings) {
  if (parameter.literal != LiteralRule::None && !argument.is_literal) return std::nullopt;
  const Type default_type = parameter.default_type;
  if (parameter.is_array) {
    if (argument.type.is(TypeId::Null)) return default_type.array();
    if (!argument.type.is_array() || !is_in_class(argument.type.element(), parameter.accepts)) return std::nullopt;
    return parameter.converts ? default_type.array() : argument.type;
  }
  if (is_in_class(argument.type, parameter.accepts)) return parameter.converts ? default_type : argument.type;
  const bool adapts = argument.type.is(TypeId::Null) ||
                      (reads_strings && is_text_literal(argument) && parameter.literal == LiteralRule::None);
  return adapts && !default_type.is(TypeId::Null) ? std::optional(default_type) : std::nullopt;
}

bool takes_count(Signature signature, size_t count) {
  if (count < signature.size()) return signature[count].count == Parameter::Count::Optional;
  return count == signature.size() || (!signature.empty() && signature.back().count == Parameter::Count::OneOrMore);
}

const Parameter& parameter_at(Signature signature, size_t position) {
  return signature[std::min(position, signature.size() - 1)];
}

// Finds the variable's type, and gives it to the arguments that have the variable.
std::optional<Type> unify_variable(TypeVariable variable, Signature signature, List<Argument> arguments,
                                   Vec<Conversion>& conversions) {
  Vec<size_t> positions;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (parameter_at(signature, i).variable == variable) positions.push_back(i);
  }
  if (positions.empty()) return Type();
  const auto type_at = [&](size_t i) {
    return parameter_at(signature, i).is_array ? conversions[i].type.element() : conversions[i].type;
  };
  // String literals follow the other arguments, as they do in comparisons.
  Type common;
  for (const bool strings : {false, true}) {
    if (strings && !common.is(TypeId::Null)) break;
    for (const size_t i : positions) {
      if (strings != (arguments[i].is_literal && type_at(i).is(TypeId::Varchar))) continue;
      const std::optional<Type> wider = common_type(common, type_at(i));
      if (!wider) return std::nullopt;
      common = *wider;
    }
  }
  if (std::ranges::any_of(positions, [&](size_t i) { return arguments[i].adapts(); })) common = unconstrained(common);
  const Type first = type_at(positions[0]);
  switch (parameter_at(signature, positions[0]).unification) {
    case Unification::Common: break;
    case Unification::First:
      if (!first.is(TypeId::Null) && !same_representation(first, common)) common = unconstrained(first);
      break;
    case Unification::AsRemainder:
      if (const auto remainder = resolve_arithmetic(Op::Modulo, first, type_at(positions.back())))
        common = remainder->result;
      break;
  }
  for (const size_t i : positions) conversions[i].type = parameter_at(signature, i).is_array ? common.array() : common;
  return common;
}

std::optional<SignatureMatch> match_one(Signature signature, List<Argument> arguments, bool reads_strings) {
  if (!takes_count(signature, arguments.size())) return std::nullopt;
  Vec<Conversion> conversions;
  bool has_variables = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = parameter_at(signature, i);
    const std::optional<Type> type = converted_type(parameter, arguments[i], reads_strings);
    if (!type) return std::nullopt;
    conversions.push_back({*type, parameter.literal});
    has_variables |= parameter.variable != TypeVariable::None;
  }
  if (!has_variables) return SignatureMatch{conversions.list()};
  const std::optional<Type> t = unify_variable(TypeVariable::T, signature, arguments, conversions);
  const std::optional<Type> u = unify_variable(TypeVariable::U, signature, arguments, conversions);
  return t && u ? std::optional(SignatureMatch{conversions.list(), *t, *u}) : std::nullopt;
}

std::string describe_parameters(Signature signature) {
  std::string text;
  std::string closing;
  for (const Parameter& parameter : signature) {
    const bool is_first = text.empty();
    if (parameter.count == Parameter::Count::Optional) {
      text += is_first ? "[" : " [";
      closing += ']';
    }
    if (!is_first) text += ", ";
    text += parameter.description;
    if (parameter.is_array) text += parameter.description.empty() ? "array" : " array";
    if (parameter.count == Parameter::Count::OneOrMore) text += ", ...";
  }
  return text + closing;
}

}  // namespace

std::optional<SignatureMatch> match_signature(const Function& function, List<Argument> arguments) {
  if (function.declaration != nullptr) return match_declared(*function.declaration, arguments);
  for (const bool reads_strings : {false, true}) {
    for (const Signature signature : function.signatures) {
      if (auto match = match_one(signature, arguments, reads_strings)) return match;
    }
  }
  return std::nullopt;
}

Type result_type(const Function& function, const SignatureMatch& match, const CallArguments& call) {
  if (function.declaration != nullptr) return match.t;
  const ReturnType& returns = function.returns;
  if (returns.compute != nullptr) return returns.compute(call);
  if (returns.variable == TypeVariable::None) return returns.fixed;
  const Type type = returns.variable == TypeVariable::T ? match.t : match.u;
  return returns.is_array ? type.array() : type;
}

std::vector<std::string> describe_signatures(const Function& function) {
  if (function.declaration != nullptr)
    return {format("{}({})", function.name, describe_parameters(*function.declaration))};
  std::vector<std::string> descriptions;
  descriptions.reserve(function.signatures.size());
  for (const Signature signature : function.signatures)
    descriptions.push_back(format("{}({})", function.name, describe_parameters(signature)));
  return descriptions;
}

}  // namespace tufa::core
