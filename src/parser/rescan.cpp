#include "parser/rescan.h"

#include <algorithm>
#include <array>

namespace tufa::core {
namespace {

void copy_text(Value& value) {
  if (value.kind == Value::Kind::Text) value.text = keep(value.text);
  if (value.kind != Value::Kind::Array || value.items[0].kind != Value::Kind::Text) return;
  Vec<Value> items(value.items);
  for (Value& item : items) copy_text(item);
  value.items = items.list();
}

}  // namespace

std::optional<List<Token>> literal_places(const Scanned& statement) {
  const List<Token> places = filter_list(statement.tokens.list(), [](const Token& token) { return token.mask != 0; });
  // AND.5 is two tokens, and AND1.5 is not. Nor is DATE$$x$$ what DATE'x' is.
  const auto could_join = [&](const Token& token) {
    const char before = token.span.begin == 0 ? ' ' : statement.text[token.span.begin - 1];
    return token.kind == Tok::NUMBER ? in_word(before) || before == '.' : token.kind == Tok::STRING && in_word(before);
  };
  return std::ranges::any_of(places, could_join) ? std::nullopt : std::optional(places);
}

size_t hash_before_literals(std::string_view text) {
  std::array<char, 48> start;
  size_t size = 0;
  for (size_t at = 0; at < text.size() && size < start.size();) {
    const char c = text[at];
    if (is_digit(c) || c == '\'') break;
    if (c == '-' || c == '/') {
      at = end_of_quoted_or_comment(text, at);
      continue;
    }
    start[size] = c;
    size += c > ' ' ? 1 : 0;
    ++at;
  }
  return std::hash<std::string_view>()({start.data(), size});
}

std::optional<List<Value>> rescan_respaced(std::string_view text, const Scanned& known) {
  Vec<Value> literals;
  literals.reserve(known.literals.size());
  if (!Scanner(text).scan_statement_like(known, literals)) return std::nullopt;
  for (Value& literal : literals) copy_text(literal);
  return literals.list();
}

std::optional<List<Value>> rescan(std::string_view text, std::string_view known, List<Token> places) {
  Vec<Value> literals;
  literals.reserve(places.size());
  size_t position = 0;
  size_t known_position = 0;
  for (const Token& place : places) {
    const std::string_view between = known.substr(known_position, place.span.begin - known_position);
    if (!text.substr(position).starts_with(between)) return std::nullopt;
    Scanner scanner(text, position + between.size());
    if (!scanner.scan_literal_like(place, literals)) return std::nullopt;
    copy_text(literals.back());
    position = scanner.position();
    known_position = place.span.end;
  }
  return text.substr(position) == known.substr(known_position) ? std::optional(literals.list()) : std::nullopt;
}

}  // namespace tufa::core
