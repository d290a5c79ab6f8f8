// On its own, so that ThreadSanitizer's build is small.
#include <gtest/gtest.h>
#include <sys/resource.h>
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

TEST(Threads, NeverGetAnOlderStateThanOneThatHasBeenSeen) {
  Planner planner;
  std::atomic<int64_t> newest_seen = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        int64_t before = newest_seen;
        const auto seen = static_cast<int64_t>(planner.most_text_bytes());
        ASSERT_GE(seen, before);
        newest_seen.compare_exchange_strong(before, seen);
      }
    });
  }
  for (int round = 1; round <= 3000; ++round)
    planner.set_settings(Settings::parse("query.max.text.bytes=" + std::to_string((16 << 20) + round)).value()).value();
}

TEST(Threads, Soak) {
  const char* seconds = std::getenv("TUFA_SOAK_SECONDS");
  const std::chrono::duration<double> length(seconds != nullptr ? std::stod(seconds) : 1);
  Catalog catalog = Catalog::load(TUFA_SOURCE_DIR "/examples/shop.sql").value();
  Planner planner(catalog, Settings::parse("query.plan.cache.enabled=true\nquery.plan.cache.size=20").value());
  const auto plan_until_stopped = [&](const std::stop_token& stop) {
    const Prepared prepared = planner.prepare("SELECT name FROM customers WHERE customer_id = ?").value();
    for (int64_t i = 0; !stop.stop_requested(); ++i) {
      QueryContext context;
      if (i % 5 == 0)
        context.cancellation.deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(i % 90);
      const std::string number = std::to_string(1'000'000 + i % 1000);
      const Result<Plan> plan = i % 7 == 0 ? prepared.bind({std::stoll(number)})
                                           : planner.plan("SELECT page AS c" + std::to_string(i % 3 == 0 ? i % 41 : 0) +
                                                              " FROM visits WHERE millis <> " + number,
                                                          context);
      ASSERT_TRUE(plan || plan.error().code == "DEADLINE_EXCEEDED") << plan.error().to_string();
      if (!plan) continue;
      ASSERT_NE(plan->to_json().value().find(number), std::string::npos);
      ASSERT_TRUE(plan->to_substrait(SubstraitTarget::Spec));
    }
  };
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) thread = std::jthread(plan_until_stopped);
  int64_t changes = 0;
  // Gives the most kilobytes that the process has held.
  const auto change_for = [&](std::chrono::duration<double> time) {
    for (const auto end = std::chrono::steady_clock::now() + time; std::chrono::steady_clock::now() < end; ++changes) {
      const std::string table = changes % 3 == 0 ? "visits" : "orders";
      catalog.add_json(R"({"tables": {")" + table + R"(": {"rows": )" + std::to_string(changes) + "}}}").value();
      planner.set_catalog(catalog);
      if (changes % 50 == 0)
        planner.set_cluster_settings(Settings::parse("numWorkers=" + std::to_string(changes % 7 + 1)).value()).value();
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const int64_t early = change_for(length / 4);
  const int64_t late = change_for(length * 3 / 4);
  std::cout << changes << " changes; " << early << " kB after a quarter, " << late << " kB at the end\n";
  // A short run is still filling the allocator's pools.
  if (seconds != nullptr) {
    EXPECT_LT(late, early * 5 / 4);
  }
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
