#pragma once

#include <optional>

#include "base/name.h"
#include "parser/token.h"

namespace tufa::core {

// The token of a reserved word, Tok::NAME for the language's other words, and nothing for the rest.
std::optional<Tok> find_keyword(const Name& word);

}  // namespace tufa::core
