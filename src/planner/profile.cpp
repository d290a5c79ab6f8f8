#include "planner/profile.h"

#include <algorithm>
#include <chrono>

#include "emit/json.h"

namespace tufa::core {
namespace {

// The same query takes the same steps each time, so two runs' times lie side by side.
class Stopwatch final : public RuleObserver {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Stopwatch(bool times_rules) {
    watches_rules = times_rules;
    start_ = Clock::now();
  }

  void passed(std::string_view step) override {
    const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start_;
    if (!watches_rules) times.push_back({std::string(step), "", elapsed.count()});
    start_ = Clock::now();
  }

  void tried(const Rule& rule, Phase phase, double micros) override {
    auto known = std::ranges::find_if(
        times, [&](const StepTime& each) { return each.rule == rule.name && each.step == name_of(phase); });
    if (known == times.end()) known = times.insert(known, {std::string(name_of(phase)), std::string(rule.name)});
    known->micros += micros;
  }

  std::vector<StepTime> times;

 private:
  Clock::time_point start_;
};

std::vector<StepTime> median_times(std::string_view sql, const Snapshot& snapshot, bool of_rules) {
  std::vector<std::vector<StepTime>> runs;
  for (const auto end = Stopwatch::Clock::now() + std::chrono::milliseconds(10);
       runs.size() < 5 || Stopwatch::Clock::now() < end;) {
    Stopwatch stopwatch(of_rules);
    BoundPlan::fresh(compile(sql, snapshot.catalog, snapshot.options, *snapshot.rules,
                             {.observer = &stopwatch, .requester = snapshot.requester_for({})}))
        .emit([&](const PlanInstance& plan) {
          plan_json(plan, false);
          stopwatch.passed("JSON");
        });
    // A user's rule may not be so steady.
    if (!runs.empty()) stopwatch.times.resize(runs[0].size());
    runs.push_back(std::move(stopwatch.times));
  }
  std::vector<StepTime> medians = runs[0];
  for (size_t i = 0; i < medians.size(); ++i) {
    std::ranges::nth_element(runs, runs.begin() + std::ssize(runs) / 2, {},
                             [&](const auto& run) { return run[i].micros; });
    medians[i].micros = runs[runs.size() / 2][i].micros;
  }
  return medians;
}

}  // namespace

std::vector<StepTime> profile(std::string_view sql, const Snapshot& snapshot) {
  const std::vector<StepTime> rules = median_times(sql, snapshot, true);
  std::vector<StepTime> all;
  for (const StepTime& step : median_times(sql, snapshot, false)) {
    all.push_back(step);
    std::ranges::copy_if(rules, std::back_inserter(all), [&](const StepTime& rule) { return rule.step == step.step; });
  }
  return all;
}

}  // namespace tufa::core
