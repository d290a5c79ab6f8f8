#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tufa::core {

// The engines whose SQL tufa writes. The order means nothing.
enum class Target : uint8_t { DuckDb, Spark, Trino, Postgres, Druid, Pinot, ClickHouse };

inline constexpr std::array all_targets{Target::DuckDb, Target::Spark, Target::Trino,     Target::Postgres,
                                        Target::Druid,  Target::Pinot, Target::ClickHouse};

// As flags and the table of sketches spell it.
constexpr std::string_view name_of(Target target) {
  switch (target) {
    case Target::DuckDb: return "duckdb";
    case Target::Spark: return "spark";
    case Target::Trino: return "trino";
    case Target::Postgres: return "postgres";
    case Target::Druid: return "druid";
    case Target::Pinot: return "pinot";
    case Target::ClickHouse: return "clickhouse";
  }
  return {};
}

}  // namespace tufa::core
