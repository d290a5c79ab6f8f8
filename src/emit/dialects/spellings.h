#pragma once

#include <string>

#include "types/engine.h"
#include "types/type.h"

namespace tufa::core {

// An engine's pattern for an operator or a function, under its name in the JSON plan. The most specific row wins:
// NAME:variant, NAME/arguments, NAME. Empty where the engine cannot say it. DuckDB's are in the function registry.
std::string spelling_in(Target target, std::string_view name, size_t arguments, std::string_view variant = {});

// Empty where the engine has no such type.
std::string type_in(Target target, Type type);

}  // namespace tufa::core
