#include "cli/variations.h"

namespace tufa::cli {
namespace {

constexpr size_t most_literals = 32;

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

}  // namespace

bool hits(const Planner& planner, const std::string& sql) {
  const Result<Plan> plan = planner.plan(sql);
  return plan && plan->from_cache();
}

std::vector<std::string> with_each_literal_changed(const std::string& sql, const Planner& planner) {
  const std::vector<TemplateSlot> slots = planner.normalize(sql).value().slots;
  std::vector<std::string> queries;
  for (size_t i = 0; i < std::min(slots.size(), most_literals); ++i) {
    std::string varied = sql;
    nudge(varied, slots[i], 1);
    if (varied != sql && planner.fork().plan(varied)) queries.push_back(varied);
  }
  return queries;
}

std::vector<std::string> variations(const std::string& sql, const std::function<Planner()>& with_empty_cache) {
  const std::vector<TemplateSlot> slots = with_empty_cache().normalize(sql).value().slots;
  std::vector<std::string> queries{sql};
  for (const int step : {1, 2, 9}) {
    std::string varied = sql;
    for (size_t i = 0; i < std::min(slots.size(), most_literals); ++i) {
      std::string trial = varied;
      nudge(trial, slots[i], step);
      const Planner planner = with_empty_cache();
      if (planner.plan(sql) && hits(planner, trial)) varied = trial;
    }
    if (varied != sql) queries.push_back(varied);
  }
  return queries;
}

}  // namespace tufa::cli
