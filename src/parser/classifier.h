#pragma once

#include "parser/scanner.h"

namespace tufa::core {

// The statement's tokens from `first` on, as the grammar wants them. Words that are not reserved become
// keywords only where their neighbours show it, which keeps them usable as names and the grammar LL(1).
// Refuses brackets and CASE nested deeper than `most_nesting`.
List<Token> classify(const Scanned& statement, size_t first, int64_t most_nesting);

}  // namespace tufa::core
