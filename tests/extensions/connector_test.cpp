#include <random>

#include "tests/extensions/database.h"

namespace tufa::test {
namespace {

using Filtering = Connector::Filtering;
using Path = std::vector<std::string>;

// It has every table but teams, and takes all that it is offered.
Connector willing_connector() {
  return {.name = "remote",
          .tables = [](const Path& path) { return path.back() != "teams" ? std::optional(path) : std::nullopt; },
          .filters = [](const Expression& /*conjunct*/, const Operator& /*rows*/) { return Filtering::Exact; },
          .absorbs = [](const Operator& /*top*/) { return true; },
          .dialect = Dialect::DuckDb};
}

Planner planner_over(const Connector& connector, const std::string& properties = "") {
  Catalog catalog = company();
  catalog.add_connector(connector).value();
  return planner_with(properties, catalog);
}

const std::vector<std::string>& federated_queries() {
  static const std::vector<std::string> queries{
      "SELECT COUNT(*) FROM people",
      "SELECT 1 FROM people, teams",
      "SELECT UPPER(name) FROM people WHERE salary > 0 AND team IN (1, 2) ORDER BY id DESC LIMIT 2 OFFSET 1",
      "SELECT manager, COUNT(DISTINCT salary), MAX(name) FROM people GROUP BY ROLLUP (manager) HAVING COUNT(*) > 1",
      R"(SELECT name, title, who FROM people p JOIN teams t ON p.team = t.team JOIN grants g ON g.who = p.manager AND
         g.team <> t.team WHERE id > 1)",
      "SELECT name, who FROM people p FULL JOIN grants g ON p.team = g.team AND who = 'lee'",
      "SELECT name FROM people WHERE team NOT IN (SELECT team FROM grants WHERE who = 'lee')",
      "SELECT title, (SELECT SUM(salary) FROM people WHERE team = t.team AND id <> 4) FROM teams t",
      "SELECT id FROM (SELECT * FROM people WHERE manager = 'kim' AND id < 7) WHERE CAST(code AS INTEGER) > 7",
      "SELECT a.team, b.paid FROM totals a JOIN totals b ON a.team < b.team",
      R"(SELECT name, RANK() OVER (ORDER BY salary) FROM people UNION ALL SELECT who, team FROM grants ORDER BY 2, 1
         LIMIT 4)",
      "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT team + 1 FROM r JOIN grants ON team = n) SELECT * FROM r"};
  return queries;
}

TEST(Connectors, GiveTheRightRowsWhateverTheyAnswer) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    std::mt19937 random(seed);
    Connector connector = willing_connector();
    if (seed > 0) {
      connector.filters = [&](const Expression& /*conjunct*/, const Operator& /*rows*/) {
        return static_cast<Filtering>(random() % 3);
      };
      connector.absorbs = [&](const Operator& /*top*/) { return random() % 3 != 0; };
    }
    connector.is_parallel = seed % 2 == 1;
    const Planner planner = planner_over(connector, seed == 4 ? "skipPlannerRules=PushIntoConnectors" : "");
    for (const std::string& sql : federated_queries()) company_database().expect_rows_of(planner.plan(sql), sql);
    // The join guards the cast.
    company_database().expect_rows(
        planner.plan(
            "SELECT id FROM people p JOIN grants g ON p.team = g.team AND who = 'kim' WHERE CAST(code AS INTEGER) > 7"),
        {"2"});
  }
}

TEST(Connectors, KeepTheCaseOfAQuotedName) {
  Catalog catalog;
  catalog.add_ddl("CREATE TABLE Shop.\"Orders\" (x INTEGER)").value();
  catalog.add_connector(willing_connector()).value();
  const std::string text = Planner(catalog).plan("SELECT x FROM orders").value().to_text().value();
  EXPECT_NE(text.find("FROM \"shop\".\"Orders\""), std::string::npos) << text;
}

TEST(Connectors, OnlyAnExactConjunctLeavesThePlan) {
  Connector connector = willing_connector();
  connector.filters = [](const Expression& conjunct, const Operator& /*rows*/) {
    return conjunct.name() == "EQUALS" ? Filtering::Exact
           : conjunct.name() == "LIKE" ? Filtering::Inexact
                                       : Filtering::No;
  };
  connector.dialect.reset();
  EXPECT_EQ(planner_over(connector)
                .explain("SELECT COUNT(*) AS n FROM people WHERE team = 1 AND name LIKE 'A%' AND id > 0",
                         {.phase = "JOIN_ORDER"})
                .value()
                .text,
            "Result n\n"
            "└─ Aggregate: n := COUNT(*)\n"
            "   └─ Filter name LIKE 'A%' AND id > 0\n"
            "      └─ Connector remote [team, name, id]\n"
            "         └─ Filter team = 1 AND name LIKE 'A%'\n"
            "            └─ Scan people [team, name, id]\n");
}

TEST(Connectors, JoinTheirOwnTablesThoughAnotherIsWrittenBetween) {
  const Planner planner = planner_over(willing_connector());
  const std::vector<Json> scans = nodes_of(json_of(planner, federated_queries()[4]), "ConnectorScan");
  ASSERT_EQ(scans.size(), 1);
  EXPECT_THAT(scans[0]["sql"].get<std::string>(), HasSubstr("JOIN \"grants\""));
  EXPECT_EQ(nodes_of(json_of(planner, "SELECT id, who FROM people, grants"), "ConnectorScan").size(), 2)
      << "a product is not offered";
}

TEST(Connectors, AreOfferedNothingVolatileOrBeyondTheirDialect) {
  Connector connector = willing_connector();
  connector.dialect = Dialect::Postgres;
  connector.tables = [](const Path& path) { return Path{"hr", "Staff_" + path.back()}; };
  const Json plan = json_of(planner_over(connector),
                            "SELECT id FROM people WHERE id > 2 AND RANDOM() < 0.5 AND LEVENSHTEIN(name, 'Al') < 2");
  EXPECT_EQ(nodes_of(plan, "ConnectorScan").at(0)["sql"],
            R"(SELECT t1."id", t1."name" FROM "hr"."Staff_people" AS t1 WHERE t1."id" > 2)");
}

TEST(Connectors, APushedQueryTakesNewLiteralsFromTheCache) {
  const Planner planner = planner_over(willing_connector(), "query.plan.cache.enabled=true");
  planner.plan("SELECT id FROM people WHERE name = 'Ann'").value();
  const Plan plan = planner.plan("SELECT id FROM people WHERE name = 'O''Neil'").value();
  EXPECT_TRUE(plan.from_cache());
  const auto scan = plan.view().stages[0].root.as<view::ConnectorScan>();
  EXPECT_THAT(std::string(scan.sql), HasSubstr("'O''Neil'"));
  EXPECT_EQ(scan.pushed.output.size(), 1);
  const std::string json = plan.to_json().value();
  EXPECT_EQ(physical::Plan::from_json(json).value().to_json().value(), json);
  EXPECT_EQ(plan.to_physical().value().to_json().value(), json);
}

TEST(Connectors, AnyChangeOfTheCatalogAsksThemAgain) {
  Planner planner = planner_over(willing_connector(), "query.plan.cache.enabled=true");
  planner.plan("SELECT id FROM people").value();
  EXPECT_TRUE(planner.plan("SELECT id FROM people")->from_cache());
  Catalog changed = planner.catalog();
  changed.add_ddl("CREATE TABLE unrelated (a INT)").value();
  planner.set_catalog(changed);
  EXPECT_FALSE(planner.plan("SELECT id FROM people")->from_cache());
}

TEST(Connectors, AHandleThatReadsALiteralIsNotReusedForAnother) {
  Connector connector = willing_connector();
  connector.handle = [](const Operator& pushed) {
    return std::get<std::string>(pushed.conjuncts()[0].args()[1].value());
  };
  const Planner planner = planner_over(connector, "query.plan.cache.enabled=true");
  for (const std::string name : {"Ann", "Bo", "Ann"})
    EXPECT_EQ(nodes_of(json_of(planner, "SELECT id FROM people WHERE name = '" + name + "'"), "ConnectorScan")
                  .at(0)["handle"],
              name);
}

TEST(Connectors, TheirEstimatesChooseTheJoin) {
  for (const double rows : {1e9, 10.0}) {
    Connector connector = willing_connector();
    connector.is_parallel = true;
    connector.estimated_rows = [&](const Operator& /*pushed*/) { return rows; };
    const std::string text = text_of(planner_over(connector), "SELECT name, title FROM people JOIN teams USING (team)");
    EXPECT_EQ(::testing::Matches(::testing::ContainsRegex("broadcast[^\n]*\n[^\n]*Connector"))(text), rows < 100)
        << text;
  }
}

TEST(Connectors, PrunePartitionsAndKeepThePlanWhileThoseStayTheSame) {
  Connector connector{.name = "lake", .tables = willing_connector().tables};
  connector.partitions = [](const Operator& rows) {
    Path years;
    for (int year = 2019; year < 2025; ++year) {
      if (rows.may_overlap("hired", {fmt::format("{}-01-01", year), fmt::format("{}-01-01", year + 1)}))
        years.push_back(std::to_string(year));
    }
    return years;
  };
  const Planner planner = planner_over(connector, "query.plan.cache.enabled=true");
  const auto years_for = [&](const std::string& condition) {
    const Plan plan = planner.plan("SELECT id FROM people WHERE " + condition).value();
    std::string text = plan.to_text().value();
    const size_t start = text.find("partitions ");
    return (start == std::string::npos ? "none" : text.substr(start + 11, text.find('\n', start) - start - 11)) +
           (plan.from_cache() ? " cached" : "");
  };
  EXPECT_EQ(years_for("hired >= '2023-03-01'"), "2023, 2024");
  EXPECT_EQ(years_for("hired >= '2023-04-01'"), "2023, 2024 cached");
  EXPECT_EQ(years_for("hired >= '2024-01-01'"), "2024");
  EXPECT_EQ(years_for("hired < '2020-01-01'"), "2019");
  EXPECT_EQ(years_for("hired <= '2020-01-01'"), "2019, 2020");
  EXPECT_EQ(years_for("hired IN ('2020-05-01', '2022-05-01') OR '2024-06-01' < hired"), "2020, 2022, 2024");
  EXPECT_EQ(years_for("hired > '2024-01-01' OR id = 1"), "2019, 2020, 2021, 2022, 2023, 2024");
  EXPECT_EQ(years_for("hired > '2030-01-01'"), "none");
}

TEST(Connectors, CanReadTheRangeOfAColumn) {
  std::string seen;
  Connector connector{.name = "lake", .tables = willing_connector().tables};
  connector.partitions = [&](const Operator& rows) {
    const ValueRange range = rows.range_of("id");
    const auto text = [](const Constant& end) {
      return end.index() == 0 ? "" : std::to_string(std::get<int64_t>(end));
    };
    seen = fmt::format("{}{}..{}{}", range.includes_low ? '[' : '(', text(range.low), text(range.high),
                       range.includes_high ? ']' : ')');
    return std::nullopt;
  };
  for (const auto& [condition, range] : {std::pair("id > 2 AND id <= 9 AND id >= 1", "(2..9]"),
                                         {"id IN (7, 3, 5)", "[3..7]"},
                                         {"id < 4 OR id = 4", "[..4]"},
                                         {"(id > 1 AND id < 3) OR id = 8", "(1..8]"},
                                         {"id + 1 > 3", "[..]"}}) {
    planner_over(connector).plan(std::string("SELECT name FROM people WHERE ") + condition).value();
    EXPECT_EQ(seen, range) << condition;
  }
}

}  // namespace
}  // namespace tufa::test
