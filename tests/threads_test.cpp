// On its own, so that ThreadSanitizer's build is small.
#include <gtest/gtest.h>
#include <tufa/runtime.h>
#include <tufa/tufa.h>

#include <atomic>
#include <thread>

namespace tufa {
namespace {

TEST(Threads, PlanThroughTheCacheWhileSettingsAndCatalogChange) {
  const Catalog catalog = Catalog::load(TUFA_SOURCE_DIR "/examples/shop.sql").value();
  Planner planner(
      catalog,
      Settings::parse(
          "query.plan.cache.enabled=true\nquery.plan.cache.size=4\nquery.plan.cache.verification.sample.rate=0.1")
          .value());
  // The threshold is 7 whenever the switch is on, so a query that saw half of each would show it.
  const Settings on =
      Settings::parse("use.approximate.function=true\napproximate.function.distinct.count.params=threshold=7").value();
  const Settings off =
      Settings::parse("use.approximate.function=false\napproximate.function.distinct.count.params=threshold=8").value();
  std::atomic<int> planned = 0;
  planner.set_query_log([&](const QueryLogRecord&) { ++planned; });

  constexpr int thread_count = 4;
  constexpr int queries_each = 400;
  const auto plan_some = [&] {
    for (int i = 0; i < queries_each; ++i) {
      const std::string filter = "millis > " + std::to_string(i);
      const Plan plan = planner
                            .plan("SELECT COUNT(DISTINCT page) AS c" + std::to_string(i % 3 == 0 ? i % 7 : 0) +
                                  " FROM visits WHERE " + filter)
                            .value();
      const std::string text = plan.to_text().value();
      EXPECT_NE(text.find(filter + "\n"), std::string::npos);
      EXPECT_EQ(text.find("threshold=7") != std::string::npos, plan.approximate_function_applied());
      EXPECT_TRUE(plan.to_json(Dialect::DuckDb));
    }
  };
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) thread = std::jthread(plan_some);
  for (int round = 1; round * 100 < thread_count * queries_each; ++round) {
    while (planned < round * 100) std::this_thread::yield();
    planner.set_cluster_settings(round % 2 == 0 ? on : off).value();
    planner.set_catalog(catalog);
    EXPECT_LE(planner.meters()["QUERY_PLAN_CACHE_SIZE"], 4);
  }
  threads.clear();

  std::map<std::string, int64_t> meters = planner.meters();
  EXPECT_EQ(meters["QUERY_PLAN_CACHE_HIT"] + meters["QUERY_PLAN_CACHE_MISS"], thread_count * queries_each);
  EXPECT_GT(meters["QUERY_PLAN_CACHE_HIT"], 0);
  EXPECT_EQ(meters["QUERY_PLAN_CACHE_VERIFICATION_FAILURE"], 0);
}

TEST(Threads, ShareOneBudget) {
  constexpr int64_t limit = 200'000;
  const runtime::Budget budget(limit);
  const runtime::Aggregator aggregator =
      runtime::Aggregator::create({runtime::Format::SmartHll, "threshold=50", "it", budget}).value();
  const auto fill_until_refused = [&] {
    std::vector<runtime::Accumulator> groups;
    for (int64_t value = 0;; ++value) {
      if (value % 80 == 0) {
        Result<runtime::Accumulator> group = aggregator.start();
        if (!group) break;
        groups.push_back(std::move(group).value());
      }
      if (!groups.back().add(runtime::Integers{{&value, 1}})) break;
    }
  };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread(fill_until_refused);
  threads.clear();
  EXPECT_EQ(budget.held(), 0);
  EXPECT_LE(budget.peak(), limit);
  EXPECT_GT(budget.peak(), limit - 1000);
}

}  // namespace
}  // namespace tufa
