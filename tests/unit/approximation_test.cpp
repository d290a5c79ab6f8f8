#include "rules/driver.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

constexpr const char* switched_on = "use.approximate.function=true\n";
constexpr const char* count_users = "SELECT day, COUNT(DISTINCT user_id) FROM visits GROUP BY day";

Json first_call(const Planner& planner, const std::string& call) {
  return nodes_of(json_of(planner, "SELECT " + call + " FROM visits"), "Aggregate")[0]["calls"][0];
}

std::string level_of(const Planner& planner, const std::string& options) {
  const Json plan = json_of(planner, options + count_users);
  return plan["approximateFunctionApplied"] ? plan["approximations"][0]["level"] : "exact";
}

TEST(Approximation, IsOffUnlessAskedFor) {
  EXPECT_EQ(level_of(planner_with(), ""), "exact");
  EXPECT_EQ(first_call(planner_with(), "DISTINCTCOUNT(user_id)")["function"], "DISTINCTCOUNT");
}

TEST(Approximation, RewritesTheListedCallsAndKeepsTheirTypes) {
  const auto check = [](const std::string& call, const std::string& function) {
    const std::string sql = "SELECT " + call + ", " + call + " + 1 AS more FROM visits";
    EXPECT_EQ(first_call(planner_with(switched_on), call)["function"], function) << call;
    EXPECT_EQ(json_of(planner_with(switched_on), sql)["resultSchema"], json_of(planner_with(), sql)["resultSchema"])
        << call;
  };
  for (const char* call : {"COUNT(DISTINCT page)", "DISTINCTCOUNT(user_id)", "distinctCountMV(tags)"})
    check(call, "DISTINCTCOUNTSMARTHLL");
  for (const char* call : {"PERCENTILE(latency_ms, 99.9)", "PERCENTILEMV(timings, 5)", "PERCENTILE95(millis)",
                           "percentile50mv(timings)"}) {
    check(call, "PERCENTILESMARTTDIGEST");
  }
}

TEST(Approximation, LeavesOtherCallsExact) {
  for (const std::string call :
       {"SUM(DISTINCT millis)", "COUNT(user_id)", "COUNT(DISTINCT tags)", "DISTINCTCOUNTBITMAP(page)",
        "PERCENTILEEST(millis, 5)", "PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY millis)",
        "COUNT(DISTINCT page) OVER ()", "1 IN (SELECT DISTINCT quantity FROM orders)"}) {
    EXPECT_FALSE(planner_with(switched_on).plan("SELECT " + call + " FROM visits")->approximate_function_applied())
        << call;
  }
}

TEST(Approximation, ReachesEveryClause) {
  for (const char* sql :
       {"SELECT day FROM visits GROUP BY day HAVING COUNT(DISTINCT page) > 1",
        "SELECT day FROM visits GROUP BY day ORDER BY PERCENTILE(millis, 9)",
        "SELECT 1 FROM orders WHERE quantity > (SELECT COUNT(DISTINCT page) FROM visits WHERE user_id < customer_id)",
        "WITH t AS (SELECT DISTINCTCOUNT(page) AS n FROM visits) SELECT * FROM t, t u",
        "SELECT COUNT(DISTINCT order_id) FROM orders",
        "SELECT COUNT(DISTINCT page) FROM visits GROUP BY CUBE (day, is_mobile)"}) {
    EXPECT_EQ(json_of(planner_with(switched_on), sql)["approximations"].size(), 1U) << sql;
  }
  EXPECT_EQ(first_call(planner_with(switched_on), "COUNT(DISTINCT page) FILTER (WHERE is_mobile)").count("filter"), 1U);
}

TEST(Approximation, CannotBeRegisteredAfterBasic) {
  core::Rule late = core::builtin_rules()[0];
  ASSERT_EQ(late.name, "ApproximateAggregates");
  late.name = "Late";
  core::RuleSet rules;
  for (const core::Phase phase : {core::Phase::Prune, core::Phase::PostLogical}) {
    late.phases = core::during(phase);
    EXPECT_THROW(rules.add(late), core::Failure);
  }
  late.phases = core::during(core::Phase::Basic);
  EXPECT_NO_THROW(rules.add(late));
}

TEST(Approximation, PassesItsParametersVerbatimAndSaysWhatItDid) {
  const Planner planner =
      planner_with(std::string(switched_on) +
                   "pinot.broker.approximate.function.distinct.count.params=Threshold=10000;log2m=14;dictThreshold=5;");
  const Json plan = json_of(planner, count_users);
  for (const Json& aggregate : nodes_of(plan, "Aggregate")) {
    EXPECT_EQ(aggregate["calls"][0]["params"], "Threshold=10000;log2m=14;dictThreshold=5;");
    EXPECT_EQ(aggregate["calls"][0]["args"].back()["literal"], aggregate["calls"][0]["params"]);
    EXPECT_EQ(aggregate["calls"][0]["intermediate"], "SMART_HLL");
  }
  EXPECT_EQ(plan["approximations"],
            Json::parse(R"json([{"original": "COUNT(DISTINCT user_id)", "function": "DISTINCTCOUNTSMARTHLL",
      "level": "process", "threshold": 10000, "expectedError": 0.008125, "errorKind": "relative standard error"}])json"));
  EXPECT_THAT(text_of(planner, count_users),
              HasSubstr("by the process's config; exact up to 10000 values in a group, then 0.81%"));
  EXPECT_EQ(planner.meters()["APPROXIMATE_FUNCTION_OVERRIDES"], 2);
}

TEST(Approximation, RefusesBadParametersWhenTheyAreSet) {
  Settings kept;
  for (const auto& [value, cause] : std::map<std::string, std::string>{{"treshold=1", "treshold"},
                                                                       {"log2m=30", "from 4 to 21"},
                                                                       {"threshold", "key=value"},
                                                                       {"threshold=1e3", "integer"},
                                                                       {"compression=100", "compression"}}) {
    EXPECT_THAT(error_of(kept.set("approximate.function.distinct.count.params", value)),
                testing::AllOf(HasSubstr("approximate.function.distinct.count.params"), HasSubstr(cause)));
  }
  EXPECT_THAT(error_of(kept.set("approximate.function.percentile.params", "compression=1")), HasSubstr("from 10"));
  EXPECT_EQ(kept, Settings());
  EXPECT_THAT(error_of(planner_with().plan("SELECT DISTINCTCOUNTSMARTHLL(page, 'treshold=1') FROM visits")),
              HasSubstr("treshold"));
}

TEST(Approximation, TheStrongestLevelDecidesInBothDirections) {
  for (const bool wanted : {true, false}) {
    const std::string yes = wanted ? "true" : "false";
    const std::string no = wanted ? "false" : "true";
    const std::string single = "SET useMultistageEngine = false;";
    const auto table_says = [](const std::string& value) {
      return shop(R"({"tables": {"visits": {"useApproximateFunction": )" + value + "}}}");
    };
    Planner planner = planner_with("use.approximate.function=" + no);
    planner.set_cluster_settings(settings("use.approximate.function=" + yes)).value();
    EXPECT_EQ(level_of(planner, single), wanted ? "cluster" : "exact");
    planner.set_cluster_settings(settings("use.approximate.function=" + no)).value();
    planner.set_catalog(table_says(yes));
    EXPECT_EQ(level_of(planner, single), wanted ? "table" : "exact");
    EXPECT_EQ(level_of(planner, ""), wanted ? "exact" : "cluster") << "a table has no say in a multi-stage plan";
    planner.set_catalog(table_says(no));
    EXPECT_EQ(level_of(planner, single + (wanted ? "SET useApproximateFunction = true;"
                                                 : "SET useApproximateFunction = false;")),
              wanted ? "query" : "exact");
  }
}

TEST(SingleStage, ScattersAndGathersOneTable) {
  const Planner planner = planner_with("useMultistageEngine=false");
  const Json stages = json_of(planner, std::string(count_users) + " ORDER BY 2 LIMIT 3")["stages"];
  ASSERT_EQ(stages.size(), 2U);
  EXPECT_EQ(stages[1]["inputs"][0]["distribution"], "singleton");
  EXPECT_THAT(error_of(planner.plan("SELECT 1 FROM orders JOIN products USING (product_id)")),
              HasSubstr("UNSUPPORTED: a join"));
}

TEST(AggregateFamily, HasItsTypesAndFormats) {
  const auto check = [](const std::string& call, const std::string& function, const std::string& type,
                        const std::string& format) {
    EXPECT_EQ(first_call(planner_with(), call)["function"], function);
    EXPECT_EQ(first_call(planner_with(), call)["intermediate"], format) << call;
    EXPECT_EQ(planner_with().plan("SELECT " + call + " FROM visits")->result_schema()[0].type, type) << call;
  };
  check("distinct_count_bitmap(page)", "DISTINCTCOUNTBITMAP", "BIGINT", "ROARING_BITMAP");
  check("DISTINCTCOUNTHLLMV(tags, 10)", "DISTINCTCOUNTHLLMV", "BIGINT", "STREAMLIB_HLL");
  check("DISTINCTCOUNTRAWHLLPLUS(page)", "DISTINCTCOUNTRAWHLLPLUS", "VARCHAR", "STREAMLIB_HLL_PLUS");
  check("DISTINCTCOUNTULL(page)", "DISTINCTCOUNTULL", "BIGINT", "HASH4J_ULL");
  check("DISTINCTCOUNTTHETASKETCH(page, 'nominalEntries=1024')", "DISTINCTCOUNTTHETASKETCH", "BIGINT",
        "DATASKETCHES_THETA");
  check("PERCENTILE(latency_ms, 5)", "PERCENTILE", "INTEGER", "VALUE_LIST");
  check("PERCENTILEEST90(latency_ms)", "PERCENTILEEST", "BIGINT", "PINOT_QDIGEST");
  check("PERCENTILETDIGEST95MV(timings)", "PERCENTILETDIGESTMV", "DOUBLE", "TDUNNING_TDIGEST");
  check("percentileSmartTDigest(timings, 5)", "PERCENTILESMARTTDIGEST", "DOUBLE", "SMART_TDIGEST");
  check("percentileRawKLLMV(timings, 5)", "PERCENTILERAWKLLMV", "VARCHAR", "DATASKETCHES_KLL_DOUBLES");
  check("APPROX_PERCENTILE(latency_ms, 0.99)", "APPROX_PERCENTILE", "DOUBLE", "DATASKETCHES_KLL_DOUBLES");
  const auto schema_of = [](const std::string& name) {
    return planner_with().plan("SELECT " + name + "(page) FROM visits")->result_schema();
  };
  for (const std::string sketch : {"HLL", "HLLPLUS", "ULL"})
    EXPECT_EQ(schema_of("DISTINCTCOUNTSMART" + sketch), schema_of("DISTINCTCOUNT"));
}

TEST(AskingByName, IsOneFunctionOfFixedPrecision) {
  const Planner planner = planner_with();
  const std::string rest = " FILTER (WHERE is_mobile) FROM visits WHERE page <> '/' GROUP BY DATETRUNC('hour', millis)";
  const Json plan = json_of(planner, "SELECT APPROX_COUNT_DISTINCT(user_id)" + rest);
  EXPECT_EQ(plan, json_of(planner, "SELECT COUNT(DISTINCT user_id) APPROXIMATE" + rest));
  EXPECT_EQ(plan["resultSchema"][0]["name"], "approx_count_distinct_p14(user_id)");
  EXPECT_EQ(plan["approximateFunctionApplied"], false);
  const Json whole = json_of(planner, "SELECT APPROX_COUNT_DISTINCT(user_id) FROM visits");
  EXPECT_EQ(nodes_of(whole, "Scan").size(), 1U) << "statistics must not answer it";
  EXPECT_EQ(nodes_of(whole, "Aggregate")[0]["memory"]["bytesPerGroup"], 16 * 1024 + 128);
  EXPECT_THAT(error_of(planner.plan("SELECT APPROX_COUNT_DISTINCT(user_id, 12) FROM visits")), HasSubstr("BAD_CALL"));
  EXPECT_THAT(error_of(planner.plan("SELECT APPROX_PERCENTILE(millis, 95) FROM visits")), HasSubstr("from 0 to 1"));
}

TEST(WorkerSupport, RefusesByNameAndKeepsTheRewriteExact) {
  const Planner planner = planner_with(switched_on, shop(R"({"workerAggregates": ["count", "SUM"]})"));
  EXPECT_THAT(error_of(planner.plan("SELECT COUNT(DISTINCT page) APPROXIMATE FROM visits")),
              HasSubstr("UNSUPPORTED_BY_WORKERS: the workers do not support APPROX_COUNT_DISTINCT"));
  const Plan plan = planner.plan(count_users).value();
  EXPECT_FALSE(plan.approximate_function_applied());
  EXPECT_THAT(plan.warnings(), ElementsAre(HasSubstr("stays exact")));
}

TEST(QueryLog, HasARecordForEachQuery) {
  Planner planner = planner_with(switched_on);
  std::vector<QueryLogRecord> log;
  planner.set_query_log([&](const QueryLogRecord& record) { log.push_back(record); });
  EXPECT_TRUE(planner.plan("select distinctCount(page) from visits where millis > 5"));
  EXPECT_FALSE(planner.plan("SELECT nothing"));
  ASSERT_EQ(log.size(), 2U);
  EXPECT_EQ(log[0].query_template, "SELECT DISTINCTCOUNT(page) FROM visits WHERE millis > ?i");
  EXPECT_TRUE(log[0].approximate_function_applied);
  EXPECT_GT(log[0].planning_micros, 0);
  EXPECT_EQ(log[1].error_code, "UNKNOWN_COLUMN");
}

}  // namespace
}  // namespace tufa::test
