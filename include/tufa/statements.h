#pragma once

#include <tufa/error.h>

#include <optional>
#include <string>
#include <string_view>

namespace tufa {

// One query with the SET statements before it, and where it starts in its input.
struct TUFA_API Statement {
  std::string text;
  size_t line = 1;
  size_t column = 1;

  // Turns an error's place in `text` into its place in the input.
  Error locate(Error error) const;
};

// Cuts a script into queries as its bytes arrive. A semicolon in a string or a comment ends nothing.
class TUFA_API StatementReader {
 public:
  void feed(std::string_view bytes);
  // No more will come, so the last query needs no semicolon.
  void finish();
  // The next query that is complete.
  std::optional<Statement> next();

 private:
  std::optional<size_t> find_semicolon();
  void discard_until(size_t position);

  std::string buffer_;
  size_t start_ = 0;    // Of the query being read, or of the first SET before it.
  size_t piece_ = 0;    // Of the statement being read.
  size_t scanned_ = 0;  // Up to here, that statement has no semicolon.
  size_t line_ = 1;     // Of `start_`.
  size_t column_ = 1;
  bool finished_ = false;
};

}  // namespace tufa
