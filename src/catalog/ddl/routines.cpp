#include "catalog/ddl/routines.h"

#include <algorithm>
#include <unordered_set>

#include "catalog/ddl/cursor.h"

namespace tufa::core {
namespace {

// Without those of comments. Quotes are passed over like any symbol.
std::vector<std::string_view> words_of(std::string_view code) {
  std::vector<std::string_view> words;
  const auto is_letter = [](char c) { return in_word(c) && c != '$'; };
  for (size_t at = 0; at < code.size();) {
    const auto end = static_cast<size_t>(std::find_if_not(code.begin() + at, code.end(), is_letter) - code.begin());
    if (end > at) words.push_back(code.substr(at, end - at));
    at = end > at ? end : code.substr(at, 3) == "-- " ? code.find_first_of("\r\n", at) : at + 1;
  }
  return words;
}

// At its semicolon, or with the string or the body that it stands in.
size_t end_of_statement(std::string_view code, size_t begin) {
  const char mark = begin > 0 ? code[begin - 1] : ' ';
  const bool is_in_string = mark == '\'' || mark == '"';
  for (size_t at = begin; at < code.size(); ++at) {
    if (code[at] == ';' || (code[at] == '$' && !dollar_tag(code.substr(at)).empty())) return at;
    if (!is_in_string || code[at] != mark) continue;
    if (!code.substr(at + 1).starts_with(mark)) return at;
    ++at;
  }
  return code.size();
}

bool may_matter(const ScriptStatement& statement) {
  if (is_one_of(statement.verb, "CREATE"))
    return is_one_of(statement.object, "TABLE TYPE DOMAIN") ||
           (is_one_of(statement.object, "VIEW") && statement.has_modifier("REPLACE"));
  if (is_one_of(statement.verb, "DROP")) return is_one_of(statement.object, "TABLE VIEW INDEX SCHEMA");
  return is_one_of(statement.verb, "SET") || is_one_of(statement.object, "TABLE VIEW INDEX TYPE");
}

}  // namespace

void Routines::remember(std::string_view definition) {
  const std::vector<std::string_view> name = words_of(definition.substr(0, definition.find('(')));
  if (!name.empty()) definitions_.emplace(Name(name.back()), definition);
}

void Routines::for_each_statement(std::string_view code,
                                  FunctionRef<void(const ScriptStatement&, std::string_view)> use) const {
  constexpr size_t longest_head = 6;
  std::vector<std::string_view> pending{code};
  std::unordered_set<Name, NameHash> called;
  while (!pending.empty()) {
    const std::string_view text = pending.back();
    pending.pop_back();
    const std::vector<std::string_view> words = words_of(text);
    size_t done = 0;
    for (size_t i = 0; i < words.size(); ++i) {
      const auto begin = static_cast<size_t>(words[i].data() - text.data());
      const size_t next = text.find_first_not_of(" \t`\"", begin + words[i].size());
      const bool is_call =
          (next < text.size() && text[next] == '(') || (i > 0 && is_one_of(words[i - 1], "CALL EXEC EXECUTE"));
      if (is_call && called.insert(Name(words[i])).second) {
        for (auto [each, end] = definitions_.equal_range(Name(words[i])); each != end; ++each)
          pending.push_back(each->second);
      }
      const bool sets_path = is_one_of(words[i], "SET") && i + 2 < words.size() &&
                             (is_one_of(words[i + 1], "search_path") || is_one_of(words[i + 2], "search_path"));
      // A routine's own SET clause holds only within it.
      if (begin < done ||
          (!is_one_of(words[i], "CREATE ALTER DROP RENAME") && !(sets_path && text.data() == code.data())))
        continue;
      ScriptStatement statement;
      const auto first = words.begin() + static_cast<ptrdiff_t>(i);
      read_head(statement, {first, first + static_cast<ptrdiff_t>(std::min(longest_head, words.size() - i))}, text);
      done = end_of_statement(text, begin);
      statement.span = {static_cast<uint32_t>(begin), static_cast<uint32_t>(done)};
      if (statement.rest <= done && may_matter(statement)) use(statement, text);
    }
  }
}

}  // namespace tufa::core
