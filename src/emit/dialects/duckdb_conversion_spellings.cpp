#include <array>

#include "emit/dialects/duckdb_spellings.h"

namespace tufa::core {
namespace {

constexpr auto duckdb_conversion_rows = std::to_array<CallSpelling>({
    {"TRY_CAST", "TRY_CAST($1 AS $T)"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_conversion_spellings = duckdb_conversion_rows;

}  // namespace tufa::core
