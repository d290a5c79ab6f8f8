#pragma once

#include <tufa/tufa.h>

#include <cerrno>
#include <fstream>
#include <functional>

#include "cli/arguments.h"
#include "cli/query.h"
#include "cli/script_runner.h"

namespace tufa::cli {

// Ends the program with the status `misused`.
struct UsageError {
  Error error;
};

[[noreturn]] void fail_io(const std::string& what, int cause = errno);

template <class T>
T or_exit(const Result<T>& result) {
  if (!result) throw UsageError{result.error()};
  return result.value();
}

// Takes KEY=VALUE.
Result<void> set_pair(Settings& settings, const std::string& pair);

// Tells on standard error what was skipped, and of each table that cannot be used.
Result<void> add_catalog_file(Catalog& catalog, const std::string& path, const Settings& settings, bool lists_skipped);

// With the catalog and the process's settings that the flags give.
Planner make_planner(const Arguments& arguments);

// Calls `use` with the bytes of a file, or of standard input for -, as they arrive. It stops once there were more than
// `most_bytes`.
void read_input(const std::string& path, const std::function<void(std::string_view)>& use,
                size_t most_bytes = SIZE_MAX);

// A planner as the flags configure it, and the queries that they name.
class Session {
 public:
  explicit Session(const Arguments& given);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // Answers each statement as it arrives.
  void for_each_statement(const Answer& answer);
  // The same; or with --from substrait, each file.
  void for_each_query(const std::function<Result<std::string>(const Query&)>& answer);
  // The same for one script in memory.
  void run_script(std::string_view text, const std::string& file, const Answer& answer);
  // Prints the meters if asked, and gives the exit status.
  int finish() const;

  // A planner like this one, but for whether it has a plan cache.
  Planner planner_with_cache(bool enabled) const;

  const Arguments& arguments;
  Planner planner;
  ScriptRunner script{planner};

 private:
  void drain(StatementReader& reader, const std::string& file, const Answer& answer);
  void reload_cluster_config();
  void open_query_log();
  void report(const Error& error);

  Settings cluster_;
  std::string last_reload_error_;
  std::ofstream log_;
  std::optional<int> log_failure_;  // The errno of a record that was not written.
  bool any_refused_ = false;
};

// Adds the line end. JSON is indented on a terminal.
void print(const std::string& text, bool is_json);
// Ends the program if anything given to standard output was not written.
void flush_output();

}  // namespace tufa::cli
