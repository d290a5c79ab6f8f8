#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "types/value.h"

// What a function takes and what it returns, as data. parameters.h has the words in which a row says it.
namespace tufa::core {

struct Function;

enum class TypeClass : uint8_t {
  Any,
  NotArray,
  Boolean,
  Number,
  Integer,
  Decimal,
  Real,
  Text,
  Bytes,
  DateOrTimestamp,
  Temporal,
  Date,
  Time,
  Interval,
};

// All the parameters of a signature that have one variable get one type.
enum class TypeVariable : uint8_t { None, T, U };

// How a variable's type follows from its arguments.
enum class Unification : uint8_t {
  Common,       // Their common type, as for the branches of a CASE.
  First,        // That of the first, unless it is a bare NULL.
  AsRemainder,  // That of the operator %.
};

// Which literals a parameter takes, if it takes nothing else.
enum class LiteralRule : uint8_t {
  None,
  Constant,  // Any. Planning reads its value.
  Percent,   // From 0 to 100.
  Fraction,  // From 0 to 1.
};

struct Parameter {
  enum class Count : uint8_t { One, Optional, OneOrMore };

  std::string_view description;
  TypeClass accepts = TypeClass::Any;
  // For a bare NULL, a `?`, or a string literal that stands for another type.
  TypeId default_type = TypeId::Null;
  bool converts = false;  // Every argument becomes the default type.
  LiteralRule literal = LiteralRule::None;
  TypeVariable variable = TypeVariable::None;
  Unification unification = Unification::Common;
  bool is_position = false;  // It counts from 1.
  bool is_array = false;     // Then the members above are about its elements.
  Count count = Count::One;
};

using Signature = List<Parameter>;

// The arguments of a call, once they have been converted.
struct CallArguments {
  List<Type> types;
  List<const Value*> constants;  // At least those of the parameters with LiteralRule::Constant are not null.
  Span span;

  std::string_view text(size_t index, std::string_view absent = {}) const {
    return index < constants.size() ? constants[index]->text : absent;
  }
};

// A flat type, the type of a variable, or code that works it out and checks the constant arguments.
struct ReturnType {
  TypeId fixed = TypeId::Null;
  TypeVariable variable = TypeVariable::None;
  bool is_array = false;  // Of the variable's type.
  Type (*compute)(const CallArguments& call) = nullptr;

  constexpr ReturnType() = default;
  constexpr ReturnType(TypeId type) : fixed(type) {}
  constexpr ReturnType(const Parameter& like) : variable(like.variable), is_array(like.is_array) {}
  constexpr ReturnType(Type (*code)(const CallArguments&)) : compute(code) {}
};

struct Argument {
  Type type;
  bool is_literal = false;
  bool is_parameter = false;

  // Whether it takes its type from its neighbours, and so may be longer than their declared length.
  bool adapts() const { return (is_literal && type.is(TypeId::Varchar)) || (is_parameter && type.is(TypeId::Null)); }
};

// A signature, with the types filled in for one call.
struct SignatureMatch {
  struct Conversion {
    Type type;
    LiteralRule literal = LiteralRule::None;
  };

  List<Conversion> arguments;
  Type t = {};
  Type u = {};
};

// With the first signature that takes these arguments.
std::optional<SignatureMatch> match_signature(const Function& function, List<Argument> arguments);
Type result_type(const Function& function, const SignatureMatch& match, const CallArguments& call);

// Each signature, for people: SUBSTR(text, integer [, integer]).
std::vector<std::string> describe_signatures(const Function& function);

}  // namespace tufa::core
