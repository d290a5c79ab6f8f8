#pragma once

#include <tufa/plan.h>

#include <array>

#include "base/failure.h"
#include "types/engine.h"

namespace tufa::core {

// The public name of each engine.
inline constexpr auto public_dialects = std::to_array<std::pair<tufa::Dialect, Target>>({
    {tufa::Dialect::DuckDb, Target::DuckDb},
    {tufa::Dialect::Spark, Target::Spark},
    {tufa::Dialect::Trino, Target::Trino},
    {tufa::Dialect::Postgres, Target::Postgres},
    {tufa::Dialect::Druid, Target::Druid},
    {tufa::Dialect::Pinot, Target::Pinot},
    {tufa::Dialect::ClickHouse, Target::ClickHouse},
});

inline Target target_of(tufa::Dialect dialect) {
  for (const auto& [known, target] : public_dialects) {
    if (known == dialect) return target;
  }
  fail(Code::BadSetting, {}, "there is no such dialect");
}

}  // namespace tufa::core
