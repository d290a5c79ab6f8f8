#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <tuple>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/variations.h"
#include "cli/walk_view.h"

namespace tufa::cli {
namespace {

using Clock = std::chrono::steady_clock;

// The median over batches, each long enough for the clock's own cost not to show.
double median_micros(const Planner& planner, const std::vector<std::string>& queries,
                     void (*use)(const Plan&) = nullptr) {
  size_t next = 0;
  const auto time_batch = [&](size_t calls) {
    const Clock::time_point start = Clock::now();
    for (size_t i = 0; i < calls; ++i) {
      const Result<Plan> plan = planner.plan(queries[next++ % queries.size()]);
      if (use != nullptr) use(plan.value());
    }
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

// From the SQL to each form in which an engine can take the plan.
Json times_to_outputs(const Planner& planner, const std::vector<std::string>& queries, std::string& text) {
  struct Output {
    const char* name;
    void (*use)(const Plan&);
  };
  static constexpr std::array<Output, 5> outputs{
      {{"view", [](const Plan& plan) { walk_view(plan.view()); }},
       {"json", [](const Plan& plan) { std::ignore = plan.to_json(); }},
       {"physical", [](const Plan& plan) { std::ignore = plan.to_physical(); }},
       {"substrait", [](const Plan& plan) { std::ignore = plan.to_substrait(SubstraitTarget::Spec).value(); }},
       {"substraitForDataFusion",
        [](const Plan& plan) { std::ignore = plan.to_substrait(SubstraitTarget::DataFusion).value(); }}}};
  Json times;
  for (const auto& [name, use] : outputs) {
    try {
      times[name] = median_micros(planner, queries, use);
    } catch (const BadResult&) {
      // The query cannot be written in that form.
      continue;
    }
    text += std::string(text.back() == ':' ? " " : ", ") + name + " " + dump(times[name]);
  }
  return times;
}

// The share of the queries with one other literal that a cache with this one's plan serves.
double hit_rate(const std::string& sql, const Session& session) {
  const std::vector<std::string> others = with_each_literal_changed(sql, session.planner);
  if (others.empty()) return 1;
  const auto is_hit = [&](const std::string& other) {
    const Planner planner = session.planner_with_cache(true);
    return planner.plan(sql) && hits(planner, other);
  };
  return std::round(100.0 * static_cast<double>(std::ranges::count_if(others, is_hit)) /
                    static_cast<double>(others.size())) /
         100;
}

Result<std::string> bench(const std::string& sql, const Session& session) {
  if (const Result<Plan> plan = session.planner.plan(sql); !plan) return plan.error();
  const Planner fresh = session.planner_with_cache(false);
  Json times{{"freshMicros", median_micros(fresh, {sql})}};
  std::string text = "fresh " + dump(times["freshMicros"]) + " µs";
  std::string outputs = "\n  fresh, through to:";
  times["freshToMicros"] = times_to_outputs(fresh, {sql}, outputs);
  if (const Planner cached = session.planner_with_cache(true); cached.plan(sql) && hits(cached, sql)) {
    const std::vector<std::string> queries = variations(sql, [&] { return session.planner_with_cache(true); });
    times["hitMicros"] = median_micros(cached, queries);
    times["hitRate"] = hit_rate(sql, session);
    std::vector<std::string> respaced;
    respaced.reserve(queries.size());
    for (const std::string& query : queries) respaced.push_back("/**/ " + query);
    times["respacedHitMicros"] = median_micros(cached, respaced);
    text += ", cache hit " + dump(times["hitMicros"]) + " µs, or " + dump(times["respacedHitMicros"]) +
            " with a new comment; hit rate " + dump(times["hitRate"]) + " with one literal changed";
    outputs += "\n  a hit, through to:";
    times["hitToMicros"] = times_to_outputs(cached, queries, outputs);
  }
  text += outputs;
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
