#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tufa::core {

// fmt's implementation is compiled once, behind this call.
std::string format_packed(fmt::string_view pattern, fmt::format_args arguments);

// An object, so that a call with arguments from std never finds std::format, which is slow to compile.
struct Formatter {
  template <class... Arguments>
  std::string operator()(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) const {
    return format_packed(pattern.get(), fmt::make_format_args(arguments...));
  }
};
inline constexpr Formatter format;

constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i] && to_upper(a[i]) != to_upper(b[i])) return false;
  }
  return true;
}

std::string upper(std::string_view text);
std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
// Whether it starts as UTF-16 and UTF-32 do.
bool is_wide(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::optional<int64_t> parse_integer(std::string_view text);

// `text` between two `mark`s, with those inside doubled.
std::string quote(std::string_view text, char mark);

// With control characters written as \n or \x1b, so that a user's text stays on its line and off the terminal's
// controls.
std::string printable(std::string_view text);

// The start of a user's text, short enough for a message.
std::string excerpt(std::string_view text);

template <class Items, class Render>
std::string join(const Items& items, std::string_view separator, Render&& render) {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    if (!first) text += separator;
    first = false;
    text += render(item);
  }
  return text;
}

template <class Items>
std::string join(const Items& items, std::string_view separator) {
  return join(items, separator, [](std::string_view item) { return item; });
}

// Finds what a mistyped name was meant to be.
class NearestName {
 public:
  explicit NearestName(std::string_view typed) : typed_(typed) {}

  void consider(std::string_view candidate);
  // Empty where no candidate is close.
  std::string_view best() const { return best_; }
  std::string hint() const { return best_.empty() ? "" : format("did you mean {}?", best_); }

 private:
  std::string_view typed_;
  std::string_view best_;
  size_t distance_ = SIZE_MAX;
};

}  // namespace tufa::core
