#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace tufa::core {
namespace {

// Edit distance in which a swap of neighbours counts once.
size_t typing_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  for (size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row[b.size()];
}

}  // namespace

std::string format_packed(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_upper(c);
  return result;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_lower(c);
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool is_wide(std::string_view text) {
  return text.size() >= 2 &&
         (text[0] == '\0' || text[1] == '\0' || text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string quote(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char c : text) result.append(c == mark ? 2 : 1, c);
  result += mark;
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (static_cast<uint8_t>(c) >= ' ' && c != '\x7F') {
      result += c;
    } else {
      result += c == '\n' ? "\\n" : format("\\x{:02x}", static_cast<int>(c));
    }
  }
  return result;
}

std::string excerpt(std::string_view text) {
  size_t length = 60;
  if (text.size() <= length) return std::string(text);
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;
  return format("{}...", text.substr(0, length));
}

void NearestName::consider(std::string_view candidate) {
  constexpr size_t longest_compared = 128;
  const size_t allowed = std::min<size_t>(1 + typed_.size() / 3, 4);
  const auto [shorter, longer] = std::minmax({typed_.size(), candidate.size()});
  if (longer > longest_compared || longer - shorter > allowed) return;
  const size_t distance = typing_distance(upper(typed_), upper(candidate));
  if (distance > allowed || distance >= longer) return;
  // Ties go by spelling, so that the hint does not depend on the order of a hash table.
  if (distance < distance_ || (distance == distance_ && candidate < best_)) {
    distance_ = distance;
    best_ = candidate;
  }
}

}  // namespace tufa::core
