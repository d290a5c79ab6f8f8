// tufa-run: a small engine for tufa's plans. docs/runtime.md walks through it.
#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "report.h"

namespace engine {
namespace {

// A plan is one line, or indented between a line with { and a line with }.
std::optional<std::string> next_plan(std::istream& in) {
  std::string plan;
  for (std::string line; std::getline(in, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    const bool ends = plan.empty() ? !line.empty() && line != "{" : line == "}";
    plan += line;
    if (ends) return plan;
  }
  return plan.empty() ? std::nullopt : std::optional(plan);
}

tufa::physical::Plan read_plan(const std::string& text) {
  tufa::Result<tufa::physical::Plan> plan = tufa::physical::Plan::from_json(text);
  if (plan) return std::move(plan).value();
  // The planner's own refusal keeps its place in the stream.
  const auto json = nlohmann::json::parse(text, nullptr, false);
  if (!json.contains("error")) throw Failure{plan.error()};
  const nlohmann::json& error = json["error"];
  throw Failure{{.code = error.value("code", ""),
                 .message = error.value("message", ""),
                 .hint = error.value("hint", ""),
                 .line = error.value("line", 0U),
                 .column = error.value("column", 0U),
                 .length = error.value("length", 0U)}};
}

// Otherwise the database would take the number of a closed stream, and be read as the plans.
void reserve_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0 && open("/", O_PATH) != stream)
      fail("IO_ERROR", "cannot reserve a closed standard stream");
  }
}

void check_streams() {
  if (!std::cout.flush() || !std::cerr) fail("IO_ERROR", "cannot write the output");
  if (std::ferror(stdin) != 0) fail("IO_ERROR", "cannot read standard input");
}

int serve(Cluster& cluster, int workers, bool analyzes, const std::string& actuals) {
  const bool is_for_person = analyzes || isatty(STDOUT_FILENO) == 1;
  int status = 0;
  while (const std::optional<std::string> text = next_plan(std::cin)) {
    check_streams();
    tufa::Error error;
    try {
      const tufa::physical::Plan plan = read_plan(*text);
      const Outcome outcome = cluster.run(plan, analyzes || !actuals.empty());
      if (!actuals.empty() && !(std::ofstream(actuals) << as_actuals(plan, outcome) << '\n' << std::flush))
        fail("IO_ERROR", "cannot write " + actuals);
      std::cout << (analyzes        ? as_analysis(plan, outcome, workers)
                    : is_for_person ? as_table(plan, outcome)
                                    : as_json(plan, outcome))
                << '\n'
                << std::flush;
      continue;
    } catch (const Failure& failure) {
      error = failure.error;
    } catch (const std::exception& exception) {
      error = {"BAD_PLAN", exception.what()};
    }
    (is_for_person ? std::cerr << error.to_string() : std::cout << error.to_json()) << '\n' << std::flush;
    status = 1;
  }
  check_streams();
  return status;
}

}  // namespace
}  // namespace engine

int main(int argc, char** argv) try {
  engine::reserve_closed_streams();
  CLI::App app("Runs the JSON plans of `tufa plan --sql duckdb`, read from standard input, on a DuckDB database.",
               "tufa-run");
  std::string database;
  std::string layout;
  int workers = 4;
  bool analyzes = false;
  std::string actuals;
  app.add_option("--database", database, "A DuckDB database, which is only read")->required()->check(CLI::ExistingFile);
  app.add_option("--workers", workers, "Threads, each with a share of every table")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  app.add_option("--layout", layout,
                 "A JSON catalog with partitionedBy or replicated, for stored plans that do not state them")
      ->check(CLI::ExistingFile);
  app.add_flag("--analyze", analyzes, "Print the plan with actual rows, bytes exchanged and peak state");
  app.add_option("--actuals", actuals, "Write those figures of the last plan to this file, for tufa explain --actuals");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 && std::cout.flush() ? 0 : 2;
  }
  engine::Cluster cluster(
      database, workers,
      layout.empty() ? nlohmann::json::object() : nlohmann::json::parse(std::ifstream(layout), nullptr, true, true));
  return engine::serve(cluster, workers, analyzes, actuals);
} catch (const engine::Failure& failure) {
  std::fprintf(stderr, "%s\n", failure.error.message.c_str());
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
