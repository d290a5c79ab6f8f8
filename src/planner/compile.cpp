#include "planner/compile.h"

#include <algorithm>

#include "binder/binder.h"
#include "cubes/definition.h"
#include "parser/rescan.h"
#include "physical/lower.h"
#include "plan/memory.h"
#include "planner/setting_table.h"

namespace tufa::core {
namespace {

// Pinot's first engine scatters one query to the servers of one table, and gathers their answers.
void check_single_stage(const Query& query, bool is_optimized, Span span) {
  if (query.options.multistage) return;
  if (query.tables.size() > 1 || (is_optimized && (query.root->kinds & mask_of(Kind::Join, Kind::SetOp, Kind::Recursion,
                                                                               Kind::SharedScan)) != 0)) {
    refuse(span, "a join, set operation or subquery in a single-stage plan", "SET useMultistageEngine = true");
  }
}

// Only then is there one table to speak for the query.
void apply_table_setting(Query& query) {
  if (query.options.multistage || query.tables.empty() || query.options.approximate_level == SettingLevel::Query)
    return;
  if (const std::optional<bool> wanted = query.tables[0]->use_approximate_function) {
    query.options.use_approximate_function = *wanted;
    query.options.approximate_level = SettingLevel::Table;
  }
}

}  // namespace

RequestOptions apply_options(const Request& request, const Options& defaults) {
  RequestOptions result{defaults};
  Vec<PassedOption> passed;
  Vec<std::string_view> warnings;
  for (const QueryOption& option : request.options) {
    if (const Setting* setting = find_setting(option.key)) {
      if (!setting->is_query_option)
        fail(Code::BadSetting, option.span, format("{} is a setting of the process, not of a query", setting->key));
      apply_setting(*setting, option.value, SettingLevel::Query, option.span, result.options);
      continue;
    }
    passed.push_back({option.key, option.value});
    if (const std::string_view meant = nearest_setting(option.key); !meant.empty()) {
      warnings.push_back(keep(format("unknown option {}; did you mean {}?", excerpt(option.key), meant)));
    }
  }
  result.passed = passed.list();
  result.warnings = warnings.list();
  return result;
}

std::shared_ptr<const CompiledPlan> compile(std::string_view sql, const std::shared_ptr<const Catalog>& catalog,
                                            const Options& defaults, const RuleSet& rules, const CompileMode& mode) {
  check_text_size(sql, defaults);
  auto plan = std::make_shared<CompiledPlan>(static_cast<size_t>(defaults.planning_bytes));
  const Workspace workspace(plan->arena, static_cast<size_t>(defaults.stack_bytes));
  plan->catalog = catalog;
  plan->text = keep(sql);
  plan->request = scan_request(plan->text);
  plan->requested = apply_options(plan->request, defaults);
  // The plan may outlive the settings.
  for (const auto field : {&Options::distinct_count_params, &Options::percentile_params, &Options::skipped_rules,
                           &Options::used_rules, &Options::time_zone}) {
    plan->requested.options.*field = keep(plan->requested.options.*field);
  }

  Query& query = *make<Query>(plan->requested.options);
  const Scanned& statement = plan->request.statement;
  query.literals = Literals(statement.literals.list(), mode.records_guards);
  const auto passed = [&](std::string_view step) {
    if (mode.observer != nullptr) mode.observer->passed(step);
  };
  passed("SCAN");
  const Parsed parsed = parse_statement(statement, plan->request.first_token, query.options.nesting);
  query.clause_observer = mode.clause_observer;
  passed("PARSE");
  bind(parsed, *catalog, query);
  check_single_stage(query, false, parsed.query->span);
  query.clause_observer = nullptr;  // A cube is bound from another text.
  apply_table_setting(query);
  if (!catalog->cubes.empty()) bind_cubes(*catalog, query);
  passed("BIND");
  optimize(query, rules, mode.last_phase, mode.observer);
  check_single_stage(query, query.staged != nullptr, parsed.query->span);
  if (query.options.require_bounded_memory) require_bounded_memory(query);
  plan->shared = query.shared_plans();
  plan->lowered = query.staged != nullptr ? lower_stages(query, catalog->unused_prefix())
                                          : lower_logical(query, plan->shared, catalog->unused_prefix());
  passed("LOWER");

  plan->spellings = parsed.spellings;
  if (mode.records_guards) plan->literal_places = literal_places(statement);
  plan->query = &query;

  return plan;
}

PlanInstance BoundPlan::logical_instance() const {
  return {lower_logical(*compiled->query, compiled->shared, compiled->catalog->unused_prefix()), values, passed,
          warnings};
}

BoundPlan BoundPlan::fresh(std::shared_ptr<const CompiledPlan> compiled) {
  const CompiledPlan& plan = *compiled;
  return {std::move(compiled), plan.query->literals.values(), plan.requested.passed, plan.requested.warnings};
}

}  // namespace tufa::core
