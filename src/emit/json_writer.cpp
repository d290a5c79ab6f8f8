#include "emit/json_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/workspace.h"

namespace tufa::core {

namespace {

std::string real_text(double value) { return format("{:.4g}", value); }

}  // namespace

void JsonWriter::grow(size_t bytes) {
  constexpr size_t smallest = 4000;
  resize(std::max(2 * size() + bytes, smallest));
}

void JsonWriter::resize(size_t bytes) {
  const size_t used = size();
  Workspace::charge(bytes - out_.size());
  out_.resize(bytes);
  end_ = out_.data() + used;
  limit_ = out_.data() + out_.size();
}

void JsonWriter::raw(std::string_view json) { end_ = std::ranges::copy(json, start(json.size())).out; }

void JsonWriter::word(std::string_view text) {
  char* out = start(text.size() + 2);
  *out++ = '"';
  out = std::ranges::copy(text, out).out;
  *out = '"';
  end_ = out + 1;
}

// Nearly all text is printable ASCII, and stands for itself.
void JsonWriter::text(std::string_view text) {
  static constexpr auto needs_escape = [] {
    std::array<bool, 256> table{};
    for (size_t c = 0; c < table.size(); ++c) table[c] = c < ' ' || c >= 0x80 || c == '"' || c == '\\';
    return table;
  }();
  bool is_plain = true;
  for (const char c : text) is_plain &= !needs_escape[static_cast<uint8_t>(c)];
  if (is_plain) return word(text);
  raw(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void JsonWriter::number(int64_t value) {
  constexpr size_t longest = 20;
  char* out = start(longest);
  end_ = std::to_chars(out, out + longest, value).ptr;
}

void JsonWriter::real(double value) { raw(real_text(value)); }

double JsonWriter::as_written(double value) {
  const std::string text = real_text(value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace tufa::core
