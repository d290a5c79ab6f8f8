#include "cli/script_runner.h"

namespace tufa::cli {

Result<std::string> ScriptRunner::run(const std::string& statement, const Answer& answer) {
  const StatementWithOptions sql = options_.pass(statement);
  Result<std::string> output = run_with_options(sql.text, answer);
  return output ? std::move(output) : sql.locate(output.error());
}

Result<std::string> ScriptRunner::run_with_options(const std::string& sql, const Answer& answer) {
  const StatementKind kind = statement_kind(sql);
  if (kind == StatementKind::Query) return answer(sql);
  if (designs_cubes && kind == StatementKind::CreateMaterializedView) {
    options_ = {};
    return answer(sql);
  }
  const bool is_view = kind == StatementKind::CreateView || kind == StatementKind::CreateMaterializedView;
  const bool is_answered =
      answers_all || (is_view ? answers_views : kind == StatementKind::CreateTableAs && !designs_cubes);
  Result<std::string> output = is_answered ? answer(sql) : std::string();
  if (!output) return output;
  const Result<void> applied = apply(sql);
  return applied || answers_all ? std::move(output) : applied.error();
}

Result<void> ScriptRunner::apply(const std::string& sql) {
  std::vector<std::pair<Planner*, Catalog>> changed;
  for (Target& target : targets_) target.transaction.follow(*target.planner, sql);
  for (const Target& target : targets_) {
    const Result<Catalog> catalog = catalog_after(*target.planner, sql);
    if (!catalog) return catalog.error();
    changed.emplace_back(target.planner, *catalog);
  }
  for (const auto& [planner, catalog] : changed) planner->set_catalog(catalog);
  return {};
}

}  // namespace tufa::cli
