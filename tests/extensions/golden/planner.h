#pragma once

#include <tufa/tufa.h>

namespace tufa::test {

// It has a policy on `people`, a table function, and a connector for `remote` that takes equalities and aggregates.
inline Planner extended_planner() {
  Catalog catalog;
  catalog
      .add_ddl(
          "CREATE TABLE people (id INTEGER, ssn VARCHAR, team INTEGER); CREATE TABLE remote (a INTEGER, b INTEGER); "
          "CREATE TABLE teams (team INTEGER)")
      .value();
  catalog.add_function(TableFunction{"up_to", {"INTEGER"}, {{"n", "INTEGER"}}}).value();
  const auto tables = [](const std::vector<std::string>& path) {
    return path.back() == "remote" ? std::optional(path) : std::nullopt;
  };
  const auto filters = [](const Expression& conjunct, const Operator& /*rows*/) {
    return conjunct.name() == "EQUALS" ? Connector::Filtering::Exact : Connector::Filtering::No;
  };
  catalog
      .add_connector({.name = "store",
                      .tables = tables,
                      .filters = filters,
                      .absorbs = [](const Operator& top) { return top.name() == "Aggregate"; },
                      .partitions = [](const Operator& /*rows*/) { return std::vector<std::string>{"p1"}; },
                      .handle = [](const Operator& pushed) { return pushed.name(); },
                      .dialect = Dialect::Postgres})
      .value();
  Planner planner(catalog, Settings::parse("validatePlan=true").value());
  planner.set_policy_provider([](const std::string& /*user*/, const std::vector<std::string>& table) {
    return table.back() == "people" ? Policy{"team = 1", {{"ssn", "RIGHT(ssn, 4)"}}} : Policy();
  });
  return planner;
}

}  // namespace tufa::test
