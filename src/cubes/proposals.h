#pragma once

#include "cubes/log_query.h"

namespace tufa::core {

// One distinct query of a log.
struct QueryNeeds {
  std::vector<CubeNeeds> aggregates;
  double count;
};

// Greedily: each is the cube that serves most of the queries that are left, and has at most a tenth of its facts' rows.
std::vector<CubeNeeds> choose_cubes(const std::vector<QueryNeeds>& log, size_t most_cubes);

}  // namespace tufa::core
