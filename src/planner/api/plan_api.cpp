#include <tufa/plan.h>

#include "base/errors.h"
#include "emit/json.h"
#include "emit/sql.h"
#include "emit/text.h"
#include "plan/memory.h"
#include "planner/compile.h"

namespace tufa {
namespace {

template <class Emit>
Result<std::string> render(const core::BoundPlan& plan, Emit&& write) {
  // A cached plan's spans are in another query's text, so errors here have no place.
  return core::guarded({}, [&] { return plan.emit(write); });
}

}  // namespace

std::vector<ResultColumn> Plan::result_schema() const {
  std::vector<ResultColumn> schema;
  for (const core::ResultColumn& column : plan_->compiled->query->result) {
    schema.push_back({std::string(column.name), core::to_string(column.type), column.nullable});
  }
  return schema;
}

bool Plan::approximate_function_applied() const { return plan_->compiled->is_approximate; }
bool Plan::from_cache() const { return plan_->from_cache; }

std::optional<int64_t> Plan::memory_bound() const {
  const auto bound = core::guarded({}, [&] {
    return plan_->emit([](const core::PlanView& view) {
      const core::PlanMemory memory = core::memory_of(view.query);
      return memory.blamed.empty() ? std::optional(memory.bytes) : std::nullopt;
    });
  });
  return bound ? *bound : std::nullopt;
}

std::vector<std::string> Plan::warnings() const {
  std::vector<std::string> all(plan_->warnings.begin(), plan_->warnings.end());
  for (const std::string_view warning : plan_->compiled->query->warnings) all.emplace_back(warning);
  return all;
}

Result<std::string> Plan::to_json(std::optional<Dialect> stage_sql) const {
  return render(*plan_, [&](const core::PlanView& view) {
    if (stage_sql.value_or(Dialect::DuckDb) != Dialect::DuckDb)
      core::refuse({}, "SQL for each stage in another dialect than DuckDB's");
    return core::plan_json(view, stage_sql.has_value());
  });
}

Result<physical::Plan> Plan::to_physical(std::optional<Dialect> stage_sql) const {
  const Result<std::string> json = to_json(stage_sql);
  return json ? physical::Plan::from_json(*json) : json.error();
}

Result<std::string> Plan::to_text() const { return render(*plan_, core::plan_text); }

Result<std::string> Plan::to_sql(Dialect dialect) const {
  return render(*plan_,
                [&](const core::PlanView& view) { return core::query_sql(view, static_cast<core::Target>(dialect)); });
}

Result<Dialect> dialect_named(std::string_view name) {
  return core::guarded({}, [&] {
    for (size_t i = 0; i < core::target_names.size(); ++i) {
      if (core::equal_ignoring_case(name, core::target_names[i])) return static_cast<Dialect>(i);
    }
    core::fail(core::Code::BadSetting, {}, core::format("unknown dialect {}", core::excerpt(name)),
               "the dialects are " + core::join(core::target_names, ", "));
  });
}

}  // namespace tufa
