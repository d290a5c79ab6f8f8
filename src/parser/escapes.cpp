#include "parser/escapes.h"

#include <support/Utf8.h>

#include <charconv>
#include <string>

#include "base/text.h"
#include "base/workspace.h"

namespace tufa::core {
namespace {

// Removes up to `most` digits from `rest`. With `is_exact`, fewer are an error.
uint32_t take_number(std::string_view& rest, int base, size_t most, bool is_exact, Span span) {
  const std::string_view digits = rest.substr(0, most);
  uint32_t number = 0;
  const auto used = static_cast<size_t>(
      std::from_chars(digits.data(), digits.data() + digits.size(), number, base).ptr - digits.data());
  if (used == 0 || (is_exact && used < most)) fail(Code::BadLiteral, span, "an escape in this string lacks its digits");
  rest.remove_prefix(used);
  return number;
}

// `rest` starts after a backslash.
void append_escape(std::string& text, std::string_view& rest, Span span) {
  const char c = rest[0];
  if (c >= '0' && c <= '7') {
    text += static_cast<char>(take_number(rest, 8, 3, false, span));
    return;
  }
  rest.remove_prefix(1);
  if (c == 'x') {
    text += static_cast<char>(take_number(rest, 16, 2, false, span));
  } else if (c == 'u' || c == 'U') {
    const char32_t code = take_number(rest, 16, c == 'u' ? 4 : 8, true, span);
    if ((code >= 0xD800 && code <= 0xDFFF) || code > 0x10FFFF)
      fail(Code::BadLiteral, span, "an escape in this string is no character");
    antlrcpp::Utf8::encode(&text, code);
  } else {
    const size_t control = std::string_view("bfnrt").find(c);
    text += control == std::string_view::npos ? c : std::string_view("\b\f\n\r\t")[control];
  }
}

}  // namespace

std::string_view unescaped(std::string_view inside, Span span) {
  std::string text;
  while (!inside.empty()) {
    const char c = inside[0];
    inside.remove_prefix(c == '\'' ? 2 : 1);
    if (c == '\\') {
      append_escape(text, inside, span);
    } else {
      text += c;
    }
  }
  if (text.find('\0') != std::string::npos || !antlrcpp::Utf8::strictDecode(text)) {
    fail(Code::BadLiteral, span, "the escapes in this string make a NUL, or text that is not UTF-8");
  }
  return keep(text);
}

}  // namespace tufa::core
