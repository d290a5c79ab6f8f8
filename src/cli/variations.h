#pragma once

#include <tufa/planner.h>

namespace tufa::cli {

// Plans the query, and says whether that was a hit.
bool hits(const Planner& planner, const std::string& sql);

// The query, and others of its template with every literal changed that the plan's guards allow.
std::vector<std::string> variations(const std::string& sql, const std::function<Planner()>& with_empty_cache);

// One query for each of its first literals, where the change leaves it valid.
std::vector<std::string> with_each_literal_changed(const std::string& sql, const Planner& planner);

}  // namespace tufa::cli
