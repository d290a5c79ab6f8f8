#include "cluster.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <future>
#include <nlohmann/json.hpp>
#include <numeric>

#include "functions.h"
#include "memory_limits.h"

namespace engine {
namespace {

using fmt::format;
using namespace tufa::physical;

std::string lowered(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return text;
}

std::string output_table(int64_t stage, int place) { return format("memory.main.out_{}_{}", stage, place); }

const std::string& sql_of(const Stage& stage) {
  if (!stage.sql) fail("BAD_PLAN", "the plan's stages have no SQL", "plan with --sql duckdb");
  return stage.accumulator_sql ? *stage.accumulator_sql : *stage.sql;
}

// Each column as text, or as lists of text.
std::string as_text(const Plan& plan, const std::string& sql) {
  std::vector<std::string> columns;
  for (const Column& column : plan.result_schema) {
    std::string_view type = column.type;
    std::string target = "VARCHAR";
    for (; type.ends_with(" ARRAY"); type.remove_suffix(6)) target += "[]";
    columns.push_back(format("CAST(#{} AS {})", columns.size() + 1, target));
  }
  return format("SELECT {} FROM ({})", fmt::join(columns, ", "), sql);
}

}  // namespace

Cluster::Cluster(const std::string& database, int workers, const nlohmann::json& layout) : workers_(workers) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(&config.handle);
  // No threads of DuckDB's own, and the joins as they were planned.
  for (const auto& [key, value] : {std::pair("threads", "1"),
                                   {"disabled_optimizers", "join_order,build_side_probe_side"},
                                   {"autoinstall_known_extensions", "false"},
                                   {"temp_directory", ""}})
    duckdb_set_config(config, key, value);
  if (duckdb_open_ext(nullptr, &database_.handle, config, nullptr) != DuckDBSuccess)
    fail("ENGINE_ERROR", "DuckDB does not start");
  for (int place = 0; place <= workers; ++place) places_.emplace_back(database_);
  Connection& once = places_.back();
  register_accumulators(once);
  for (const auto& row : once.query("SELECT DISTINCT lower(function_name) FROM duckdb_functions()"))
    functions_.insert(row[0].text.value_or(""));
  once.execute(format("ATTACH {} AS tufa_data (TYPE duckdb, READ_ONLY); USE tufa_data", quoted(database, '\'')));
  for (int worker = 0; worker < workers; ++worker)
    places_[worker].execute(format("ATTACH ':memory:' AS tufa_worker_{0}; USE tufa_worker_{0}", worker));
  once.execute("SET enable_external_access = false");
  for (const auto& row :
       once.query("SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'tufa_data'"))
    tables_.push_back({row[0].text.value_or(""), row[1].text.value_or("")});
  const nlohmann::json facts = layout.value("tables", nlohmann::json::object());
  for (StoredTable& table : tables_) {
    for (const auto& entry : facts.items()) {
      if (lowered(entry.key()) != lowered(table.name) &&
          lowered(entry.key()) != lowered(format("{}.{}", table.schema, table.name)))
        continue;
      table.given = {entry.value().value("replicated", false),
                     entry.value().value("partitionedBy", std::vector<std::string>())};
    }
    deal_out(table, table.given);
  }
}

void Cluster::deal_out(StoredTable& table, const Layout& layout) {
  std::vector<std::string> keys(std::max<size_t>(layout.partitioned_by.size(), 1), "rowid");
  std::ranges::transform(layout.partitioned_by, keys.begin(), [](const std::string& key) { return quoted(key); });
  table.dealt.reset();
  for (int worker = 0; worker < workers_; ++worker) {
    const std::string share =
        layout.is_replicated ? "TRUE" : format("hash({}) % {} = {}", fmt::join(keys, ", "), workers_, worker);
    places_[worker].execute(
        format("CREATE SCHEMA IF NOT EXISTS {0}; CREATE OR REPLACE VIEW {0}.{1} AS FROM tufa_data.{0}.{1} WHERE {2}",
               engine::quoted(table.schema), engine::quoted(table.name), share));
  }
  table.dealt = layout;
}

// A plan that does not state layouts, as older ones do not, gets those that the cluster was given.
void Cluster::follow_layouts(const Plan& plan) {
  std::vector<const Scan*> scans;
  for (const Stage& stage : plan.stages) {
    for_each_node(stage.root, [&](const Node& node) {
      if (const auto* scan = std::get_if<Scan>(&node.op)) scans.push_back(scan);
    });
  }
  for (StoredTable& table : tables_) {
    std::optional<Layout> stated;
    for (const Scan* scan : scans) {
      const std::vector<std::string>& path = scan->table;
      if (path.empty() || lowered(path.back()) != lowered(table.name) ||
          lowered(path.size() > 1 ? path[path.size() - 2] : "main") != lowered(table.schema))
        continue;
      const Layout own{scan->replicated.value_or(false), scan->partitioned_by.value_or(std::vector<std::string>())};
      if (stated && *stated != own)
        fail("BAD_PLAN", format("the plan takes {} to be laid out in two ways", table.name));
      stated = own;
    }
    const Layout wanted = stated && *stated != Layout() ? *stated : table.given;
    if (stated && table.dealt != wanted) deal_out(table, wanted);
  }
}

void Cluster::check_support(const Stage& stage, const Node& node) const {
  if (node.other_op && std::holds_alternative<Write>(*node.other_op))
    fail("UNSUPPORTED_BY_WORKERS", "the plan writes to a table, and the workers only read their database");
  if (const auto* window = std::get_if<Window>(&node.op)) {
    for (const Call& call : window->calls) {
      if (call.sketch)
        fail("UNSUPPORTED_BY_WORKERS", format("the workers lack {} as a window function", call.function));
    }
  } else if (const auto* aggregate = std::get_if<Aggregate>(&node.op)) {
    for (const Call& call : aggregate->calls) {
      // SQL says some calls in other words. Those that it calls by name must be there.
      const std::string name = lowered(call.function) + (aggregate->mode == "LEAF"    ? "_accumulate"
                                                         : aggregate->mode == "FINAL" ? "_merge"
                                                                                      : "_direct");
      const auto is_called_after = [&](const char* before) {
        return sql_of(stage).find(before + name + "(") != std::string::npos;
      };
      if ((is_called_after(" ") || is_called_after("(")) && !functions_.contains(name))
        fail("UNSUPPORTED_BY_WORKERS", format("the workers lack the function {}", call.function));
    }
  }
}

std::vector<int> Cluster::places_of(const Stage& stage) const {
  std::vector<int> places(stage.parallel ? workers_ : 1);
  std::iota(places.begin(), places.end(), stage.parallel ? 0 : workers_);
  return places;
}

// An exchange: each place reads its part of what the producer's places wrote, serialized states among it.
std::string Cluster::rows_received(const Stage::Input& input, const Plan& plan, int place) const {
  if (input.distribution == "local") return "FROM " + output_table(input.stage, place);
  const auto producer = std::ranges::find(plan.stages, input.stage, &Stage::id);
  if (producer == plan.stages.end()) fail("BAD_PLAN", format("the plan has no stage {}", input.stage));
  std::vector<std::string> keys{input.distribution == "random" ? "rowid" : "0"};
  for (const int64_t ordinal : input.keys.value_or(Ordinals())) {
    // DuckDB may hold a value in a wider type than the plan's, and would hash that otherwise.
    const Column& key = producer->schema.at(ordinal);
    const bool has_plain_type = !key.type.starts_with("ROW") && !key.type.starts_with("NULL");
    keys.push_back(has_plain_type ? format("CAST({} AS {})", quoted(key.name), key.type) : quoted(key.name));
  }
  if (keys.size() > 1) keys.erase(keys.begin());
  const bool is_split = input.distribution == "hash" || input.distribution == "random";
  const std::string share = is_split ? format("hash({}) % {} = {}", fmt::join(keys, ", "), workers_, place) : "TRUE";
  std::vector<std::string> parts;
  for (const int sender : places_of(*producer))
    parts.push_back(format("FROM {} WHERE {}", output_table(input.stage, sender), share));
  return format("{}", fmt::join(parts, " UNION ALL "));
}

// Returns its peak of state. Stages run one after the other, so each has the worker's whole budget.
int64_t Cluster::run_task(const Plan& plan, const Stage& stage, int place, Rows& result) {
  Task task{format("stage {}", stage.id), tufa::runtime::Budget(budget_bytes(plan)), accumulator_limits(plan, stage)};
  Task::current = &task;
  Connection& connection = places_[place];
  try {
    // Tables and not views: over a union, DuckDB would keep each group once for each sender.
    for (const Stage::Input& input : stage.inputs)
      connection.execute(
          format("CREATE OR REPLACE TEMP TABLE {} AS {}", quoted(input.name), rows_received(input, plan, place)));
    const std::string sql = with_size_checks(stage, sql_of(stage));
    if (&stage == &plan.stages.back()) {
      result = connection.query(as_text(plan, sql));
    } else {
      connection.execute(format("CREATE TABLE {} AS {}", output_table(stage.id, place), sql));
    }
    for (const Stage::Input& input : stage.inputs)
      connection.execute("DROP TABLE IF EXISTS temp." + quoted(input.name));
  } catch (const Failure& failure) {
    throw Failure{explained(task.error.value_or(failure.error), plan, task.name)};
  }
  return task.budget.peak();
}

void Cluster::measure(const Stage& stage, StageReport& report) {
  for (const int place : places_of(stage)) {
    const std::string table = output_table(stage.id, place);
    std::string size = "0";
    for (const auto& column :
         places_.back().query(format("SELECT column_name, column_type FROM (DESCRIBE {})", table))) {
      const std::string type = column[1].text.value_or("");
      const char* pattern = type == "BLOB"        ? " + ifnull(octet_length({}), 0)"
                            : type == "VARCHAR"   ? " + ifnull(strlen({}), 0)"
                            : type.ends_with("]") ? " + 8 * ifnull(len({}), 0)"
                                                  : " + 8";
      size += format(fmt::runtime(pattern), quoted(column[0].text.value_or("")));
    }
    const auto totals =
        places_.back().query(format("SELECT count(*)::VARCHAR, sum({})::VARCHAR FROM {}", size, table))[0];
    report.rows += std::stoll(totals[0].text.value_or("0"));
    report.bytes += std::stoll(totals[1].text.value_or("0"));
  }
}

void Cluster::clear() {
  for (const auto& row : places_.back().query("SELECT table_name FROM duckdb_tables() WHERE database_name = 'memory'"))
    places_.back().execute("DROP TABLE memory.main." + quoted(row[0].text.value_or("")));
}

Outcome Cluster::run(const Plan& plan, bool measures) {
  if (plan.parameters)
    fail("UNSUPPORTED_BY_WORKERS", "the plan has parameters, and the workers have no values for them");
  if (plan.stages.empty() || plan.stages.back().parallel)
    fail("BAD_PLAN", "the plan does not end in a stage that runs once");
  for (const Stage& stage : plan.stages)
    for_each_node(stage.root, [&](const Node& node) { check_support(stage, node); });
  clear();
  follow_layouts(plan);
  // The clock is read once for a query.
  std::timespec now{};
  std::timespec_get(&now, TIME_UTC);
  const int64_t micros = int64_t{now.tv_sec} * 1'000'000 + now.tv_nsec / 1000;
  for (auto& place : places_)
    place.execute(format("CREATE OR REPLACE TEMP MACRO now() AS CAST(make_timestamp({}) AS TIMESTAMPTZ)", micros));
  Outcome outcome;
  for (const Stage& stage : plan.stages) {
    std::vector<std::future<int64_t>> tasks;
    for (const int place : places_of(stage))
      tasks.push_back(
          std::async(std::launch::async, [&, place] { return run_task(plan, stage, place, outcome.rows); }));
    StageReport& report = outcome.stages[stage.id];
    for (std::future<int64_t>& task : tasks) report.peak_state_bytes = std::max(report.peak_state_bytes, task.get());
    if (&stage == &plan.stages.back()) {
      report.rows = std::ssize(outcome.rows);
    } else if (measures) {
      measure(stage, report);
    }
  }
  return outcome;
}

}  // namespace engine
