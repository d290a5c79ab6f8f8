#pragma once

#include <tufa/runtime.h>

#include <map>

#include "duck.h"

namespace engine {

// Zero sets none.
struct Limits {
  int64_t groups = 0;
  int64_t value_bytes = 0;
};

// One stage on one worker. DuckDB runs a query on the thread that asks for it, so the functions find it there.
struct Task {
  std::string name;
  tufa::runtime::Budget budget;
  std::map<std::string, Limits> limits;  // By function.
  std::map<std::pair<std::string, std::string>, tufa::runtime::Aggregator> aggregators =
      {};                                 // By function and parameters.
  std::optional<tufa::Error> error = {};  // DuckDB would pass on only its message.

  static inline thread_local Task* current = nullptr;
};

// For each function that tufa::runtime serves: NAME_direct, NAME_accumulate and NAME_merge, as a stage's SQL calls
// them.
void register_accumulators(duckdb_connection connection);

}  // namespace engine
