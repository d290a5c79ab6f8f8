#pragma once

#include <functional>
#include <string>

#include "cli/json.h"

namespace tufa::cli {

// Whether the text is lines of JSON, and not SQL.
bool is_query_log(const std::string& text);

// Each record has a string in `template`, or in `other_field` if one is given. Any other line is a UsageError.
void for_each_log_record(const std::string& text, const std::string& path, const std::function<void(const Json&)>& use,
                         const char* other_field = nullptr);

}  // namespace tufa::cli
