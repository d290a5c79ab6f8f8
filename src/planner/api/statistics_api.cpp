#include <tufa/statistics.h>

#include "base/errors.h"
#include "catalog/statistics_queries.h"
#include "planner/api/access.h"
#include "planner/api/targets.h"

namespace tufa {

Result<std::vector<std::string>> analyze_queries(const Catalog& catalog, const AnalyzeOptions& options) {
  return core::guarded({}, [&] {
    core::Arena arena;
    const core::Workspace workspace(arena);
    return core::statistics_queries(*core::Access::tables(catalog), {core::target_of(options.dialect), options.tables,
                                                                     options.sample_rows, options.from_pg_stats});
  });
}

}  // namespace tufa
