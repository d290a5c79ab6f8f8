#include "parser/normalizer.h"

#include <algorithm>

namespace tufa::core {
namespace {

std::string_view list_template(char mask) {
  switch (mask) {
    case 'i': return "(?i...)";
    case 'd': return "(?d...)";
    case 'D': return "(DATE ?s...)";
    case 'T': return "(TIMESTAMP ?s...)";
    default: return "(?s...)";
  }
}

bool has_space_between(Tok previous, Tok next) {
  switch (next) {
    case Tok::COMMA:
    case Tok::CLOSE:
    case Tok::CLOSE_BRACKET:
    case Tok::OPEN_BRACKET:
    case Tok::DOT: return false;
    case Tok::OPEN:
      if (previous == Tok::NAME || previous == Tok::CAST) return false;
      [[fallthrough]];
    default:
      return previous != Tok::FINISH && previous != Tok::OPEN && previous != Tok::OPEN_BRACKET && previous != Tok::DOT;
  }
}

inline bool is_folded(Tok previous, const Token& token, Tok next) {
  if (token.quoted || previous == Tok::DOT) return false;
  // Before a parenthesis stands a function or a type. After AS stands an alias, unless it is the type of a CAST.
  if (next == Tok::OPEN) return token.keyword || token.kind == Tok::NAME;
  return token.keyword && (previous != Tok::AS || token.kind != Tok::NAME || next == Tok::CLOSE || next == Tok::NAME ||
                           next == Tok::ARRAY || next == Tok::OPEN_BRACKET);
}

}  // namespace

bool loses_spelling(const Scanned& statement, size_t index) {
  const Tok previous = index > 0 ? statement.tokens[index - 1].kind : Tok::FINISH;
  return is_folded(previous, statement.tokens[index], statement.tokens[index + 1].kind);
}

std::string_view template_of(const Scanned& statement) {
  size_t capacity = 0;
  for (const Token& token : statement.tokens) {
    capacity += token.kind == Tok::LIST ? 20 : token.span.end - token.span.begin + 3;
  }
  char* const text = allocate<char>(capacity);
  char* end = text;
  Tok previous = Tok::FINISH;
  for (const Token* token = statement.tokens.begin(); token->kind != Tok::FINISH; previous = token++->kind) {
    if (has_space_between(previous, token->kind)) *end++ = ' ';
    const std::string_view written = statement.text_of(token->span);
    if (token->kind == Tok::LIST) {
      end = std::ranges::copy(list_template(token->mask), end).out;
    } else if (token->mask != 0) {
      if (token->kind == Tok::BYTES) *end++ = 'X';
      *end++ = '?';
      *end++ = token->mask;
    } else if (is_folded(previous, *token, token[1].kind)) {
      end = std::ranges::transform(written, end, to_upper).out;
    } else if (written.size() == 1) {
      *end++ = written[0];
    } else {
      end = std::ranges::copy(written, end).out;
    }
  }
  return {text, end};
}

}  // namespace tufa::core
