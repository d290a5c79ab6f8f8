#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tufa::cli {

enum ExitStatus : int { planned = 0, refused = 1, misused = 2 };

struct Arguments {
  std::string command;
  std::vector<std::string> inputs;  // Files, or - for standard input.
  std::vector<std::string> queries;
  std::vector<std::string> catalogs;
  std::vector<std::string> configs;
  std::vector<std::string> settings;
  std::string cluster_config;
  std::string query_log;
  std::string format = "text";
  std::string input_format = "sql";
  std::string substrait_target;
  std::string stage_folder;
  std::string dialect;  // Also a cube's writer.
  std::vector<std::string> readers;
  std::vector<std::string> sketches;
  std::vector<std::string> sketch_tables;
  std::vector<std::string> logs;
  size_t most_cubes = 5;
  std::string phase;
  std::string why_not;
  std::string color = "auto";
  std::optional<size_t> width;
  std::vector<std::string> other_catalogs;
  std::vector<std::string> other_configs;
  std::vector<std::string> other_settings;
  std::string filter;
  std::string junit;
  std::vector<std::string> failing_warnings;  // Codes, or "all".
  std::vector<std::string> ignored_warnings;
  std::vector<std::string> tables;
  std::optional<int64_t> sample_rows;
  bool from_pg_stats = false;
  bool list_skipped = false;
  bool trace = false;
  bool estimates = false;
  std::string actuals;
  bool metrics = false;
  bool summary = false;
  bool update = false;

  bool wants_json() const { return format == "json" || command == "plan"; }
};

// Returns the exit status where there is nothing more to do: after help, or a mistake.
std::optional<int> parse_arguments(int argc, char** argv, Arguments& into);

}  // namespace tufa::cli
