#pragma once

#include <string_view>

#include "parser/scanner.h"

namespace tufa::core {

// The statement with its literals masked by kind, its keywords in upper case and its spacing made uniform.
// Statements with one template have the same tokens, but for their literals and the case of those words.
std::string_view template_of(const Scanned& statement);

// Whether the template forgets how this token was written, so that a plan that shows it needs a guard.
bool loses_spelling(const Scanned& statement, size_t index);

}  // namespace tufa::core
