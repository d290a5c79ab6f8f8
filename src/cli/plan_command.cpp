#include <iostream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

Result<std::string> rewrite(const Plan& plan, const Arguments& arguments) {
  const Result<std::string> sql =
      plan.to_sql(arguments.dialect.empty() ? Dialect::DuckDb : dialect_named(arguments.dialect).value());
  if (!sql) return sql.error();
  const std::vector<std::string> warnings = plan.warnings();
  if (!arguments.wants_json()) {
    for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
    return *sql + ";";
  }
  Json json{{"sql", *sql}};
  if (!warnings.empty()) json["warnings"] = warnings;
  return dump(json);
}

Result<std::string> answer(const Query& query, const Planner& planner, const Arguments& arguments) {
  const Result<Plan> plan = query.plan(planner);
  if (!plan) return plan.error();
  if (arguments.command == "rewrite") return rewrite(*plan, arguments);
  return plan->to_json(arguments.dialect.empty() ? std::nullopt : std::optional(Dialect::DuckDb));
}

}  // namespace

int run_plan(const Arguments& arguments) {
  if (arguments.format == "substrait") return run_substrait(arguments);
  if (!arguments.substrait_target.empty() || !arguments.stage_folder.empty())
    throw UsageError{{"BAD_SETTING", "--for and --stages go with --format substrait"}};
  Session session(arguments);
  session.for_each_query([&](const Query& query) { return answer(query, session.planner, arguments); });
  return session.finish();
}

}  // namespace tufa::cli
