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
