#pragma once

#include "parser/scanner.h"

// An application sends one text again and again with only its literals changed. Comparing the rest of it
// byte for byte with a text that was scanned before is much faster than cutting it into tokens again.
namespace tufa::core {

// The literal tokens of a statement, or nothing if a different literal could join the token before it.
std::optional<List<Token>> literal_places(const Scanned& statement);

// The same for all texts that differ only in their literals, spacing and comments, nearly always.
size_t hash_before_literals(std::string_view text);

// The literals of `text`, if it is `known` but for them. They do not point into `text`.
std::optional<List<Value>> rescan(std::string_view text, std::string_view known, List<Token> places);
// The same where its spacing and comments may differ too. `known` must have places.
std::optional<List<Value>> rescan_respaced(std::string_view text, const Scanned& known);

}  // namespace tufa::core
