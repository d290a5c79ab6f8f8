#pragma once

#include <optional>
#include <string>
#include <vector>

#include "types/function.h"

// A signature has one letter for each parameter, and | between overloads. Parameters after ? are optional;
// a final * repeats the last one. The table in signature.cpp gives the letters.
namespace tufa::core {

struct Argument {
  Type type;
  bool is_literal = false;
  bool is_parameter = false;

  // Whether it takes its type from its neighbours, and so may hold more than theirs promises.
  bool adapts() const { return (is_literal && type.is(TypeId::Varchar)) || (is_parameter && type.is(TypeId::Null)); }
};

struct Parameter {
  enum class Demand : uint8_t {
    None,
    Constant,  // A literal that the function's code reads.
    Percent,   // A literal from 0 to 100.
    Fraction,  // A literal from 0 to 1.
  };

  Type type;  // What the argument is to be converted to.
  Demand demand = Demand::None;
};

// The parameters of the first overload that takes these arguments.
std::optional<List<Parameter>> match_signature(const Function& function, List<Argument> arguments);

// Each overload, for people: SUBSTR(text, integer [, integer]).
std::vector<std::string> describe_signatures(const Function& function);

}  // namespace tufa::core
