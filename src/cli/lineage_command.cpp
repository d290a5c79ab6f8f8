#include "cli/commands.h"
#include "cli/session.h"

namespace tufa::cli {

int run_lineage(const Arguments& arguments) {
  Session session(arguments);
  session.script.answers_views = true;
  session.for_each_statement([&](const std::string& sql) -> Result<std::string> {
    const Result<Lineage> lineage = session.planner.lineage(sql);
    if (!lineage) return lineage.error();
    if (arguments.wants_json()) return lineage->to_json();
    return arguments.format == "dot" ? lineage->to_dot() : lineage->to_text();
  });
  return session.finish();
}

}  // namespace tufa::cli
