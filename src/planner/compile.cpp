#include "planner/compile.h"

#include <algorithm>

#include "binder/binder.h"
#include "binder/parameters.h"
#include "cubes/catalog_views.h"
#include "emit/sql.h"
#include "parser/rescan.h"
#include "physical/lower.h"
#include "plan/memory.h"
#include "plan/traverse.h"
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

// A policy's subquery that lost groups in silence could show other rows than it names.
void keep_all_groups_of_policies(Query& query, List<Shared*> shared_plans) {
  const auto check = [&](const Node& barrier) {
    const bool may_group = (barrier.kinds & mask_of(Kind::Aggregate, Kind::Join, Kind::SharedScan)) != 0;
    if (may_group && !std::exchange(query.options.error_on_groups_limit, true))
      query.warn("errorOnNumGroupsLimit stays true, since a policy has a subquery");
  };
  for (const Shared* shared : shared_plans) for_each_node(*shared->root, mask_of(Kind::Barrier), check);
  for_each_node(*query.root, mask_of(Kind::Barrier), check);
}

void report_step(std::string_view step, const CompileMode& mode) {
  if (mode.observer != nullptr) mode.observer->passed(step);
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
      check_locked_settings(defaults, result.options, option.span);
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
  keep_texts(plan->requested.options);
  plan->request.statement.has_exact_names = plan->requested.options.exact_quoted_names;
  plan->requester = mode.requester;

  Query& query = *make<Query>(plan->requested.options);
  const Scanned& statement = plan->request.statement;
  query.literals = Literals(statement.literals.list(), mode.records_guards);
  query.requester = plan->requester.get();
  report_step("SCAN", mode);
  const Parsed parsed = parse_statement(statement, plan->request.first_token, query.options.nesting);
  query.clause_observer = mode.clause_observer;
  report_step("PARSE", mode);
  offer_stored_views(*catalog, defaults, query);
  bind(parsed, *catalog, query);
  query.clause_observer = nullptr;
  check_locked_settings(defaults, query.options, parsed.query->span);
  if (mode.parameters != nullptr) fill_parameters(query, query.literals.vary_only((*mode.parameters)(query)));
  optimize_and_lower(query, rules, mode, parsed.query->span, *plan);

  plan->spellings = parsed.spellings;
  if (mode.records_guards) plan->literal_places = literal_places(statement);
  return plan;
}

void optimize_and_lower(Query& query, const RuleSet& rules, const CompileMode& mode, Span span, CompiledPlan& plan) {
  const Catalog& catalog = *plan.catalog;
  check_single_stage(query, false, span);
  apply_table_setting(query);
  report_step("BIND", mode);
  optimize(query, rules, mode.last_phase, mode.observer);
  check_single_stage(query, query.staged != nullptr, span);
  if (query.options.require_bounded_memory) require_bounded_memory(query);
  plan.shared = query.shared_plans();
  if (query.has_barriers) keep_all_groups_of_policies(query, plan.shared);
  plan.lowered = query.staged != nullptr ? lower_stages(query, catalog.unused_prefix())
                                         : lower_logical(query, plan.shared, catalog.unused_prefix());
  report_step("LOWER", mode);
  plan.query = &query;
}

void keep_texts(Options& options) {
  for (const auto field : {&Options::distinct_count_params, &Options::percentile_params, &Options::skipped_rules,
                           &Options::used_rules, &Options::time_zone, &Options::locked_settings}) {
    if (!(options.*field).empty()) options.*field = keep(options.*field);
  }
}

PlanInstance BoundPlan::logical_instance(Labels labels) const {
  return {lower_logical(*compiled->query, compiled->shared, compiled->catalog->unused_prefix(), labels), values, passed,
          warnings};
}

BoundPlan BoundPlan::fresh(std::shared_ptr<const CompiledPlan> compiled) {
  const CompiledPlan& plan = *compiled;
  BoundPlan bound{std::move(compiled), plan.query->literals.values(), plan.requested.passed, plan.requested.warnings};
  if (!plan.lowered->connector_scans.empty()) bound.write_pushed_queries();
  return bound;
}

std::optional<std::string> BoundPlan::from_stencil(size_t form, CutStencil cut) const {
  if (!from_cache || !compiled->lowered->connector_scans.empty()) return std::nullopt;
  const auto make_stencil = [&]() -> std::unique_ptr<Stencil> {
    try {
      const BoundPlan own = fresh(compiled);
      return own.emit([&](const PlanInstance& /*plan*/) { return cut(own); });
    } catch (const Failure&) {
      // The writer may yet take other literals.
      return std::make_unique<Stencil>();
    }
  };
  return compiled->stencils.find_or_make(form, make_stencil).fill(instance());
}

void BoundPlan::write_pushed_queries() {
  emit([&](const PlanInstance& plan) {
    for (const lowered::ConnectorScan* scan : plan.plan->connector_scans) {
      const std::optional<Target> dialect = scan->connector->dialect;
      pushed_queries.push_back(dialect ? pushed_sql(plan, *scan->pushed, *dialect) : "");
    }
  });
}

}  // namespace tufa::core
