#include "parser/hints.h"

#include "parser/scanner.h"

namespace tufa::core {
namespace {

std::optional<List<ast::Hint>> read_hints(const Scanned& scanned) {
  const Token* next = scanned.tokens.begin();
  const auto takes = [&](Tok kind) {
    if (next->kind != kind) return false;
    ++next;
    return true;
  };
  const auto word = [&]() -> std::string_view {
    const Token& token = *next;
    if (takes(Tok::STRING)) return scanned.literals[token.slot].text;
    if (token.kind != Tok::NAME && token.kind != Tok::NUMBER && !token.keyword) return {};
    ++next;
    return scanned.name_of(token).text;
  };
  Vec<ast::Hint> hints;
  while (next->kind != Tok::FINISH) {
    const Name name(word());
    if (name.empty()) return std::nullopt;
    Vec<std::pair<Name, std::string_view>> options;
    for (bool open = takes(Tok::OPEN); open && !takes(Tok::CLOSE); takes(Tok::COMMA)) {
      const Name key(word());
      if (key.empty()) return std::nullopt;
      options.push_back({key, takes(Tok::EQUAL) ? word() : std::string_view()});
    }
    hints.push_back({name, options.list()});
    takes(Tok::COMMA);
  }
  return hints.list();
}

}  // namespace

List<ast::Hint> parse_hints(std::string_view text, Span span) {
  const std::string_view inside = trim(text.substr(span.begin + 3, span.end - span.begin - 5));
  const auto unreadable = [&] { return keep({ast::Hint{.name = Name(inside)}}); };
  try {
    const std::optional<List<ast::Hint>> hints = read_hints(Scanner(inside).next_statement());
    return hints ? *hints : unreadable();
  } catch (const Failure& failure) {
    // To other engines this is a comment, so an apostrophe in it is no error.
    if (failure.code == Code::LimitExceeded) throw;
    return unreadable();
  }
}

}  // namespace tufa::core
