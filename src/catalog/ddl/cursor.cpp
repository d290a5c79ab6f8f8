#include "catalog/ddl/cursor.h"

namespace tufa::core {

namespace {

std::string without_mysql_escapes(std::string_view quoted) {
  constexpr std::string_view letters = "bnrtZ";
  constexpr std::string_view controls = "\b\n\r\t\x1A";
  std::string text;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    const bool is_escape = quoted[i] == '\\';
    const char c = quoted[is_escape || quoted[i] == quoted[0] ? ++i : i];
    // These two keep their backslash, for LIKE.
    if (is_escape && (c == '%' || c == '_')) text += '\\';
    const size_t letter = is_escape ? letters.find(c) : std::string_view::npos;
    text += letter == std::string_view::npos ? c : controls[letter];
  }
  return text;
}

}  // namespace

bool is_one_of(std::string_view word, std::string_view words) {
  if (word.empty()) return false;

  for (size_t at = 0, end = word.size(); end <= words.size(); ++at, ++end) {
    if ((words[at] | 0x20) != (word[0] | 0x20) || (at > 0 && words[at - 1] != ' ') ||
        (end < words.size() && words[end] != ' '))
      continue;
    if (equal_ignoring_case(word, words.substr(at, word.size()))) return word.find(' ') == std::string_view::npos;
  }
  return false;
}

std::string_view DdlCursor::word(size_t ahead) const {
  const Token& token = peek(ahead);
  return token.keyword || (token.kind == Tok::NAME && !token.quoted) ? statement_.text_of(token.span) : "";
}

bool DdlCursor::has_later(std::string_view words) const {
  DdlCursor rest = *this;
  while (!rest.at_end() && !rest.at_any(words)) rest.skip();
  return !rest.at_end();
}

bool DdlCursor::take_any(std::string_view words) {
  if (!at_any(words)) return false;
  ++position_;
  return true;
}

bool DdlCursor::take(Tok kind) {
  if (peek().kind != kind) return false;
  ++position_;
  return true;
}

bool DdlCursor::take(std::initializer_list<std::string_view> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (!at(words.begin()[i], i)) return false;
  }
  position_ += words.size();
  return true;
}

void DdlCursor::expect(Tok kind) {
  if (!take(kind)) fail_expected(spelling_of(kind));
}

Failure DdlCursor::unexpected(std::string_view expected) const {
  return {Code::Syntax, peek().span,
          at_end() ? "the statement ends too soon" : format("unexpected {}", excerpt(statement_.text_of(peek().span))),
          format("expected {}", expected)};
}

void DdlCursor::fail_expected(std::string_view what) const {
  if (at_end()) fail_typo(what);
  throw unexpected(what);
}

void DdlCursor::fail_typo(std::string_view expected) const { throw Typo{unexpected(expected)}; }

void DdlCursor::skip() {
  int depth = 0;
  do {
    const Tok kind = peek().kind;
    if (kind == Tok::FINISH) fail_expected(")");
    if (kind == Tok::OPEN || kind == Tok::OPEN_BRACKET) ++depth;
    if (kind == Tok::CLOSE || kind == Tok::CLOSE_BRACKET) --depth;
    ++position_;
  } while (depth > 0);
}

void DdlCursor::skip_item() {
  while (!at_item_end()) skip();
}

Name DdlCursor::name() {
  if (peek().kind != Tok::NAME && !peek().keyword) fail_expected("a name");
  Name name = statement_.name_of(statement_.tokens[position_++]);
  name.text = keep(name.text);
  return name;
}

bool DdlCursor::has_escape() const {
  const Span span = peek().span;
  return !mysql_text_.empty() &&
         mysql_text_.substr(span.begin, span.end - span.begin).find('\\') != std::string_view::npos;
}

// MySQL also takes double quotes.
std::string_view DdlCursor::string() {
  const Token& token = peek();
  if (token.kind != Tok::STRING && !token.quoted) fail_expected("a string");
  const std::string_view text =
      has_escape()
          ? keep(without_mysql_escapes(mysql_text_.substr(token.span.begin, token.span.end - token.span.begin)))
      : token.quoted ? keep(statement_.name_of(token).text)
                     : keep(statement_.literals[token.slot].text);
  ++position_;
  return text;
}

List<Name> DdlCursor::path() {
  Vec<Name> parts;
  do {
    parts.push_back(name());
  } while (take(Tok::DOT));
  return parts.list();
}

}  // namespace tufa::core
