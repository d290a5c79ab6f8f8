#pragma once

#include <string>

#include "plan/query.h"

// DuckDB's patterns for the LEAF and the FINAL of an aggregate whose intermediate value is a row of components.
namespace tufa::core {

std::string accumulate_components_sql(const Decomposition& decomposition);
// $1 is the row.
std::string merge_components_sql(const Decomposition& decomposition, const Options& options);

}  // namespace tufa::core
