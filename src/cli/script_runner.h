#pragma once

#include <tufa/script.h>

namespace tufa::cli {

// The text to print for a query, or the error.
using Answer = std::function<Result<std::string>(const std::string& sql)>;

// Gives a script's queries to a command, and applies its other statements to the catalog.
struct ScriptRunner {
  std::vector<Planner*> planners;  // A statement changes the catalogs of all, or of none.
  bool designs_cubes = false;      // The command takes CREATE MATERIALIZED VIEW, and no CREATE TABLE AS.
  bool answers_views = false;      // The command also gets each CREATE VIEW, before it is applied.
  bool lacks_catalog = false;      // The command works without one, so it gets the DDL that cannot be applied.

  // Empty text for a statement that the command does not get.
  Result<std::string> run(const std::string& statement, const Answer& answer) const;
};

}  // namespace tufa::cli
