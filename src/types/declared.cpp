#include "types/declared.h"

#include "types/coercion.h"

namespace tufa::core {
namespace {

using Generic = Declaration::Generic;

size_t declared_position(const Declaration& declared, size_t argument) {
  return std::min(argument, declared.parameters.size() - 1);
}

bool is_string(const Argument& argument) { return argument.is_literal && argument.type.is(TypeId::Varchar); }

// What T stands for. String literals follow the other arguments, as they do in comparisons.
std::optional<Type> common_generic_type(const Declaration& declared, List<Argument> arguments) {
  std::optional<Type> common = Type();
  bool has_strings = false;
  for (size_t i = 0; i < arguments.size() && common; ++i) {
    const Type type = arguments[i].type;
    const Generic generic = declared.generic_at(declared_position(declared, i));
    if (generic == Generic::T) {
      has_strings |= is_string(arguments[i]);
      if (!is_string(arguments[i])) common = common_type(*common, type);
    } else if (generic == Generic::ArrayOfT && !type.is(TypeId::Null)) {
      common = type.is_array() ? common_type(*common, type.element()) : std::nullopt;
    }
  }
  if (!common || !has_strings) return common;
  return common->is(TypeId::Null) ? Type(TypeId::Varchar) : unconstrained(*common);
}

Type with_generic(Generic generic, Type t, Type otherwise) {
  return generic == Generic::T ? t : generic == Generic::ArrayOfT ? t.array() : otherwise;
}

}  // namespace

// An argument may widen, as it would in a comparison.
std::optional<SignatureMatch> match_declared(const Declaration& declared, List<Argument> arguments) {
  const size_t count = declared.parameters.size();
  if (declared.is_variadic ? arguments.size() < count : arguments.size() != count) return std::nullopt;
  const std::optional<Type> t = common_generic_type(declared, arguments);
  if (!t) return std::nullopt;
  Vec<SignatureMatch::Conversion> conversions;
  Vec<Type> types;
  for (const Argument& argument : arguments) {
    const size_t position = declared_position(declared, types.size());
    const Generic generic = declared.generic_at(position);
    const Type type =
        with_generic(generic, *t, generic == Generic::Any ? argument.type : declared.parameters[position]);
    if (generic == Generic::No && !is_string(argument)) {
      const std::optional<Type> common = common_type(argument.type, type);
      if (!common || !same_representation(*common, type)) return std::nullopt;
    }
    conversions.push_back({type});
    types.push_back(type);
  }
  const std::optional<Type> result = declared.typer != nullptr
                                         ? declared.typer->type_of(types.list())
                                         : with_generic(declared.generic_result, *t, declared.result);
  return result ? std::optional(SignatureMatch{conversions.list(), *result}) : std::nullopt;
}

bool takes_as_they_are(const Declaration& declared, List<Argument> arguments) {
  const std::optional<SignatureMatch> match = match_declared(declared, arguments);
  return match && std::ranges::equal(match->arguments, arguments, same_representation,
                                     &SignatureMatch::Conversion::type, &Argument::type);
}

std::string describe_parameters(const Declaration& declared) {
  size_t position = 0;
  const auto describe = [&](Type type) -> std::string {
    switch (declared.generic_at(position++)) {
      case Generic::Any: return "ANY";
      case Generic::T: return "T";
      case Generic::ArrayOfT: return "T ARRAY";
      case Generic::No: break;
    }
    return to_string(type);
  };
  return join(declared.parameters, ", ", describe) + (declared.is_variadic ? ", ..." : "");
}

}  // namespace tufa::core
