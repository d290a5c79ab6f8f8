#pragma once

#include <tufa/error.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tufa {

// One query with the SET statements before it, and where it starts in its input.
struct TUFA_API Statement {
  std::string text;
  size_t line = 1;
  size_t column = 1;
  bool is_too_long = false;  // For its reader. The text is then empty.

  // Turns an error's place in `text` into its place in the input.
  Error locate(Error error) const;
};

// Cuts a script into queries as its bytes arrive. A semicolon in a string or a comment ends nothing.
class TUFA_API StatementReader {
 public:
  StatementReader() = default;
  // It holds little more of a query than this. A longer one is skipped to its end, and comes back as too long.
  explicit StatementReader(size_t most_bytes) : most_bytes_(most_bytes) {}

  void feed(std::string_view bytes);
  // No more will come, so the last query needs no semicolon.
  void finish();
  // The next query that is complete.
  std::optional<Statement> next();

 private:
  std::optional<size_t> find_semicolon();
  bool open_quote_or_comment();
  bool close_quote_or_comment();
  void discard_until(size_t position);
  void skip_if_too_long(size_t end);

  std::string buffer_;
  size_t start_ = 0;    // Of the query being read, or of the first SET before it.
  size_t piece_ = 0;    // Of the statement being read.
  size_t scanned_ = 0;  // Up to here, that statement has no semicolon.
  size_t line_ = 1;     // Of `start_`.
  size_t column_ = 1;
  bool finished_ = false;
  // Of the string, name or comment that `scanned_` is in.
  std::string closer_;  // Empty if it is in none.
  bool has_escapes_ = false;
  size_t depth_ = 0;
  size_t most_bytes_ = SIZE_MAX;
  std::optional<Statement> too_long_;
};

}  // namespace tufa
