#pragma once

#include <string>
#include <string_view>

namespace tufa::core {

// The lines that only one text has, marked - and +, among a few that both have. Empty where there are none.
// With `ignores_depth`, a line of a tree that has only moved in or out counts as the same.
std::string line_diff(std::string_view before, std::string_view after, bool ignores_depth = false);

}  // namespace tufa::core
