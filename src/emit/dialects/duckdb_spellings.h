#pragma once

#include "emit/dialects/sql_dialect.h"

namespace tufa::core {

// DuckDB's patterns for whole families of functions, each in a file of its name.
extern const List<CallSpelling> duckdb_conversion_spellings, duckdb_nested_spellings, duckdb_numeric_spellings;

}  // namespace tufa::core
