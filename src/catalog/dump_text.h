#pragma once

#include <string>
#include <string_view>

namespace tufa::core {

// `text` with spaces in place of what only another engine's dump has, and tufa's scanner would trip over:
// psql's \commands, $$ bodies, COPY data, MySQL's # comments and backslash escapes. Offsets stay as they are.
std::string without_foreign_syntax(std::string_view text);

}  // namespace tufa::core
