#include "cli/script_runner.h"

namespace tufa::cli {

Result<std::string> ScriptRunner::run(const std::string& statement, const Answer& answer) const {
  const StatementKind kind = statement_kind(statement);
  if (kind == StatementKind::Query || (designs_cubes && kind == StatementKind::CreateMaterializedView))
    return answer(statement);
  const bool is_view = kind == StatementKind::CreateView || kind == StatementKind::CreateMaterializedView;
  const bool is_answered = is_view ? answers_views : kind == StatementKind::CreateTableAs && !designs_cubes;
  Result<std::string> output = is_answered ? answer(statement) : std::string();
  if (!output) return output;
  std::vector<Catalog> changed;
  for (const Planner* planner : planners) {
    const Result<Catalog> catalog = catalog_after(*planner, statement);
    if (!catalog && lacks_catalog) return kind == StatementKind::CreateTableAs ? output : answer(statement);
    if (!catalog) return catalog.error();
    changed.push_back(*catalog);
  }
  for (size_t i = 0; i < planners.size(); ++i) planners[i]->set_catalog(changed[i]);
  return output;
}

}  // namespace tufa::cli
