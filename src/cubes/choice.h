#pragma once

#include "cubes/sketch_table.h"
#include "types/engine.h"

namespace tufa::core {

struct CubeEngines {
  Target writer;
  std::vector<Target> readers;
};

// From the best to the worst.
enum class Strategy : uint8_t { PreAggregated, IngestTime, FactGrain };

std::string_view name_of(Strategy strategy);
// Lower is better: less work is left for the reader.
int rank_of(Strategy strategy);

// How one approximate call is served.
struct SketchChoice {
  Strategy strategy = Strategy::FactGrain;
  const nlohmann::json* sketch = nullptr;
  int64_t size = 0;
  Type item;  // What the values are cast to.
  std::string reason;
  std::vector<std::string> warnings;
};

// `quantile` is that of a percentile. `wanted` is the family or the sketch that the user asks for, if any.
SketchChoice choose_sketch(const SketchTable& table, const CubeEngines& engines, Estimate estimates, Type argument,
                           double quantile, std::string_view wanted);

// Takes the name of a family, or of one of its sketches.
const Family& family_named(const SketchTable& table, std::string_view word);

}  // namespace tufa::core
