#pragma once

#include <tufa/planner.h>

namespace tufa::cli {

// Plans the query, and says whether that was a hit.
bool hits(const Planner& planner, const std::string& sql);

// The query, and others of its template with every literal changed that the plan's guards allow.
std::vector<std::string> variations(const std::string& sql, const std::function<Planner()>& with_empty_cache);

}  // namespace tufa::cli
