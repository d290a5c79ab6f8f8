#include <array>

#include "emit/dialects/duckdb_spellings.h"

namespace tufa::core {
namespace {

// The binder lets only letters, dots and underscores into the name.
std::string collate_sql(const CallArguments& call) { return format("($1 COLLATE \"{}\")", call.text(1)); }

constexpr auto duckdb_conversion_rows = std::to_array<CallSpelling>({
    {"COLLATE", collate_sql},
    {"INTEGER_DIVIDE", "CAST(CAST($1 AS HUGEINT) // CAST($2 AS HUGEINT) AS $T)"},
});

}  // namespace

constexpr List<CallSpelling> duckdb_conversion_spellings = duckdb_conversion_rows;

}  // namespace tufa::core
