#include <tufa/tufa_c.h>

#include "base/files.h"
#include "examples/prefix_rule.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

TEST(TableProvider, IsAskedOnceAndOnlyForWhatIsNamed) {
  std::vector<std::string> asked;
  Catalog catalog = shop();
  catalog.set_table_provider([&](const std::vector<std::string>& path) -> std::optional<TableDefinition> {
    asked.push_back(path.back());
    if (path.back() == "broken") throw std::runtime_error("the store is down");
    if (path.back() == "missing") return std::nullopt;
    return TableDefinition{.columns = {{"id", "BIGINT", false}}, .unique_keys = {{"id"}}, .rows = 3};
  });
  const Planner planner(catalog);
  EXPECT_THAT(text_of(planner, "SELECT DISTINCT order_id FROM orders JOIN Tiny ON id = customer_id"),
              testing::AllOf(HasSubstr("broadcast"), Not(HasSubstr("Aggregate"))));
  EXPECT_TRUE(planner.plan("TABLE tiny"));
  EXPECT_THAT(asked, ElementsAre("tiny"));
  EXPECT_THAT(error_of(planner.plan("TABLE missing")), HasSubstr("UNKNOWN_TABLE"));
  EXPECT_THAT(error_of(planner.plan("TABLE broken")),
              HasSubstr("cannot get table broken: in the table provider: the store is down"));
}

TEST(ScanAbilities, DecideWhatMovesIntoAScan) {
  const Planner planner = planner_with(
      "", shop(R"({"tables": {"products": {"scan": {"filters": ["equals"], "columns": false, "limit": true}}}})"));
  const Json scan =
      nodes_of(json_of(planner, "SELECT title FROM products WHERE category = 'toys' LIMIT 2 OFFSET 1"), "Scan")[0];
  EXPECT_EQ(scan["columns"].size(), 4U);
  EXPECT_EQ(scan["filter"]["args"][0]["column"], 2);
  EXPECT_EQ(scan["limit"]["literal"], "3");
  for (const std::string rest : {"WHERE price > 1 LIMIT 2", "ORDER BY price LIMIT 2"}) {
    EXPECT_EQ(nodes_of(json_of(planner, "SELECT title FROM products " + rest), "Scan")[0].size(), 4U) << rest;
  }
}

TEST(OwnFunctions, AreTypedSplitAndBounded) {
  Catalog catalog = shop();
  catalog.add_function(ScalarFunction{"noise", {"DOUBLE"}, "DOUBLE", true}).value();
  catalog.add_function(AggregateFunction{"top_k", {"VARCHAR"}, "VARCHAR ARRAY", "SPACE_SAVING", "VARBINARY", 900})
      .value();
  catalog.add_function(AggregateFunction{"everything", {"BIGINT"}, "VARCHAR"}).value();
  const Planner planner = planner_with("", catalog);
  const std::vector<Json> halves =
      nodes_of(json_of(planner, "SELECT TOP_K(page) FROM visits WHERE noise(latency_ms) > 0"), "Aggregate");
  EXPECT_EQ(halves.at(0)["calls"][0]["intermediate"], "SPACE_SAVING");
  EXPECT_EQ(halves.at(1)["calls"][0]["type"], "VARCHAR ARRAY");
  EXPECT_EQ(halves.at(1)["memory"]["bytes"], 900);
  EXPECT_THAT(text_of(planner, "SELECT everything(millis) FROM visits"),
              testing::AllOf(HasSubstr("DIRECT"), HasSubstr("unbounded")));
  EXPECT_THAT(error_of(planner.plan("SELECT noise(day) FROM visits")), HasSubstr("expected NOISE(DOUBLE)"));
  EXPECT_THAT(error_of(catalog.add_function(ScalarFunction{"upper", {}, "INT"})), HasSubstr("already"));
  EXPECT_THAT(error_of(catalog.add_function(ScalarFunction{"f(); --", {}, "INT"})), HasSubstr("not a word"));
}

TEST(OwnRules, AreSwitchedByNameAndGuardTheCache) {
  Planner planner = planner_with("query.plan.cache.enabled=true");
  Rule rule = prefix_rule();
  rule.on_by_default = false;
  planner.add_rule(rule).value();
  const auto plan_of = [&](const std::string& options, const std::string& pattern) {
    return text_of(planner, options + "SELECT 1 FROM visits WHERE page LIKE '" + pattern + "'");
  };
  const std::string use = "SET usePlannerRules = 'LikeToPrefix';";
  EXPECT_THAT(plan_of("", "a%"), HasSubstr("LIKE"));
  EXPECT_THAT(plan_of(use, "a%"), HasSubstr("STARTS_WITH(page, 'a')"));
  EXPECT_THAT(plan_of(use, "%b"), HasSubstr("LIKE '%b'"));
  EXPECT_THAT(plan_of(use + "SET skipPlannerRules = 'MergeFilters, LikeToPrefix';", "a%"), HasSubstr("LIKE"));
  EXPECT_THAT(error_of(planner.set_settings(settings("usePlannerRules=LikeToPrefx"))),
              HasSubstr("did you mean LikeToPrefix?"));
  EXPECT_THAT(error_of(planner.plan("SET skipPlannerRules = 'UnnestSubquery'; SELECT 1")),
              HasSubstr("cannot be skipped"));
}

TEST(OwnRules, AreHeldToTheContracts) {
  const auto outcome = [](const Rule& rule) {
    Planner planner(shop());
    if (const Result<void> added = planner.add_rule(rule); !added) return error_of(added);
    const Result<Plan> plan = planner.plan("SELECT DISTINCTCOUNT(page) FROM visits");
    return plan ? plan->to_text().value() : error_of(plan);
  };
  const auto to_hll = [](const Operator& aggregate, Rewriter& rewriter) {
    return aggregate.functions()[0] == "DISTINCTCOUNT" ? rewriter.with_function(aggregate, 0, "DISTINCTCOUNTHLL")
                                                       : rewriter.decline("done");
  };
  EXPECT_THAT(outcome({"Mine", "BASIC", "Aggregate", to_hll, true}), HasSubstr("DISTINCTCOUNTHLL(partial"));
  EXPECT_THAT(outcome({"Mine", "PRUNE", "Aggregate", to_hll, true}), HasSubstr("only in BASIC"));
  EXPECT_THAT(outcome({"Mine", "PRUNE", "Aggregate", to_hll}),
              HasSubstr("BAD_RULE: in rule Mine: it changes an aggregate function"));
  EXPECT_THAT(outcome({"Mine", "PRUNE", "Aggregate", [](const Operator& node, Rewriter&) { return node.inputs()[0]; }}),
              HasSubstr("BAD_RULE: Mine lost a column"));
  EXPECT_THAT(outcome({"Mine", "POST_LOGICAL", "Scan", [](const Operator& node, Rewriter&) { return node; }}),
              HasSubstr("BAD_RULE: the rule Mine does not settle"));
  EXPECT_THAT(outcome({"Mine", "PRUNE", "Sorter", to_hll}), HasSubstr("no operator Sorter"));
}

TEST(PhysicalPlan, ReadsBackToTheSameBytes) {
  const Planner planner = planner_with("use.approximate.function=true\nmaxAggregationBytes=5",
                                       Catalog::load(TUFA_SOURCE_DIR "/tests/rows/schema.sql").value());
  std::vector<std::string> queries =
      fuzz::statements_of(core::read_file(TUFA_SOURCE_DIR "/tests/rows/queries.sql"), 1 << 20);
  queries.emplace_back("SET other = 'é'; SELECT /*+ x */ 1 FROM loose WHERE a = ?");
  for (const std::string& sql : queries) {
    const Plan plan = planner.plan(sql).value();
    EXPECT_EQ(plan.to_physical(Dialect::DuckDb).value().to_json().value(), plan.to_json(Dialect::DuckDb).value())
        << sql;
  }
}

TEST(PhysicalPlan, Version1StillOpensAndOtherTextIsRefused) {
  const std::string stored = core::read_file(TUFA_SOURCE_DIR "/tests/formats/plan-1.json");
  EXPECT_EQ(physical::Plan::from_json(stored).value().to_json().value() + "\n", stored);
  EXPECT_THAT(error_of(physical::Plan::from_json(stored.substr(0, 99))), HasSubstr("not valid JSON"));
  EXPECT_THAT(error_of(physical::Plan::from_json(R"({"version": 2})")), HasSubstr("version"));
}

TEST(CApi, ReturnsErrorsAsJson) {
  const auto taken = [](char* json) {
    std::string copy = json != nullptr ? json : "NULL";
    tufa_free(json);
    return copy;
  };
  tufa_planner* planner = tufa_create();
  EXPECT_EQ(taken(tufa_add_catalog(planner, "CREATE TABLE t (x INT)")), "NULL");
  EXPECT_THAT(taken(tufa_configure(planner, "nope", "1")), HasSubstr(R"("code":"BAD_SETTING")"));
  EXPECT_THAT(taken(tufa_plan_json(planner, "SELECT x FROM t")), HasSubstr("resultSchema"));
  EXPECT_THAT(taken(tufa_plan_json(planner, "SELECT y FROM t")), HasSubstr("UNKNOWN_COLUMN"));
  EXPECT_THAT(taken(tufa_plan_json(nullptr, nullptr)), HasSubstr("is NULL"));
  tufa_destroy(planner);
}

TEST(Goldens, DoNotChangeWhenATableGainsAColumn) {
  const auto plan_over = [](const std::string& columns) {
    Catalog catalog;
    catalog.add_ddl("CREATE TABLE t (" + columns + ")").value();
    const std::string sql = "SELECT a.x, COUNT(*) FROM t a JOIN t b ON a.x = b.y GROUP BY 1";
    return text_of(Planner(catalog), sql) + json_of(Planner(catalog), sql).dump();
  };
  EXPECT_EQ(plan_over("x INT, y INT"), plan_over("count INT, x INT, z DATE, y INT"));
}

}  // namespace
}  // namespace tufa::test
