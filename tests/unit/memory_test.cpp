#include "tests/unit/support.h"

namespace tufa::test {
namespace {

Json leaf_memory(const std::string& sql, const Catalog& catalog = shop()) {
  return nodes_of(json_of(planner_with("", catalog), sql), "Aggregate")[0]["memory"];
}

TEST(MemoryBound, IsGroupsTimesBytesPerGroup) {
  const std::string sql = "SELECT day, COUNT(*) FROM visits GROUP BY day";
  EXPECT_EQ(leaf_memory(sql),
            Json::parse(R"({"bounded": true, "groups": 100000, "bytesPerGroup": 32, "bytes": 3200000})"));
  EXPECT_EQ(planner_with().plan(sql)->memory_bound(), 2 * 3'200'000) << "a worker runs the LEAF and the FINAL";
  EXPECT_EQ(leaf_memory("SET numGroupsLimit = 10;" + sql)["bytes"], 320);
  EXPECT_EQ(planner_with().plan("SELECT day FROM visits")->memory_bound(), 0);
}

TEST(MemoryBound, CountsTextByItsDeclaredLengthOrMaxValueBytes) {
  EXPECT_EQ(leaf_memory("SELECT MAX(coupon) FROM orders")["bytes"], 16 + 4 * 12);
  EXPECT_EQ(leaf_memory("SELECT MAX(page) FROM visits")["bytes"], 16 + 512);
  EXPECT_EQ(leaf_memory("SET maxValueBytes = 100; SELECT MAX(page) FROM visits")["bytes"], 16 + 100);
}

Catalog pages() {
  Catalog catalog;
  catalog.add_ddl("CREATE TABLE t (n INT, url VARCHAR(2000), code VARCHAR(2), body VARCHAR, tags VARCHAR(5)[])")
      .value();
  return catalog;
}

TEST(MemoryBound, FollowsLengthsThroughExpressions) {
  constexpr int unproven = 512 / 4;
  const std::map<std::string, int> characters{{"LOWER(url)", 2000},
                                              {"UPPER(TRIM(REVERSE(code)))", 2},
                                              {"url || code", 2002},
                                              {"url || '/'", 2032},
                                              {"CONCAT(code, n)", 22},
                                              {"CONCAT_WS(code, url, url, code)", 4006},
                                              {"CASE WHEN body = 'x' THEN LOWER(url) ELSE 'none' END", 2000},
                                              {"COALESCE(LOWER(code), LOWER(url))", 2000},
                                              {"GREATEST(LOWER(code), 'a longer text')", 32},
                                              {"CAST(url AS VARCHAR)", 2000},
                                              {"CAST(n AS VARCHAR)", 20},
                                              {"LEFT(body, 200)", 256},
                                              {"LEFT(url, -1)", 2000},
                                              {"SUBSTRING(url, 5)", 2000},
                                              {"SUBSTRING(url, 5, 3)", 32},
                                              {"LPAD(code, 1000, body)", 1024},
                                              {"REPEAT(url, 3)", 8000},
                                              {"REPLACE(url, 'a', '')", 2000},
                                              {"REPLACE(url, 'a', 'bc')", 4000},
                                              {"REGEXP_REPLACE(code, '', 'ab', 'g')", 9},
                                              {"MD5(body)", 32},
                                              {"LOWER(tags[1])", 5},
                                              {"LOWER(body)", unproven},
                                              {"url || body", unproven},
                                              {"LEFT(body, -1)", unproven},
                                              {"REPEAT(code, n)", unproven},
                                              {"REPEAT(url, 9000000000000000000)", unproven},
                                              {"CAST(tags AS VARCHAR)", unproven}};
  const Planner planner = planner_with("", pages());
  for (const auto& [expr, length] : characters) {
    for (const Json& node : nodes_of(json_of(planner, "SELECT MAX(" + expr + ") FROM t"), "Aggregate")) {
      EXPECT_EQ(node["calls"][0]["maxValueBytes"], 4 * length) << expr;
      EXPECT_EQ(node["memory"]["bytes"], 16 + 4 * length) << expr;
    }
    EXPECT_EQ(leaf_memory("SELECT DISTINCT " + expr + " FROM t", pages())["maxKeyBytes"], 4 * length) << expr;
  }
}

TEST(MemoryBound, FollowsLengthsThroughOperators) {
  for (const std::string source :
       {"SELECT LOWER(code) AS x FROM t UNION ALL SELECT LOWER(url) FROM t UNION ALL VALUES ('a')",
        "SELECT LOWER(url) AS x FROM t EXCEPT ALL SELECT body FROM t", "SELECT MIN(LOWER(url)) AS x FROM t GROUP BY n",
        "SELECT LAG(LOWER(code), 1, LOWER(url)) OVER (ORDER BY n) AS x FROM t",
        "SELECT x FROM t, UNNEST(ARRAY[LOWER(url), code]) AS u (x)",
        "WITH w AS (SELECT n, MAX(LOWER(url)) AS x FROM t GROUP BY n) SELECT GREATEST(a.x, b.x) AS x FROM w a, w b"}) {
    const Json plan = json_of(planner_with("", pages()), "SELECT DISTINCTCOUNTSMARTHLL(x) FROM (" + source + ") s");
    EXPECT_EQ(nodes_of(plan, "Aggregate").back()["calls"][0]["maxValueBytes"], 8000) << source;
  }
}

TEST(MemoryBound, OfACachedPlanFollowsItsLiterals) {
  const Planner planner = planner_with("query.plan.cache.enabled=true", pages());
  for (const auto& [size, is_hit] : {std::pair(3, false), {30, true}, {3000, false}, {2999, true}}) {
    for (const std::string& expr :
         {"code || '" + std::string(size, 'x') + "'", "LEFT(body, " + std::to_string(size) + ")"}) {
      const std::string sql = "SELECT MAX(" + expr + ") FROM t";
      const Plan plan = planner.plan(sql).value();
      EXPECT_EQ(plan.from_cache(), is_hit) << size;
      EXPECT_EQ(plan.to_json().value(), planner_with("", pages()).plan(sql).value().to_json().value());
    }
  }
}

TEST(MemoryBound, FollowsThresholdsAndSketchSizes) {
  EXPECT_EQ(leaf_memory("SELECT DISTINCTCOUNTSMARTHLL(user_id, 'threshold=99;log2m=10') FROM visits")["bytes"],
            100 * 24 + 1024 + 128);
  EXPECT_EQ(leaf_memory("SELECT DISTINCTCOUNTSMARTHLL(user_id, 'threshold=0') FROM visits")["bounded"], false);
}

TEST(MemoryBound, UsesProvenRowsAndNeverEstimates) {
  EXPECT_EQ(leaf_memory("SELECT is_mobile, COUNT(*) FROM visits GROUP BY 1")["groups"], 3);
  EXPECT_EQ(leaf_memory("SELECT COUNT(DISTINCT user_id) FROM (SELECT user_id FROM visits LIMIT 50) t")["bytes"],
            128 + 50 * 24);
  const Catalog tiny = shop(R"({"tables": {"visits": {"rows": 2, "columns": {"day": {"distinct": 1}}}}})");
  EXPECT_EQ(leaf_memory("SELECT COUNT(DISTINCT user_id) FROM visits GROUP BY day", tiny),
            Json::parse(R"({"bounded": false, "groups": 100000})"));
}

TEST(MemoryBound, NamesTheCallToBlameAndTheRemedy) {
  const std::string sql = "SELECT SUM(millis), PERCENTILE(latency_ms, 99) FROM visits";
  EXPECT_EQ(json_of(planner_with(), sql)["memory"].count("bytes"), 0U);
  EXPECT_THAT(text_of(planner_with(), sql), HasSubstr("Memory: unbounded\n  PERCENTILE(latency_ms, 99) keeps values "
                                                      "without bound: SET useApproximateFunction = true"));
}

TEST(MemoryBound, CountsTheFieldsOfAFixedState) {
  const std::map<std::string, int> bytes{{"PRODUCT(quantity)", 8},
                                         {"COUNT_IF(quantity > 1)", 8},
                                         {"SKEWNESS(total)", 5 * 8},
                                         {"REGR_SLOPE(total, quantity)", 6 * 8},
                                         {"AVG(placed)", 16 + 8},
                                         {"AVG(placed - DATE '2025-01-01')", 8 + 8 + 16 + 8},
                                         {"FIRST(coupon)", 16 + 4 * 12},
                                         {"ARG_MAX(coupon, placed)", 16 + 4 * 12 + 8},
                                         {"ARG_MAX(placed, coupon)", 8 + 16 + 4 * 12}};
  for (const auto& [call, expected] : bytes)
    EXPECT_EQ(leaf_memory("SELECT " + call + " FROM orders")["bytes"], expected) << call;
}

TEST(MemoryBound, BoundsWhatKeepsAllValuesOnlyByItsRows) {
  const std::map<std::string, int> bytes_per_row{{"MEDIAN(quantity)", 8},
                                                 {"MODE(quantity)", 8},
                                                 {"QUANTILE_CONT(quantity, 0.9)", 8},
                                                 {"FIRST(quantity ORDER BY placed)", 8 + 8}};
  for (const auto& [call, each] : bytes_per_row) {
    EXPECT_EQ(leaf_memory("SELECT " + call + " FROM orders")["bounded"], false) << call;
    EXPECT_EQ(leaf_memory("SELECT " + call + " FROM (SELECT * FROM orders LIMIT 50) t")["bytes"], 128 + 50 * 2 * each)
        << call;
  }
}

TEST(MemoryBound, CarriesLimitsToTheEngine) {
  const std::string top = "SELECT user_id, COUNT(*) AS n FROM visits GROUP BY user_id ORDER BY n DESC LIMIT 5";
  const Json plan = json_of(planner_with("maxAggregationBytes=1000"), top);
  EXPECT_EQ(plan["memory"]["maxAggregationBytes"], 1000);
  EXPECT_EQ(plan["memory"]["errorOnNumGroupsLimit"], true);
  EXPECT_EQ(nodes_of(plan, "Aggregate")[1]["memory"]["groups"], 100'000) << "the LIMIT bounds nothing";
  const Json partial = json_of(planner_with("maxAggregationBytes=1000"),
                               "SET maxAggregationBytes = 7; SET errorOnNumGroupsLimit = false;" + top);
  EXPECT_EQ(partial["memory"]["maxAggregationBytes"], 7);
  EXPECT_EQ(partial["memory"]["errorOnNumGroupsLimit"], false);
}

TEST(MemoryBound, WhenRequiredGivesTheLargestThresholdThatFits) {
  const Planner planner = planner_with("requireBoundedMemory=true\nmaxAggregationBytes=100000000\nnumGroupsLimit=2000");
  const std::string sql = "SELECT COUNT(DISTINCT user_id) FROM visits GROUP BY day";
  const auto with_threshold = [&](int threshold) {
    return planner.plan(
        "SET useApproximateFunction = true; SET approximate.function.distinct.count.params = 'threshold=" +
        std::to_string(threshold) + "';" + sql);
  };
  EXPECT_THAT(error_of(planner.plan(sql)),
              testing::AllOf(HasSubstr("MEMORY_BOUND: COUNT(DISTINCT)"), HasSubstr("fits is 863")));
  EXPECT_TRUE(with_threshold(863));
  EXPECT_THAT(error_of(with_threshold(864)), testing::AllOf(HasSubstr("over the budget"), HasSubstr("fits is 863")));
  EXPECT_THAT(error_of(planner.plan("SET maxAggregationBytes = 10;" + sql)), HasSubstr("no threshold fits"));
}

}  // namespace
}  // namespace tufa::test
