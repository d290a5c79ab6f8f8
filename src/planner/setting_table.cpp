#include "planner/setting_table.h"

#include <algorithm>
#include <array>

#include "types/registry.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

// With the parser that the function itself uses.
void check_params(std::string_view exact_function, std::string_view value) {
  const Intermediate& bounded = builtin(builtin(exact_function).bounded_form).intermediate;
  parse_tuning(value, *bounded.sketch, bounded.tuning, {});
}

void check_setting_names(std::string_view names) {
  for (const std::string_view name : split(names, ',')) {
    if (trim(name).empty() || find_setting(trim(name)) != nullptr) continue;
    const std::string_view meant = nearest_setting(trim(name));
    fail(Code::BadSetting, {}, format("unknown setting {}", excerpt(trim(name))),
         meant.empty() ? "" : format("did you mean {}?", meant));
  }
}

constexpr bool per_query = true;

constexpr int64_t heaviest_cost = 1'000'000;

constexpr auto settings = std::to_array<Setting>({
    {.key = "use.approximate.function",
     .field = &Options::use_approximate_function,
     .is_query_option = true,
     .other_key = "useApproximateFunction"},
    {.key = "approximate.function.distinct.count.params",
     .field = &Options::distinct_count_params,
     .is_query_option = true,
     .check = [](std::string_view value) { check_params("DISTINCTCOUNT", value); }},
    {.key = "approximate.function.percentile.params",
     .field = &Options::percentile_params,
     .is_query_option = true,
     .check = [](std::string_view value) { check_params("PERCENTILE", value); }},

    {"sql.dialect", &Options::dialect, per_query},
    {"sql.target", &Options::sql_target, per_query},
    {"sql.nullOrder", &Options::null_order, per_query},
    {"sql.exactQuotedNames", &Options::exact_quoted_names, per_query},
    {"sql.exactDecimalDivision", &Options::divides_decimals_exactly, per_query},
    {.key = "timeZone", .field = &Options::time_zone, .is_query_option = true, .check = check_time_zone},

    {"numGroupsLimit", &Options::groups_limit, per_query, 1},
    {"errorOnNumGroupsLimit", &Options::error_on_groups_limit, per_query},
    {"maxValueBytes", &Options::value_bytes, per_query, 1, INT32_MAX},
    {"maxAggregationBytes", &Options::aggregation_bytes, per_query},
    {"requireBoundedMemory", &Options::require_bounded_memory, per_query},

    {"useMultistageEngine", &Options::multistage, per_query},
    {"singleNode", &Options::single_node, per_query},
    {"numWorkers", &Options::workers, per_query, 1, 1'000'000},
    {"maxBroadcastRows", &Options::broadcast_rows, per_query},
    {"cost.perRow", &Options::cost_per_row, per_query, 0, heaviest_cost},
    {"cost.perByteMoved", &Options::cost_per_byte_moved, per_query, 0, heaviest_cost},
    {"cost.perByteHeld", &Options::cost_per_byte_held, per_query, 0, heaviest_cost},
    {"transferKeys", &Options::transfers_keys, per_query},
    {"useMaterializedViews", &Options::uses_materialized_views, per_query},
    {"keepJoinOrder", &Options::keep_join_order, per_query},
    {"includeEstimates", &Options::states_estimates, per_query},
    {"trustLayoutHints", &Options::trust_layout_hints, per_query},
    // A planner checks these, since it may have rules of its own.
    {"skipPlannerRules", &Options::skipped_rules, per_query},
    {"usePlannerRules", &Options::used_rules, per_query},
    {"validatePlan", &Options::validate, per_query},

    {"query.plan.cache.enabled", &Options::cache_enabled},
    {"usePlanCache", &Options::use_cache, per_query},
    {"query.plan.cache.size", &Options::cache_templates},
    {"query.plan.cache.max.bytes", &Options::cache_bytes},
    {"query.plan.cache.verification.sample.rate", &Options::cache_verification_rate, false, 0, 1},

    {.key = "query.locked.settings", .field = &Options::locked_settings, .check = check_setting_names},

    {"query.max.text.bytes", &Options::text_bytes, false, 1, INT32_MAX},
    {"query.max.nesting", &Options::nesting, false, 1, 1'000'000},
    {"query.max.plan.depth", &Options::plan_depth, false, 1, 1'000'000},
    {"query.max.expression.size", &Options::expression_size, false, 1, INT32_MAX},
    {"query.max.grouping.sets", &Options::grouping_sets, false, 1, 1'000'000},
    {"query.max.planning.bytes", &Options::planning_bytes, false, 1 << 16},
    {"query.max.stack.bytes", &Options::stack_bytes, false, 1 << 15, 1 << 30},
});

std::string_view without_prefix(std::string_view key) {
  constexpr std::string_view prefix = "pinot.broker.";
  return equal_ignoring_case(key.substr(0, prefix.size()), prefix) ? key.substr(prefix.size()) : key;
}

struct Assignment {
  const Setting& setting;
  std::string_view value;
  Options& options;

  void require(bool holds, std::string_view expected) const {
    if (!holds) fail(Code::BadSetting, {}, format("expected {}, not '{}'", expected, excerpt(value)));
  }
  void operator()(bool Options::* field) const {
    options.*field = equal_ignoring_case(trim(value), "true");
    require(options.*field || equal_ignoring_case(trim(value), "false"), "true or false");
  }
  void operator()(int64_t Options::* field) const {
    options.*field = parse_integer(trim(value)).value_or(-1);
    require(options.*field >= setting.least && options.*field <= setting.most,
            setting.most == INT64_MAX ? format("a whole number of {} or more", setting.least)
                                      : format("a whole number from {} to {}", setting.least, setting.most));
  }
  void operator()(double Options::* field) const {
    const std::optional<Value> number = parse_number(trim(value));
    options.*field = number ? number->to_double() : -1;
    require(options.*field >= 0 && options.*field <= static_cast<double>(setting.most),
            format("a number from 0 to {}", setting.most));
  }
  void operator()(InputDialect Options::* field) const {
    const auto* found = std::ranges::find(input_dialects, lower(trim(value)), &NamedDialect::name);
    require(found != input_dialects.end(), "standard, pinot or postgres");
    options.*field = found->dialect;
  }
  void operator()(NullOrder Options::* field) const {
    using enum NullOrder;
    constexpr std::array<std::pair<std::string_view, NullOrder>, 4> orders{
        {{"high", High}, {"low", Low}, {"first", First}, {"last", Last}}};
    const auto* found = std::ranges::find(orders, lower(trim(value)), &std::pair<std::string_view, NullOrder>::first);
    require(found != orders.end(), "high, low, first or last");
    options.*field = found->second;
  }
  void operator()(std::optional<Target> Options::* field) const {
    const std::string name = lower(trim(value));
    const auto* found = std::ranges::find(all_targets, name, [](Target each) { return name_of(each); });
    require(found != all_targets.end() || name == "none",
            "none, duckdb, spark, trino, postgres, druid, pinot or clickhouse");
    options.*field = found != all_targets.end() ? std::optional(*found) : std::nullopt;
    options.single_node |= options.*field == Target::DuckDb || options.*field == Target::Postgres;
  }
  void operator()(std::string_view Options::* field) const {
    if (setting.check != nullptr) setting.check(value);
    options.*field = value;
  }
};

}  // namespace

List<Setting> all_settings() { return settings; }

const Setting* find_setting(std::string_view key) {
  key = without_prefix(key);
  for (const Setting& setting : settings) {
    if (equal_ignoring_case(key, setting.key) || (!key.empty() && equal_ignoring_case(key, setting.other_key)))
      return &setting;
  }
  return nullptr;
}

std::string_view nearest_setting(std::string_view key) {
  NearestName nearest(without_prefix(key));
  for (const Setting& setting : settings) {
    nearest.consider(setting.key);
    nearest.consider(setting.other_key);
  }
  return nearest.best();
}

void apply_setting(const Setting& setting, std::string_view value, SettingLevel level, Span span, Options& options) {
  try {
    std::visit(Assignment{setting, value, options}, setting.field);
  } catch (const Failure& failure) {
    const bool by_other_key = level == SettingLevel::Query && !setting.other_key.empty();
    fail(Code::BadSetting, span, format("{}: {}", by_other_key ? setting.other_key : setting.key, failure.message),
         failure.hint);
  }
  if (&setting == settings.data()) options.approximate_level = level;
}

void check_locked_settings(const Options& process, const Options& query, Span span) {
  if (process.locked_settings.empty()) return;
  for (const std::string_view name : split(process.locked_settings, ',')) {
    const Setting* setting = find_setting(trim(name));
    if (setting != nullptr && std::visit([&](auto field) { return process.*field != query.*field; }, setting->field))
      fail(Code::BadSetting, span, format("{} is locked, so a query cannot change it", trim(name)));
  }
}

}  // namespace tufa::core
