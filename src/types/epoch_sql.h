#pragma once

#include <string>

#include "types/function.h"

// Pinot's time functions count units since 1970. These make their DuckDB patterns, and in doing so check
// their constant arguments.
namespace tufa::core {

std::string epoch_trunc_sql(const CallFacts& call);
std::string date_time_convert_sql(const CallFacts& call);
Type date_time_convert_type(const CallFacts& call);
std::string time_convert_sql(const CallFacts& call);
std::string date_bin_sql(const CallFacts& call);
std::string to_date_time_sql(const CallFacts& call);
std::string from_date_time_sql(const CallFacts& call);
std::string timestamp_add_sql(const CallFacts& call);
std::string timestamp_diff_sql(const CallFacts& call);
std::string ago_sql(const CallFacts& call);

}  // namespace tufa::core
