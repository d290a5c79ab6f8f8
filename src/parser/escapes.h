#pragma once

#include <string_view>

#include "base/failure.h"

namespace tufa::core {

// The value of an E'...' string, from what stands between its quotes.
std::string_view unescaped(std::string_view inside, Span span);

}  // namespace tufa::core
