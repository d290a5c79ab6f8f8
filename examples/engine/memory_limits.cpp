#include "memory_limits.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace engine {
namespace {

using fmt::format;
using namespace tufa::physical;

constexpr std::string_view too_long =
    "a group key, or a value of MIN, MAX or ANY_VALUE, is longer than the plan allows";

// SQL for the bytes of a value that vary, as docs/memory.md counts them. The fields of a row are not looked at.
std::string varying_bytes(const std::string& value, std::string_view type) {
  if (type.ends_with(" ARRAY")) {
    type.remove_suffix(6);
    const bool has_header = type.starts_with("VAR") || type.ends_with(" ARRAY");
    return format("ifnull(list_sum(list_transform({}, lambda item: {} + {})), 0)", value, has_header ? 16 : 8,
                  varying_bytes("item", type));
  }
  if (type.starts_with("VARCHAR")) return format("ifnull(strlen(CAST({} AS VARCHAR)), 0)", value);
  return type.starts_with("VARBINARY") ? format("ifnull(octet_length(CAST({} AS BLOB)), 0)", value) : "0";
}

// For each of a node's columns that the stage yields as it is, SQL for its size.
using Sizes = std::map<int64_t, std::string>;

// Returns the sizes of its input's columns.
Sizes check_aggregate(const Aggregate& aggregate, const Sizes& sizes, std::vector<std::string>& violations) {
  Sizes inputs;
  std::string key_bytes = "0";
  for (const auto& [ordinal, size] : sizes) {
    if (ordinal < std::ssize(aggregate.keys)) {
      inputs[aggregate.keys.at(ordinal)] = size;
      key_bytes += " + " + size;
      continue;
    }
    const Call& call = aggregate.calls.at(ordinal - aggregate.keys.size());
    const bool yields_its_state = call.function == "MIN" || call.function == "MAX" || call.function == "ANY_VALUE";
    if (aggregate.memory.bounded && yields_its_state && call.max_value_bytes)
      violations.push_back(format("{} > {}", size, *call.max_value_bytes));
  }
  if (aggregate.memory.bounded && aggregate.memory.max_key_bytes)
    violations.push_back(format("{} > {}", key_bytes, *aggregate.memory.max_key_bytes));
  return inputs;
}

void find_violations(const Node& node, Sizes sizes, std::vector<std::string>& violations) {
  if (const auto* aggregate = std::get_if<Aggregate>(&node.op)) {
    sizes = check_aggregate(*aggregate, sizes, violations);
  } else if (const auto* project = std::get_if<Project>(&node.op)) {
    for (const auto& [ordinal, size] : std::exchange(sizes, {})) {
      if (const std::optional<int64_t> source = project->columns.at(ordinal).value.column) sizes[*source] = size;
    }
  } else if (!std::holds_alternative<Filter>(node.op) && !std::holds_alternative<Sort>(node.op)) {
    return;
  }
  find_violations(node.inputs.at(0), std::move(sizes), violations);
}

}  // namespace

int64_t budget_bytes(const Plan& plan) {
  const int64_t bound = plan.memory.bytes.value_or(0);
  const int64_t setting = plan.memory.max_aggregation_bytes.value_or(0);
  return bound > 0 && setting > 0 ? std::min(bound, setting) : std::max(bound, setting);
}

std::map<std::string, Limits> accumulator_limits(const Plan& plan, const Stage& stage) {
  std::map<std::string, Limits> limits;
  for_each_node(stage.root, [&](const Node& node) {
    const auto* aggregate = std::get_if<Aggregate>(&node.op);
    if (aggregate == nullptr) return;
    for (const Call& call : aggregate->calls) {
      if (call.function == "COUNT" && !call.distinct) continue;
      Limits& shared = limits[call.function == "COUNT" ? "DISTINCTCOUNT" : call.function];
      if (plan.memory.error_on_num_groups_limit) shared.groups += plan.memory.num_groups_limit;
      // Where there is no bound to keep, a long value does no harm.
      const int64_t value_bytes = aggregate->memory.bounded ? call.max_value_bytes.value_or(0) : INT64_MAX;
      shared.value_bytes = std::max(shared.value_bytes, value_bytes);
    }
  });
  return limits;
}

std::string with_size_checks(const Stage& stage, const std::string& sql) {
  Sizes sizes;
  for (int64_t i = 0; i < std::ssize(stage.schema); ++i)
    sizes[i] = varying_bytes(format("#{}", i + 1), stage.schema[i].type);
  std::vector<std::string> violations;
  find_violations(stage.root, std::move(sizes), violations);
  if (violations.empty()) return sql;
  return format("FROM ({}) WHERE CASE WHEN {} THEN error('{}') ELSE TRUE END", sql, fmt::join(violations, " OR "),
                too_long);
}

tufa::Error explained(const tufa::Error& error, const Plan& plan, const std::string& task) {
  if (error.message.ends_with(too_long))
    return {"LIMIT_EXCEEDED", format("in {}, {}", task, too_long),
            "raise maxValueBytes, or declare the column's length"};
  if (error.code != "MEMORY_BUDGET_EXCEEDED" || plan.memory.max_aggregation_bytes == budget_bytes(plan)) return error;
  return {error.code, format("{} needs more than the plan's bound of {} bytes on one worker", task, budget_bytes(plan)),
          "raise maxValueBytes or numGroupsLimit"};
}

}  // namespace engine
