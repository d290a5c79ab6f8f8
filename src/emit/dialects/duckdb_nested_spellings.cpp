#include <array>

#include "emit/dialects/duckdb_spellings.h"

namespace tufa::core {
namespace {

constexpr auto duckdb_nested_rows = std::to_array<CallSpelling>({
    {"CARDINALITY", "len($1)"},
    {"ARRAY_CONCAT_STRICT", "($1 || $2)"},
    {"LIST_SUM", "CAST(list_sum($1) AS $T)"},
    {"JSON_ARRAY_LENGTH", "CAST(json_array_length($*) AS $T)"},
    // DuckDB's own two are macros, which take no ORDER BY, FILTER or OVER.
    {"JSON_GROUP_ARRAY", "to_json(list($<$1$>)$@)"},
    {"JSON_GROUP_OBJECT",
     "CAST('{' || string_agg($<to_json($1) || ':' || coalesce(to_json($2), 'null'), ','$>)$@ || '}' AS JSON)"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_nested_spellings = duckdb_nested_rows;

}  // namespace tufa::core
