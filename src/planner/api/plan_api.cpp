#include <tufa/plan.h>
#include <tufa/planner.h>

#include "base/errors.h"
#include "emit/json.h"
#include "emit/sql.h"
#include "emit/text.h"
#include "planner/api/targets.h"
#include "planner/compile.h"

namespace tufa {
namespace {

template <class Emit>
auto render(const core::BoundPlan& plan, Emit&& write) {
  // A cached plan's spans are in another query's text, so errors here have no place.
  return core::guarded({}, [&] { return plan.emit(write); });
}

bool wants_stage_sql(std::optional<Dialect> dialect) {
  if (dialect.value_or(Dialect::DuckDb) != Dialect::DuckDb)
    core::refuse({}, "SQL for each stage in another dialect than DuckDB's");
  return dialect.has_value();
}

}  // namespace

std::vector<ResultColumn> Plan::result_schema() const {
  std::vector<ResultColumn> schema;
  for (const core::ResultColumn& column : plan_->compiled->lowered->result) {
    schema.push_back({std::string(column.name), core::to_string(column.type), column.nullable});
  }
  return schema;
}

bool Plan::approximate_function_applied() const { return plan_->compiled->is_approximate(); }
bool Plan::from_cache() const { return plan_->from_cache; }

std::optional<int64_t> Plan::memory_bound() const {
  const core::lowered::Plan& plan = *plan_->compiled->lowered;
  return plan.unbounded.empty() ? std::optional(plan.memory_bytes) : std::nullopt;
}

std::vector<std::string> Plan::warnings() const {
  std::vector<std::string> all(plan_->warnings.begin(), plan_->warnings.end());
  for (const std::string_view warning : plan_->compiled->lowered->warnings) all.emplace_back(warning);
  return all;
}

Result<std::string> Plan::to_json(std::optional<Dialect> stage_sql) const {
  const auto cut = [](const core::BoundPlan& own) {
    return core::json_stencil(own.instance(), own.compiled->query->literals, own.compiled->most_stencil_bytes());
  };
  return render(*plan_, [&](const core::PlanInstance& plan) {
    std::optional<std::string> filled = stage_sql ? std::nullopt : plan_->from_stencil(core::Stencils::json, cut);
    return filled ? std::move(*filled) : core::plan_json(plan, wants_stage_sql(stage_sql));
  });
}

Result<physical::Plan> Plan::to_physical(std::optional<Dialect> stage_sql) const {
  return render(*plan_,
                [&](const core::PlanInstance& plan) { return core::plan_structs(plan, wants_stage_sql(stage_sql)); });
}

Result<std::string> Plan::to_text() const { return render(*plan_, core::plan_text); }

Result<std::string> Plan::to_sql(Dialect dialect) const {
  return render(*plan_, [&](const core::PlanInstance& /*staged*/) {
    return core::query_sql(plan_->logical_instance(), core::target_of(dialect));
  });
}

Result<SubstraitTarget> substrait_target_named(std::string_view name) {
  if (core::equal_ignoring_case(name, "spec")) return SubstraitTarget::Spec;
  if (core::equal_ignoring_case(name, "datafusion")) return SubstraitTarget::DataFusion;
  if (core::equal_ignoring_case(name, "acero")) return SubstraitTarget::Acero;
  return Error{"BAD_SETTING", "unknown target " + core::excerpt(name), "the targets are spec, datafusion and acero"};
}

Result<ExplainOptions::Format> explain_format_named(std::string_view name) {
  if (core::equal_ignoring_case(name, "text")) return ExplainOptions::Format::Text;
  if (core::equal_ignoring_case(name, "dot")) return ExplainOptions::Format::Dot;
  if (core::equal_ignoring_case(name, "html")) return ExplainOptions::Format::Html;
  return Error{"BAD_SETTING", "unknown format " + core::excerpt(name), "the formats are text, dot and html"};
}

Result<Dialect> dialect_named(std::string_view name) {
  return core::guarded({}, [&] {
    for (const auto& [dialect, target] : core::public_dialects) {
      if (core::equal_ignoring_case(name, name_of(target))) return dialect;
    }
    core::fail(
        core::Code::BadSetting, {}, core::format("unknown dialect {}", core::excerpt(name)),
        "the dialects are " + core::join(core::all_targets, ", ", [](core::Target each) { return name_of(each); }));
  });
}

}  // namespace tufa
