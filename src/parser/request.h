#pragma once

#include "base/limits.h"
#include "parser/scanner.h"

namespace tufa::core {

struct QueryOption {
  std::string_view key;
  std::string_view value;
  Span span;
};

// What a caller asks to have planned: any number of SET statements, then one other.
struct Request {
  List<QueryOption> options;
  Scanned statement;
  size_t first_token = 0;  // Of the query, past any EXPLAIN PLAN FOR.
};

void check_text_size(std::string_view text, const Limits& limits);
Request scan_request(std::string_view text);

}  // namespace tufa::core
