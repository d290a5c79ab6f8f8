#pragma once

#include <array>
#include <string_view>

namespace tufa::core {

// What the engine can do beyond version 1 of the plan. A plan uses none of it unless the catalog says so.
struct EngineFeatures {
  // Joins of the types RIGHT, RIGHT_SEMI and RIGHT_ANTI, so that the input to build on is always the right one.
  bool right_joins = false;
  // These four make use of the order in which rows come. See rules/exchanges/order.h.
  bool merging_exchanges = false;
  bool merge_joins = false;
  bool streaming_aggregates = false;
  bool streaming_windows = false;
  // It can send a Bloom filter in place of the keys that filter one side of a join.
  bool bloom_filters = false;

  bool operator==(const EngineFeatures&) const = default;
  bool knows_order() const { return merging_exchanges || merge_joins || streaming_aggregates || streaming_windows; }
};

struct EngineFeatureName {
  std::string_view name;
  bool EngineFeatures::* feature;
};

inline constexpr auto engine_feature_names = std::to_array<EngineFeatureName>({
    {"rightJoins", &EngineFeatures::right_joins},
    {"mergingExchanges", &EngineFeatures::merging_exchanges},
    {"mergeJoins", &EngineFeatures::merge_joins},
    {"streamingAggregates", &EngineFeatures::streaming_aggregates},
    {"streamingWindows", &EngineFeatures::streaming_windows},
    {"bloomFilters", &EngineFeatures::bloom_filters},
});

}  // namespace tufa::core
