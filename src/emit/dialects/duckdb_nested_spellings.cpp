#include <array>

#include "emit/dialects/duckdb_spellings.h"

namespace tufa::core {
namespace {

constexpr auto duckdb_nested_rows = std::to_array<CallSpelling>({
    {"CARDINALITY", "len($1)"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_nested_spellings = duckdb_nested_rows;

}  // namespace tufa::core
