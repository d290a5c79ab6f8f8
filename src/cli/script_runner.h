#pragma once

#include <tufa/script.h>

#include <list>

namespace tufa::cli {

// The text to print for a query, or the error.
using Answer = std::function<Result<std::string>(const std::string& sql)>;

// Gives a script's queries to a command, and applies its other statements to the catalog.
class ScriptRunner {
 public:
  explicit ScriptRunner(Planner& planner) { add_planner(planner); }

  // A statement changes the catalogs of all, or of none.
  void add_planner(Planner& planner) { targets_.emplace_back().planner = &planner; }
  // Empty text for a statement that the command does not get.
  Result<std::string> run(const std::string& statement, const Answer& answer);
  // A SET does not reach into the next file.
  void end_file() { options_ = {}; }

  bool designs_cubes = false;  // The command takes CREATE MATERIALIZED VIEW, and no CREATE TABLE AS.
  bool answers_views = false;  // The command also gets each CREATE VIEW, before it is applied.
  bool answers_all = false;    // The command gets every statement, and DDL that cannot be applied is no error.

 private:
  struct Target {
    Planner* planner = nullptr;
    Transaction transaction;
  };

  Result<std::string> run_with_options(const std::string& sql, const Answer& answer);
  Result<void> apply(const std::string& sql);

  std::list<Target> targets_;
  PendingOptions options_;
};

}  // namespace tufa::cli
