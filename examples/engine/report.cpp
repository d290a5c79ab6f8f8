#include "report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ranges>

namespace engine {
namespace {

using namespace tufa::physical;

// Numbers keep DuckDB's own digits. JSON has no word for NaN or infinity, so those stay text.
std::string cell_json(const Cell& cell, const std::string& type) {
  if (cell.items) {
    std::vector<std::string> items;
    for (const Cell& each : *cell.items) items.push_back(cell_json(each, type));
    return fmt::format("[{}]", fmt::join(items, ","));
  }
  if (!cell.text) return "null";
  constexpr std::array bare{"BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "REAL", "DOUBLE"};
  if (std::ranges::none_of(bare, [&](const char* name) { return type.starts_with(name); }))
    return nlohmann::json(*cell.text).dump();
  std::string digits = *cell.text;
  // DuckDB writes a DECIMAL that has only a fraction as .5.
  if (const size_t point = digits.starts_with('-') ? 1 : 0; digits[point] == '.') digits.insert(point, "0");
  return nlohmann::json::accept(digits) ? digits : nlohmann::json(digits).dump();
}

// Control characters stay escaped, and off the terminal.
std::string shown(const Cell& cell, const std::string& type) {
  const std::string json = cell_json(cell, type);
  return json == "null" ? "NULL" : json.starts_with('"') ? json.substr(1, json.size() - 2) : json;
}

int64_t peak_of(const Outcome& outcome) {
  int64_t peak = 0;
  for (const auto& [id, stage] : outcome.stages) peak = std::max(peak, stage.peak_state_bytes);
  return peak;
}

std::string bound_text(std::optional<int64_t> bytes) { return bytes ? fmt::format("bound {}", *bytes) : "no bound"; }

void describe(const Node& node, size_t depth, std::string& text) {
  constexpr std::array names{"Scan",        "Values", "Receive", "Filter",       "Project", "Aggregate",
                             "Window",      "Sort",   "Unnest",  "Join",         "SetOp",   "Recursion",
                             "WorkingScan", "Write",  "Custom",  "ConnectorScan"};
  text += std::string(2 * depth, ' ') +
          names.at(node.other_op ? std::variant_size_v<decltype(node.op)> + node.other_op->index() : node.op.index());
  if (const auto* scan = std::get_if<Scan>(&node.op); scan != nullptr && !node.other_op)
    text += " " + shown({fmt::format("{}", fmt::join(scan->table, "."))}, "");
  if (const auto* receive = std::get_if<Receive>(&node.op)) text += fmt::format(" from stage {}", receive->stage);
  if (const auto* join = std::get_if<Join>(&node.op)) text += " " + join->type;
  if (const auto* aggregate = std::get_if<Aggregate>(&node.op)) {
    text += " " + aggregate->mode;
    for (const Call& call : aggregate->calls) text += " " + call.function + (call.distinct ? "(DISTINCT)" : "");
  }
  text += '\n';
  for (const Node& input : node.inputs) describe(input, depth + 1, text);
}

}  // namespace

std::string as_json(const Plan& plan, const Outcome& outcome) {
  std::vector<std::string> rows;
  for (const auto& row : outcome.rows) {
    std::vector<std::string> cells;
    cells.reserve(row.size());
    for (const Cell& cell : row) cells.push_back(cell_json(cell, plan.result_schema[cells.size()].type));
    rows.push_back(fmt::format("[{}]", fmt::join(cells, ",")));
  }
  return fmt::format(R"({{"rows":[{}],"peakStateBytes":{}}})", fmt::join(rows, ","), peak_of(outcome));
}

std::string as_table(const Plan& plan, const Outcome& outcome) {
  std::vector<std::string> lines(outcome.rows.size() + 2);
  for (size_t column = 0; column < plan.result_schema.size(); ++column) {
    std::vector<std::string> cells{shown({plan.result_schema[column].name}, ""), ""};
    for (const auto& row : outcome.rows) cells.push_back(shown(row[column], plan.result_schema[column].type));
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    cells[1].assign(width, '-');
    for (size_t i = 0; i < lines.size(); ++i) lines[i] += fmt::format("{:{}}  ", cells[i], width);
  }
  return fmt::format("{}\n{} rows; peak state {} bytes, {}", fmt::join(lines, "\n"), outcome.rows.size(),
                     peak_of(outcome), bound_text(plan.memory.bytes));
}

std::string as_actuals(const Plan& plan, const Outcome& outcome) {
  auto stages = nlohmann::ordered_json::array();
  for (const Stage& stage : plan.stages) {
    const StageReport& report = outcome.stages.at(stage.id);
    std::vector<std::string> columns;
    columns.reserve(stage.schema.size());
    for (const auto& column : stage.schema) columns.push_back(column.name);
    stages.push_back(
        {{"id", stage.id}, {"columns", columns}, {"rows", report.rows}, {"peakStateBytes", report.peak_state_bytes}});
  }
  return nlohmann::ordered_json{{"version", 1}, {"stages", stages}}.dump();
}

std::string as_analysis(const Plan& plan, const Outcome& outcome, int workers) {
  std::string text;
  int64_t exchanged = 0;
  for (const Stage& stage : std::views::reverse(plan.stages)) {
    const StageReport& report = outcome.stages.at(stage.id);
    text += fmt::format("Stage {} ({}): {} rows, ", stage.id, stage.parallel ? "parallel" : "once", report.rows);
    text += stage.estimated_rows ? fmt::format("estimated {}", *stage.estimated_rows)
                                 : "no estimate (plan with --estimates)";
    std::optional<int64_t> bound = 0;
    for_each_node(stage.root, [&](const Node& node) {
      if (const auto* aggregate = std::get_if<Aggregate>(&node.op); aggregate != nullptr && bound)
        bound = aggregate->memory.bytes ? std::optional(*bound + *aggregate->memory.bytes) : std::nullopt;
    });
    text += bound == 0 ? "\n" : fmt::format("; peak state {} bytes, {}\n", report.peak_state_bytes, bound_text(bound));
    describe(stage.root, 1, text);
    for (const Stage::Input& input : stage.inputs) {
      const int copies = input.distribution == "broadcast" ? workers : input.distribution == "local" ? 0 : 1;
      const int64_t bytes = copies * outcome.stages.at(input.stage).bytes;
      text += fmt::format("  Exchange {} from stage {}: {} bytes\n", input.distribution, input.stage, bytes);
      exchanged += bytes;
    }
  }
  return text + fmt::format("{} bytes exchanged; peak state {} bytes, {}", exchanged, peak_of(outcome),
                            bound_text(plan.memory.bytes));
}

}  // namespace engine
