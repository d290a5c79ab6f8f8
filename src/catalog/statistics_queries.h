#pragma once

#include "catalog/catalog.h"
#include "types/engine.h"

namespace tufa::core {

// As tufa::AnalyzeOptions.
struct StatisticsRequest {
  Target target;
  std::vector<std::string> tables;
  std::optional<int64_t> sample_rows;
  bool from_pg_stats;
};

// SQL that measures tables, and whose rows are JSON catalogs.
std::vector<std::string> statistics_queries(const Catalog& catalog, const StatisticsRequest& request);

}  // namespace tufa::core
