#include "golden/golden_file.h"

#include <algorithm>

#include "base/failure.h"

namespace tufa::core {
namespace {

std::string command_of(std::string_view line) {
  line = trim(without_byte_order_mark(line));
  return lower(line.substr(0, line.find_first_of(" \t")));
}

bool is_blank(std::string_view line) { return trim(without_byte_order_mark(line)).empty(); }
bool is_comment(std::string_view command) {
  return command.starts_with('#') || (command.starts_with("--") && command != "----");
}
bool takes_query(std::string_view command) {
  return command == "explain" || command == "plan" || command == "rewrite" || command == "normalize";
}

// SQL may have blank lines of its own. A SET in it ends in a semicolon.
bool starts_entry(std::string_view line) {
  const std::string command = command_of(line);
  return takes_query(command) || command == "catalog" || command == "ddl" || command.starts_with('#') ||
         (command == "set" && !trim(line).ends_with(';'));
}

std::string_view without_trailing_blanks(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
}

}  // namespace

GoldenFile::GoldenFile(std::string_view text) {
  if (is_wide(text)) fail(Code::BadEncoding, {}, "the text is UTF-16 or UTF-32", "save it as UTF-8");
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = std::min(text.find_first_of("\r\n", begin), text.size() - 1) + 1;
    if (text.substr(end - 1, 2) == "\r\n") ++end;
    lines.push_back(text.substr(begin, end - begin));
  }
  for (size_t next = 0; next < lines.size();) {
    const std::string_view line = trim(without_byte_order_mark(lines[next]));
    Entry entry{.command = command_of(line), .line = next++};
    if (line.empty() || is_comment(entry.command)) continue;
    entry.argument = trim(line.substr(entry.command.size()));
    if (takes_query(entry.command) || entry.command == "ddl") {
      while (next < lines.size() && trim(lines[next]) != "----" &&
             !(is_blank(lines[next - 1]) && starts_entry(lines[next])))
        ++next;
      entry.has_separator = next < lines.size() && trim(lines[next]) == "----";
      while (!entry.has_separator && is_blank(lines[next - 1])) --next;
    } else if (entry.command != "catalog" && entry.command != "set") {
      const auto begin = static_cast<uint32_t>(line.data() - text.data());
      fail(Code::Syntax, {begin, begin + static_cast<uint32_t>(entry.command.size())},
           format("unknown command {}", excerpt(entry.command)),
           "expected catalog, ddl, set, explain, plan, rewrite or normalize");
    }
    entry.body_end = next;
    while (entry.has_separator && next < lines.size() && !is_blank(lines[next])) ++next;
    entry.end = next;
    entries.push_back(std::move(entry));
  }
}

std::string GoldenFile::body(const Entry& entry) const {
  std::string text;
  for (size_t i = entry.line + 1; i < entry.body_end; ++i)
    text.append(lines[i].substr(0, lines[i].find_first_of("\r\n"))) += '\n';
  return text;
}

std::string GoldenFile::expected(const Entry& entry) const {
  std::string text;
  for (size_t i = entry.body_end + 1; i < entry.end; ++i) text.append(without_trailing_blanks(lines[i])) += '\n';
  return text;
}

std::optional<std::string_view> GoldenFile::swallowed_line(const Entry& entry, std::string_view actual) const {
  std::vector<std::string_view> output = split(actual, '\n');
  // The SQL of some engines starts with SET.
  const size_t first = entry.body_end + (actual.starts_with("SET ") && entry.body_end + 1 < entry.end &&
                                                 lines[entry.body_end + 1].starts_with("SET ")
                                             ? 2
                                             : 1);
  for (size_t i = first; i < entry.end; ++i) {
    const std::string_view line = without_trailing_blanks(lines[i]);
    const std::string command = command_of(line);
    if (!starts_entry(line) && !is_comment(command) && command != "set" && command != "----") continue;
    const auto same = std::ranges::find(output, line);
    if (same == output.end()) return line;
    output.erase(same);
  }
  return std::nullopt;
}

std::string as_expected_text(std::string_view output) {
  std::string text;
  for (const std::string_view line : split(without_trailing_blanks(output), '\n')) {
    text.append(is_blank(line) ? "¶" : printable(without_trailing_blanks(line))) += '\n';
  }
  return text;
}

}  // namespace tufa::core
