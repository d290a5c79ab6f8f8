#include "catalog/ddl_cursor.h"

namespace tufa::core {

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

void DdlCursor::fail_expected(std::string_view what) const {
  fail(Code::Syntax, peek().span,
       peek().kind == Tok::FINISH ? "the statement ends too soon"
                                  : format("unexpected {}", excerpt(statement_.text_of(peek().span))),
       format("expected {}", what));
}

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

Name DdlCursor::name() {
  if (peek().kind != Tok::NAME && !peek().keyword) fail_expected("a name");
  const Name name = statement_.name_of(statement_.tokens[position_++]);
  return Name(keep(name.text));
}

List<Name> DdlCursor::path() {
  Vec<Name> parts;
  do {
    parts.push_back(name());
  } while (take(Tok::DOT));
  return parts.list();
}

}  // namespace tufa::core
