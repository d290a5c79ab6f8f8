#include "types/signature.h"

#include <algorithm>
#include <array>

#include "types/coercion.h"

namespace tufa::core {
namespace {

using Demand = Parameter::Demand;

struct Letter {
  char letter;
  std::string_view description;
  bool (*accepts)(Type type);
  Type usual;             // For a bare NULL, a parameter, or a string literal that stands for another type.
  bool converts = false;  // Every argument becomes the usual type.
  Demand demand = Demand::None;
};

bool anything(Type /*type*/) { return true; }
bool is_number(Type type) { return type.is_number(); }
bool is_integer(Type type) { return type.is_integer(); }
bool is_text(Type type) { return type.is(TypeId::Varchar); }

constexpr Type array_of(TypeId id) {
  Type type = id;
  type.dimensions = 1;
  return type;
}

constexpr auto letters = std::to_array<Letter>({
    {'a', "any", anything, TypeId::Null},
    {'T', "T", anything, TypeId::Null},  // All of them take their common type.
    {'F', "T", anything, TypeId::Null},  // All of them take the type of the first.
    {'v', "value", [](Type type) { return !type.is_array(); }, TypeId::Null},
    {'n', "number", is_number, TypeId::Integer},
    {'N', "number", is_number, TypeId::Integer},  // All of them take their common type.
    {'e', "decimal", [](Type type) { return type.is(TypeId::Decimal); }, TypeId::Null},
    {'r', "real", [](Type type) { return type.is(TypeId::Real); }, TypeId::Null},
    {'d', "number", is_number, TypeId::Double, true},
    {'i', "integer", is_integer, TypeId::BigInt},
    {'I', "integer", is_integer, TypeId::Integer, true},
    {'L', "integer", is_integer, TypeId::BigInt, true},
    {'b', "boolean", [](Type type) { return type.is(TypeId::Boolean); }, TypeId::Boolean},
    {'B', "boolean", [](Type type) { return type.is(TypeId::Boolean); }, TypeId::Integer, true},
    {'s', "text", is_text, TypeId::Varchar},
    {'S', "any", anything, TypeId::Varchar, true},
    {'V', "value", [](Type type) { return !type.is_array(); }, TypeId::Varchar, true},
    {'y', "bytes", [](Type type) { return type.is(TypeId::Varbinary); }, TypeId::Varbinary},
    {'t', "timestamp", [](Type type) { return type.has_date(); }, TypeId::Timestamp},
    {'w', "datetime", [](Type type) { return type.is_temporal(); }, TypeId::Timestamp},
    {'A', "array", [](Type type) { return type.is_array(); }, array_of(TypeId::Integer)},
    {'M', "number array", [](Type type) { return type.is_array() && type.element().is_number(); },
     array_of(TypeId::Double)},
    {'c', "'text'", is_text, TypeId::Varchar, false, Demand::Constant},
    {'k', "constant integer", is_integer, TypeId::Integer, false, Demand::Constant},
    {'p', "0..100", is_number, TypeId::Double, true, Demand::Percent},
    {'q', "0..1", is_number, TypeId::Double, true, Demand::Fraction},
});

const Letter& letter_of(char c) { return *std::ranges::find(letters, c, &Letter::letter); }

std::optional<Parameter> match_letter(const Letter& letter, const Argument& argument, bool reads_strings) {
  if (letter.demand != Demand::None && !argument.is_literal) return std::nullopt;
  if (letter.accepts(argument.type)) return Parameter{letter.converts ? letter.usual : argument.type, letter.demand};
  const bool is_string = argument.is_literal && is_text(argument.type) && letter.demand == Demand::None;
  const bool adapts = argument.type.is(TypeId::Null) || (reads_strings && is_string && !letter.usual.is_array());
  return adapts && !letter.usual.is(TypeId::Null) ? std::optional(Parameter{letter.usual}) : std::nullopt;
}

// String literals follow the other arguments, as they do in comparisons.
bool unify(char letter, Vec<Parameter>& parameters, List<size_t> alike, List<Argument> arguments) {
  std::optional<Type> common = TypeId::Null;
  for (const bool strings : {false, true}) {
    if (strings && !common->is(TypeId::Null)) break;
    for (const size_t i : alike) {
      if (strings != (arguments[i].is_literal && is_text(parameters[i].type))) continue;
      common = common_type(*common, parameters[i].type);
      if (!common) return false;
    }
  }
  if (std::ranges::any_of(alike, [&](size_t i) { return arguments[i].adapts(); })) common = without_promises(*common);
  const Type first = alike.empty() ? Type() : parameters[alike[0]].type;
  if (letter == 'F' && !first.is(TypeId::Null) && !same_representation(first, *common))
    common = without_promises(first);
  if (letter == 'N') {
    const std::optional<Arithmetic> remainder = resolve_arithmetic(Op::Modulo, first, parameters[alike.back()].type);
    if (remainder) common = remainder->result;
  }
  for (const size_t i : alike) parameters[i].type = *common;
  return true;
}

std::optional<List<Parameter>> match_overload(std::string_view overload, List<Argument> arguments, bool reads_strings) {
  Vec<Parameter> parameters;
  Vec<size_t> alike;
  size_t next = 0;
  bool optional = false;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (next < overload.size() && overload[next] == '?') {
      optional = true;
      ++next;
    }
    if (next == overload.size()) return std::nullopt;
    const char c = overload[next] == '*' ? overload[next - 1] : overload[next++];
    const std::optional<Parameter> parameter = match_letter(letter_of(c), arguments[i], reads_strings);
    if (!parameter) return std::nullopt;
    parameters.push_back(*parameter);
    if (c == 'T' || c == 'N' || c == 'F') alike.push_back(i);
  }
  const bool complete = optional || next == overload.size() || overload[next] == '?' || overload[next] == '*';
  return complete && unify(overload.empty() ? ' ' : overload[0], parameters, alike.list(), arguments)
             ? std::optional(parameters.list())
             : std::nullopt;
}

// An argument may widen, as it would in a comparison.
std::optional<List<Parameter>> match_declared(List<Type> declared, List<Argument> arguments) {
  if (declared.size() != arguments.size()) return std::nullopt;
  Vec<Parameter> parameters;
  for (const Argument& argument : arguments) {
    parameters.push_back({declared[parameters.size()]});
    const std::optional<Type> common = common_type(argument.type, parameters.back().type);
    if (!(argument.is_literal && is_text(argument.type)) &&
        !(common && same_representation(*common, parameters.back().type)))
      return std::nullopt;
  }
  return parameters.list();
}

}  // namespace

std::optional<List<Parameter>> match_signature(const Function& function, List<Argument> arguments) {
  if (function.declaration != nullptr) return match_declared(function.declaration->parameters, arguments);
  const std::string_view signature = function.signature;
  for (const bool reads_strings : {false, true}) {
    for (size_t begin = 0; begin <= signature.size();) {
      const size_t end = std::min(signature.find('|', begin), signature.size());
      if (auto match = match_overload(signature.substr(begin, end - begin), arguments, reads_strings)) return match;
      begin = end + 1;
    }
  }
  return std::nullopt;
}

std::vector<std::string> describe_signatures(const Function& function) {
  if (function.declaration != nullptr) {
    return {format("{}({})", function.name,
                   join(function.declaration->parameters, ", ", [](Type type) { return to_string(type); }))};
  }
  std::vector<std::string> descriptions;
  for (const std::string_view overload : split(function.signature, '|')) {
    std::string text;
    std::string closing;
    bool optional = false;
    for (const char c : overload) {
      optional |= c == '?';
      if (c == '?') continue;
      if (optional && c != '*') {
        text += text.empty() ? "[" : " [";
        closing += ']';
      }
      if (!text.empty() && text != "[") text += ", ";
      text += c == '*' ? "..." : letter_of(c).description;
    }
    descriptions.push_back(format("{}({}{})", function.name, text, closing));
  }
  return descriptions;
}

}  // namespace tufa::core
