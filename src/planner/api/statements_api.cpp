#include <tufa/statements.h>

#include <algorithm>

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

// Steps over the character at `scanned_`, or the mark that starts there. False if it takes more bytes to tell which.
bool StatementReader::open_quote_or_comment() {
  const std::string_view rest = std::string_view(buffer_).substr(scanned_);
  const auto starts_word = [&](size_t at) { return at == 0 || !core::in_word(buffer_[at - 1]); };
  size_t size = 1;
  if (rest[0] == '$') {
    constexpr size_t longest_tag = 1024;
    const std::string_view start = rest.substr(0, longest_tag);
    closer_ = starts_word(scanned_) ? core::dollar_tag(start) : "";
    if (closer_.empty() && rest.size() < longest_tag && std::ranges::all_of(start, core::in_word)) return false;
    size = std::max<size_t>(closer_.size(), 1);
  } else if (rest[0] == '-' || rest[0] == '/') {
    if (rest.size() == 1) return false;
    closer_ = rest.starts_with("--") ? "\n" : rest.starts_with("/*") ? "*/" : "";
    size = closer_.empty() ? 1 : 2;
  } else {
    closer_ = rest[0];
  }
  has_escapes_ =
      rest[0] == '\'' && scanned_ > 0 && core::to_lower(buffer_[scanned_ - 1]) == 'e' && starts_word(scanned_ - 1);
  depth_ = 1;
  scanned_ += size;
  return true;
}

// The rules are the scanner's, but this goes on from where it stopped, so a long text is read once.
bool StatementReader::close_quote_or_comment() {
  const std::string_view text = buffer_;
  if (closer_ == "*/" || has_escapes_) {
    while (depth_ > 0 && scanned_ + 1 < text.size()) {
      const std::string_view pair = text.substr(scanned_, 2);
      const bool is_one_mark = has_escapes_ ? pair[0] == '\\' || pair == "''" : pair == "/*" || pair == "*/";
      if (has_escapes_ ? !is_one_mark && pair[0] == '\'' : pair == "*/") --depth_;
      if (!has_escapes_ && pair == "/*") ++depth_;
      scanned_ += is_one_mark ? 2 : 1;
    }
    if (depth_ > 0) return false;
  } else {
    // A doubled quotation mark closes a string and opens the next.
    const size_t close = closer_ == "\n" ? text.find_first_of("\r\n", scanned_) : text.find(closer_, scanned_);
    if (close == std::string_view::npos) {
      scanned_ = std::max(scanned_, text.size() - std::min(text.size(), closer_.size() - 1));
      return false;
    }
    scanned_ = close + closer_.size();
  }
  closer_.clear();
  return true;
}

std::optional<size_t> StatementReader::find_semicolon() {
  // In UTF-16, that byte is half a character. The planner refuses the whole input at once.
  if (!too_long_ && core::is_wide(std::string_view(buffer_).substr(start_))) return std::nullopt;
  while (closer_.empty() || close_quote_or_comment()) {
    scanned_ = std::min(buffer_.find_first_of(";'\"`-/$", scanned_), buffer_.size());
    if (scanned_ < buffer_.size() && buffer_[scanned_] == ';') return scanned_;
    if (scanned_ == buffer_.size() || !open_quote_or_comment()) break;
  }
  return std::nullopt;
}

void StatementReader::skip_if_too_long(size_t end) {
  if (!too_long_ && end - start_ <= most_bytes_) return;
  if (!too_long_) too_long_ = Statement{"", line_, column_, true};
  // What opens a string depends on the two characters before it.
  constexpr size_t looked_back_at = 2;
  discard_until(std::max(start_, scanned_ - std::min(scanned_, looked_back_at)));
  piece_ = start_;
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
    const size_t end = semicolon.value_or(buffer_.size());
    skip_if_too_long(end);
    if (!semicolon && !finished_) break;
    if (too_long_) {
      discard_until(piece_ = scanned_ = std::min(end + 1, buffer_.size()));
      return std::exchange(too_long_, std::nullopt);
    }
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
