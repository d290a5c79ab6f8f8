#include "cli/query_log.h"

#include <sstream>

#include "cli/session.h"

namespace tufa::cli {

bool is_query_log(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return first != std::string::npos && text[first] == '{';
}

void for_each_log_record(const std::string& text, const std::string& path, const std::function<void(const Json&)>& use,
                         const char* other_field) {
  std::istringstream lines(text);
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r\xEF\xBB\xBF") == std::string::npos) continue;
    const Json record = Json::parse(line, nullptr, false);
    const auto has = [&](const char* field) {
      return field != nullptr && record.contains(field) && record[field].is_string();
    };
    if (!has("template") && !has(other_field)) {
      throw UsageError{{"SYNTAX_ERROR", "this is not a record of a query log", "expected a JSON object with a template",
                        path, number, 1}};
    }
    use(record);
  }
}

}  // namespace tufa::cli
