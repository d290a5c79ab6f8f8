#pragma once

#include "parser/ast.h"

namespace tufa::core {

// Reads the comment /*+ name(key='value', ...), other */ at `span`. What is not of that shape comes back
// as one hint named by its text, which no planner knows.
List<ast::Hint> parse_hints(std::string_view text, Span span);

}  // namespace tufa::core
