#pragma once

#include <tufa/constant.h>

#include "plan/options.h"
#include "types/value.h"

// Between the public API's values and the planner's, which live in the current workspace.
namespace tufa::core {

// Bytes become their hexadecimal digits, and a number that is not finite its name. Fails for what no literal can say.
Value to_value(const Constant& constant);
// Fails unless the type holds exactly that value. Text is read as a string literal would be.
Value to_value(const Constant& constant, Type type, const Options& options);

Constant to_constant(const Value& value, Type type);

}  // namespace tufa::core
