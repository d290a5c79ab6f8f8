#include "catalog/dump_text.h"

#include <algorithm>

#include "parser/scanner.h"

namespace tufa::core {
namespace {

// A view's strings are part of its meaning. Those of other statements need not even be readable.
bool starts_view(std::string_view statement) {
  constexpr size_t longest_start = 64;
  const std::string start = upper(statement.substr(0, std::min(statement.find_first_of("('$"), longest_start)));
  return start.starts_with("CREATE") && start.find("VIEW") != std::string::npos;
}

}  // namespace

std::string without_foreign_syntax(std::string_view text) {
  std::string result(text);
  const auto blank = [&](size_t begin, size_t end) {
    end = std::min(end, text.size());
    std::fill(result.begin() + static_cast<ptrdiff_t>(begin), result.begin() + static_cast<ptrdiff_t>(end), ' ');
    return end;
  };
  // Only MySQL quotes names so, and only there is a backslash in every string an escape.
  bool is_mysql = false;
  size_t statement = std::string_view::npos;
  for (size_t position = 0; position < text.size();) {
    const char c = text[position];
    const char before = position == 0 ? '\n' : text[position - 1];
    is_mysql |= c == '`';
    if (c == ';') {
      const std::string start = upper(text.substr(std::min(statement, position), 5));
      const bool has_data = start == "COPY " && upper(text.substr(statement, position - statement)).ends_with("STDIN");
      position = has_data ? blank(position + 1, std::min(text.find("\n\\.", position), text.size()) + 3) : position + 1;
      statement = std::string_view::npos;
    } else if (c == '#' ? is_mysql || before == '\n' : c == '\\' && before == '\n') {
      position = blank(position, text.find_first_of("\r\n", position));
    } else if ((c == '$' || c == '\'') && !is_mysql && statement < position && starts_view(text.substr(statement))) {
      position = end_of_quoted_or_comment(text, position);
    } else if (const std::string_view tag = c == '$' && !in_word(before) ? dollar_tag(text.substr(position)) : "";
               !tag.empty()) {
      const size_t close = text.find(tag, position + tag.size());
      position = close == std::string_view::npos ? position + tag.size() : blank(position, close + tag.size());
    } else if (c == '\'' && (is_mysql || (to_upper(before) == 'E' && position > 1 && !in_word(text[position - 2])))) {
      for (++position; position < text.size() && text[position] != '\'';)
        position = text[position] == '\\' ? blank(position, position + 2) : position + 1;
      ++position;
    } else {
      if (statement == std::string_view::npos && in_word(c)) statement = position;
      position = end_of_quoted_or_comment(text, position);
    }
  }
  return result;
}

}  // namespace tufa::core
