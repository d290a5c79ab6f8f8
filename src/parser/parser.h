#pragma once

#include "parser/ast.h"
#include "parser/scanner.h"

namespace tufa::core {

// How one token was written, where the template does not say.
struct Spelling {
  uint32_t token;
  std::string_view text;
};

struct Parsed {
  const ast::Query* query;
  uint32_t parameters;
  List<Spelling> spellings;
  List<Name> parameter_names;         // By number. Empty unless they are named.
  bool converts_zones;                // It has an AT TIME ZONE, in either spelling.
  const ast::Write* write = nullptr;  // Where the statement writes the rows of `query`.
};

// Parses the query that starts at token `first`. The statement's literals have the slots from `first_slot` on.
Parsed parse_query(const Scanned& statement, size_t first, Slot first_slot, int64_t most_nesting);
// The same for a whole request, which may also be a statement that writes.
Parsed parse_statement(const Scanned& statement, size_t first, int64_t most_nesting);

}  // namespace tufa::core
