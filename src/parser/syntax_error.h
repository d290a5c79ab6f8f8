#pragma once

#include "parser/scanner.h"

namespace tufa::core {

// Explains why `tokens[position]` cannot come next. SQL that tufa knows and does not do is refused by name.
[[noreturn]] void fail_at_token(const Scanned& statement, List<Token> tokens, size_t position, List<Tok> expected);

}  // namespace tufa::core
