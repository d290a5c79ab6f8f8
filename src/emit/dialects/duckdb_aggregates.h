#pragma once

#include <string>

#include "emit/dialects/sql_dialect.h"
#include "plan/query.h"

// DuckDB's patterns for the aggregates that it lacks, and for the LEAF and the FINAL of those that it cannot split.
namespace tufa::core {

// Where the intermediate value is a row of components. To merge them, $1 is the row.
std::string accumulate_components_sql(const Decomposition& decomposition);
std::string merge_components_sql(const Decomposition& decomposition, const Options& options);

// The LEAF and the FINAL of the aggregates that have no decomposition, as NAME ACCUMULATE and NAME MERGE.
extern const List<CallSpelling> duckdb_step_spellings;

// For an aggregate under DISTINCT, $1 is a list of values.
std::string merge_value_sets_sql(const Function& function, Type value);

// The exact answer for a distinct count or a percentile, whatever sketch the function names.
std::string exact_measure_sql(const Function& function, Type argument, AggregateStep step);

}  // namespace tufa::core
