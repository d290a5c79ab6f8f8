#pragma once

#include "types/function.h"

// Matching calls with the functions that an engine declares.
namespace tufa::core {

// The match's `t` is the type of the call.
std::optional<SignatureMatch> match_declared(const Declaration& declared, List<Argument> arguments);
// Whether it takes them, and converts none.
bool takes_as_they_are(const Declaration& declared, List<Argument> arguments);

std::string describe_parameters(const Declaration& declared);

}  // namespace tufa::core
