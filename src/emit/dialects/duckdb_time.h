#pragma once

#include <string>

#include "types/signature.h"

// DuckDB's patterns for Pinot's time functions.
namespace tufa::core::duckdb_time {

std::string date_trunc(const CallArguments& call);
std::string date_time_convert(const CallArguments& call);
std::string time_convert(const CallArguments& call);
std::string date_bin(const CallArguments& call);
std::string to_date_time(const CallArguments& call);
std::string from_date_time(const CallArguments& call);
std::string timestamp_add(const CallArguments& call);
std::string timestamp_diff(const CallArguments& call);
std::string ago(const CallArguments& call);

}  // namespace tufa::core::duckdb_time
