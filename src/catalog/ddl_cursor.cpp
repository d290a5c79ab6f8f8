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

Type DdlCursor::type() {
  const Span start = peek().span;
  if (peek().kind != Tok::NAME) fail_expected("a type");
  std::string words(statement_.name_of(statement_.tokens[position_++]).text);
  if (take({"PRECISION"})) words += " PRECISION";
  if (take({"VARYING"})) words += " VARYING";
  Vec<int64_t> sizes;
  if (take(Tok::OPEN)) {
    do {
      if (peek().kind != Tok::NUMBER) fail_expected("a size");
      sizes.push_back(parse_integer(statement_.text_of(statement_.tokens[position_++].span)).value_or(INT64_MAX));
    } while (take(Tok::COMMA));
    expect(Tok::CLOSE);
  }
  if (take({"WITH", "TIME", "ZONE"})) words += " WITH TIME ZONE";
  take({"WITHOUT", "TIME", "ZONE"});
  Type type = type_named(words, sizes.list(), since(start));
  while (peek().kind == Tok::ARRAY || peek().kind == Tok::OPEN_BRACKET) {
    if (!take(Tok::ARRAY) || peek().kind == Tok::OPEN_BRACKET) skip();
    type = type.array();
  }
  return type;
}

}  // namespace tufa::core
