#include <algorithm>
#include <chrono>
#include <cmath>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/variations.h"

namespace tufa::cli {
namespace {

using Clock = std::chrono::steady_clock;

// The median over batches, each long enough for the clock's own cost not to show.
double median_micros(const Planner& planner, const std::vector<std::string>& queries) {
  size_t next = 0;
  const auto time_batch = [&](size_t calls) {
    const Clock::time_point start = Clock::now();
    for (size_t i = 0; i < calls; ++i) planner.plan(queries[next++ % queries.size()]).value();
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / static_cast<double>(calls);
  };
  time_batch(2);
  const auto calls = static_cast<size_t>(std::ceil(50 / time_batch(1)));
  std::vector<double> samples;
  for (const Clock::time_point end = Clock::now() + std::chrono::milliseconds(40);
       samples.size() < 5 || Clock::now() < end;) {
    samples.push_back(time_batch(calls));
  }
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return std::round(*middle * 1000) / 1000;
}

Result<std::string> bench(const std::string& sql, const Session& session) {
  if (const Result<Plan> plan = session.planner.plan(sql); !plan) return plan.error();
  Json times{{"freshMicros", median_micros(session.planner_with_cache(false), {sql})}};
  std::string text = "fresh " + dump(times["freshMicros"]) + " µs";
  if (const Planner cached = session.planner_with_cache(true); cached.plan(sql) && hits(cached, sql)) {
    times["hitMicros"] = median_micros(cached, variations(sql, [&] { return session.planner_with_cache(true); }));
    text += ", cache hit " + dump(times["hitMicros"]) + " µs";
  }
  const Result<std::vector<StepTime>> steps = session.planner.profile(sql);
  if (!steps) return steps.error();
  for (const StepTime& step : *steps) {
    const double micros = std::round(step.micros * 100) / 100;
    (step.rule.empty() ? times["steps"][step.step]["micros"] : times["steps"][step.step]["rules"][step.rule]) = micros;
    std::string line = (step.rule.empty() ? "\n  " + step.step : "\n    " + step.rule) + " ";
    line.resize(std::max<size_t>(line.size(), 34), ' ');
    text += line + dump(micros);
  }
  return session.arguments.wants_json() ? dump(times) : text;
}

}  // namespace

int run_bench(const Arguments& arguments) {
  Session session(arguments);
  session.for_each_statement([&](const std::string& sql) { return bench(sql, session); });
  return session.finish();
}

}  // namespace tufa::cli
