// How late a cancelled query returns, and what binding a prepared query costs beside a hit of the plan cache.
#include <fmt/format.h>
#include <tufa/tufa.h>

#include <algorithm>

#include "bench/large_inputs.h"

namespace tufa::bench {
namespace {

using Clock = std::chrono::steady_clock;

double micros(Clock::duration elapsed) { return std::chrono::duration<double, std::micro>(elapsed).count(); }

double quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  return samples[static_cast<size_t>(share * static_cast<double>(samples.size() - 1))];
}

// Puts the deadline at evenly spaced points of the query's planning.
void time_deadlines(const std::string& name, const LargeInput& input) {
  constexpr int points = 100;
  Catalog catalog;
  catalog.add_ddl(input.ddl).value();
  const Planner planner(catalog);
  planner.plan(input.sql).value();
  const Clock::time_point start = Clock::now();
  planner.plan(input.sql).value();
  const Clock::duration whole = Clock::now() - start;
  std::vector<double> delays;
  for (int point = 0; point < points; ++point) {
    const Clock::time_point deadline = Clock::now() + whole * point / points;
    const Result<Plan> plan = planner.plan(input.sql, {.cancellation = {deadline}});
    delays.push_back(std::max(micros(Clock::now() - deadline), 0.0));
  }
  fmt::print("| {} | {:.0f} | {:.0f} | {:.0f} |\n", name, micros(whole), quantile(delays, 0.5), quantile(delays, 0.95));
}

template <class Work>
double median_micros(Work&& work) {
  constexpr int batch = 1000;
  std::vector<double> samples;
  for (int run = 0; run < 101; ++run) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < batch; ++i) work(i);
    samples.push_back(micros(Clock::now() - start) / batch);
  }
  return quantile(samples, 0.5);
}

void time_binding() {
  Catalog catalog = Catalog::load(TUFA_SOURCE_DIR "/examples/shop.sql").value();
  catalog.add_file(TUFA_SOURCE_DIR "/examples/shop.json").value();
  const Planner fresh(catalog);
  const Planner cached(catalog, Settings::parse("query.plan.cache.enabled=true").value());
  const std::string sql =
      "SELECT category, SUM(total) FROM orders JOIN products USING (product_id) WHERE customer_id = {} AND coupon <> "
      "{} GROUP BY category";
  const Prepared prepared = fresh.prepare(fmt::format(fmt::runtime(sql), "?", "?")).value();
  std::vector<std::string> texts;
  texts.reserve(1000);
  for (int i = 0; i < 1000; ++i) texts.push_back(fmt::format(fmt::runtime(sql), i + 1, "'NEW'"));
  fmt::print("\n| Fresh | Hit | bind |\n| {:.2f} | {:.2f} | {:.2f} |\n",
             median_micros([&](int i) { fresh.plan(texts[i]).value(); }),
             median_micros([&](int i) { cached.plan(texts[i]).value(); }),
             median_micros([&](int i) { prepared.bind({i + 1, "NEW"}).value(); }));
}

}  // namespace
}  // namespace tufa::bench

int main() try {
  using namespace tufa::bench;
  fmt::print("| Microseconds | Planning | Median delay | 95th percentile |\n");
  for (const Shape& shape : large_shapes()) time_deadlines(shape.name, shape.make(shape.size));
  for (const int tables : {12, 100})
    time_deadlines(fmt::format("star of {}", tables),
                   over_one_table("SELECT 1 FROM t t0 " + repeated("JOIN t t# ON t#.x = t0.y + #", " ", tables)));
  time_binding();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
