#include <tufa/statistics.h>

#include "cli/commands.h"
#include "cli/session.h"

namespace tufa::cli {

int run_analyze(const Arguments& arguments) {
  const AnalyzeOptions options{or_exit(dialect_named(arguments.dialect)), arguments.tables, arguments.sample_rows,
                               arguments.from_pg_stats};
  for (const std::string& query : or_exit(analyze_queries(make_planner(arguments).catalog(), options)))
    print(query + ";", false);
  return planned;
}

}  // namespace tufa::cli
