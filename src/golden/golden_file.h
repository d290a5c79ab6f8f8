#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tufa::core {

// A golden file cut into its parts. Lines keep their own endings, so that an update changes nothing else.
struct GoldenFile {
  struct Entry {
    std::string command;  // In lower case.
    std::string_view argument;
    size_t line;      // All these are positions in `lines`.
    size_t body_end;  // The SQL or DDL runs from the line after the command up to here.
    size_t end;       // The expected text runs from the line after ---- up to here.
    bool has_separator = false;
  };

  std::vector<std::string_view> lines;
  std::vector<Entry> entries;

  explicit GoldenFile(std::string_view text);

  std::string body(const Entry& entry) const;
  // Each line ends in a line feed, and has no trailing blanks.
  std::string expected(const Entry& entry) const;
  // The first line of the expected text that reads as a comment or a part of another entry. Output may have such lines
  // too, since an error quotes SQL, so those that `actual` accounts for are passed over.
  std::optional<std::string_view> swallowed_line(const Entry& entry, std::string_view actual) const;
};

// Output as a golden file holds it. A blank line would end it, so one is written as a lone ¶.
std::string as_expected_text(std::string_view output);

}  // namespace tufa::core
