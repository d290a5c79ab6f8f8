#pragma once

#include "cubes/log_query.h"

namespace tufa::core {

// One distinct query of a log.
struct QueryNeeds {
  std::vector<CubeNeeds> aggregates;
  double count;
};

// Greedily: each is the cube that serves most of the queries that are left, and is far smaller than its facts.
std::vector<CubeNeeds> choose_cubes(const std::vector<QueryNeeds>& log, size_t most_cubes);

}  // namespace tufa::core
