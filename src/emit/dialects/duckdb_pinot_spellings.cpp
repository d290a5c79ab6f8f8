#include <array>

#include "emit/dialects/duckdb_spellings.h"

namespace tufa::core {

constexpr List<CallSpelling> duckdb_pinot_spellings;

}  // namespace tufa::core
