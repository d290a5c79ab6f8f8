#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tufa::core {

// The engines whose SQL tufa writes, in the order of tufa::Dialect.
enum class Target : uint8_t { DuckDb, Spark, Trino, Postgres, Druid, Pinot };

// As flags and the table of sketches spell them.
inline constexpr std::array<std::string_view, 6> target_names{"duckdb", "spark", "trino", "postgres", "druid", "pinot"};

constexpr std::string_view name_of(Target target) { return target_names[static_cast<size_t>(target)]; }

}  // namespace tufa::core
