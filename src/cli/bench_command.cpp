#include <algorithm>
#include <chrono>
#include <cmath>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"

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

// Changes the literal's last digit or letter, which keeps its length and, mostly, its meaning.
void nudge(std::string& sql, const TemplateSlot& slot, int step) {
  for (size_t i = slot.offset + slot.length; i-- > slot.offset;) {
    for (const auto& [first, count] : {std::pair('0', 10), std::pair('a', 26), std::pair('A', 26)}) {
      if (sql[i] < first || sql[i] >= first + count) continue;
      sql[i] = static_cast<char>(first + (sql[i] - first + step) % count);
      return;
    }
  }
}

bool hits(const Planner& planner, const std::string& sql) {
  const Result<Plan> plan = planner.plan(sql);
  return plan && plan->from_cache();
}

// The query, and others of its template with every literal changed that the plan's guards allow.
std::vector<std::string> variations(const std::string& sql, const Session& session) {
  constexpr size_t most_literals = 32;
  const std::vector<TemplateSlot> slots = session.planner.normalize(sql).value().slots;
  std::vector<std::string> queries{sql};
  for (const int step : {1, 2, 9}) {
    std::string varied = sql;
    for (size_t i = 0; i < std::min(slots.size(), most_literals); ++i) {
      std::string trial = varied;
      nudge(trial, slots[i], step);
      const Planner planner = session.planner_with_cache(true);
      if (planner.plan(sql) && hits(planner, trial)) varied = trial;
    }
    if (varied != sql) queries.push_back(varied);
  }
  return queries;
}

Result<std::string> bench(const std::string& sql, const Session& session) {
  if (const Result<Plan> plan = session.planner.plan(sql); !plan) return plan.error();
  Json times{{"freshMicros", median_micros(session.planner_with_cache(false), {sql})}};
  std::string text = "fresh " + dump(times["freshMicros"]) + " µs";
  if (const Planner cached = session.planner_with_cache(true); cached.plan(sql) && hits(cached, sql)) {
    times["hitMicros"] = median_micros(cached, variations(sql, session));
    text += ", cache hit " + dump(times["hitMicros"]) + " µs";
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
