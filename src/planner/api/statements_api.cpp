#include <tufa/statements.h>

#include "base/errors.h"
#include "parser/scanner.h"

namespace tufa {
namespace {

// Where the first token of a statement is; at the end if it has none. What cannot be scanned starts at once,
// for the planner to report.
size_t first_token(std::string_view statement) {
  try {
    core::Scanner scanner(statement);
    scanner.at_end();
    return scanner.position();
  } catch (const core::Failure&) {
    return 0;
  }
}

bool is_set(std::string_view statement) {
  return statement.size() > 3 && core::equal_ignoring_case(statement.substr(0, 3), "SET") &&
         !core::in_word(statement[3]);
}

}  // namespace

Error Statement::locate(Error error) const {
  if (error.line == 1) error.column += column - 1;
  if (error.line > 0) error.line += line - 1;
  return error;
}

void StatementReader::feed(std::string_view bytes) {
  buffer_.erase(0, start_);
  piece_ -= start_;
  scanned_ -= std::exchange(start_, 0);
  buffer_ += bytes;
}

void StatementReader::finish() { finished_ = true; }

std::optional<size_t> StatementReader::find_semicolon() {
  // In UTF-16, that byte is half a character. The planner refuses the whole input at once.
  if (core::is_wide(std::string_view(buffer_).substr(start_))) return std::nullopt;
  while ((scanned_ = std::min(buffer_.find_first_of(";'\"`-/$", scanned_), buffer_.size())) < buffer_.size()) {
    if (buffer_[scanned_] == ';') return scanned_;
    const size_t end = core::end_of_quoted_or_comment(buffer_, scanned_);
    // At the very end, a - or a / may be the first half of a comment's start.
    if (end >= buffer_.size()) break;
    scanned_ = end;
  }
  return std::nullopt;
}

void StatementReader::discard_until(size_t position) {
  core::TextPosition place{line_, column_};
  place.advance(std::string_view(buffer_).substr(start_, position - start_));
  start_ = position;
  line_ = place.line;
  column_ = place.column;
}

std::optional<Statement> StatementReader::next() {
  while (start_ < buffer_.size()) {
    const std::optional<size_t> semicolon = find_semicolon();
    if (!semicolon && !finished_) break;
    const size_t end = semicolon.value_or(buffer_.size());
    const size_t first = piece_ + first_token(std::string_view(buffer_).substr(piece_, end - piece_));
    const bool has_options = start_ < piece_;
    piece_ = scanned_ = std::min(end + 1, buffer_.size());
    if (!has_options) discard_until(first == end ? piece_ : first);
    const bool is_query = first < end && !is_set(std::string_view(buffer_).substr(first, end - first));
    if (start_ == piece_ || (!is_query && semicolon)) continue;
    Statement statement{buffer_.substr(start_, end - start_), line_, column_};
    discard_until(piece_);
    return statement;
  }
  return std::nullopt;
}

}  // namespace tufa
