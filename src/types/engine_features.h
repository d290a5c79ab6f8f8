#pragma once

#include <array>
#include <string_view>

namespace tufa::core {

// What the engine can do beyond version 1 of the plan. A plan uses none of it unless the catalog says so.
struct EngineFeatures {
  // Joins of the types RIGHT, RIGHT_SEMI and RIGHT_ANTI, so that the input to build on is always the right one.
  bool right_joins = false;
};

struct EngineFeatureName {
  std::string_view name;
  bool EngineFeatures::* feature;
};

inline constexpr std::array engine_feature_names{EngineFeatureName{"rightJoins", &EngineFeatures::right_joins}};

}  // namespace tufa::core
