#pragma once

#include <tufa/planner.h>

#include <array>

#include "planner/cache/plan_cache.h"

namespace tufa::core {

enum class Meter : uint8_t { ApproximateOverrides, CacheHit, CacheMiss, CacheUncacheable, CacheVerificationFailure };
constexpr size_t meter_count = 5;

// Everything that a query depends on besides its text. It is replaced whole, never changed.
struct Snapshot {
  std::shared_ptr<const Catalog> catalog;
  Settings process;
  Settings cluster;
  std::shared_ptr<const RuleSet> rules = RuleSet::builtin();
  std::function<void(const QueryLogRecord&)> log;

  // These follow from the above.
  Options options;
  std::shared_ptr<PlanCache> cache;
};

// What is behind a Planner.
class Engine {
 public:
  Engine(const tufa::Catalog& catalog, const Settings& settings);

  Result<Plan> plan(std::string_view sql) const;
  std::shared_ptr<const Snapshot> snapshot() const;
  // Fails, and changes nothing, if new settings name an unknown rule.
  void change(FunctionRef<void(Snapshot&)> edit);
  std::map<std::string, int64_t> meters() const;

 private:
  // What one thread sees and counts.
  struct Local {
    std::shared_ptr<const Snapshot> snapshot;
    std::array<std::atomic<int64_t>, meter_count> meters{};
  };

  struct Context {
    std::shared_ptr<const Snapshot> snapshot;
    Local* local;

    // Returns the new count.
    int64_t count(Meter meter) const {
      return local->meters[static_cast<size_t>(meter)].fetch_add(1, std::memory_order_relaxed) + 1;
    }
  };

  std::shared_ptr<const BoundPlan> plan_afresh(std::string_view sql, const Snapshot& snapshot,
                                               bool records_guards) const;
  std::shared_ptr<const BoundPlan> plan_through_cache(std::string_view sql, const Context& context) const;
  // Counts the hit, and compares a sample of hits with fresh plans.
  std::shared_ptr<const BoundPlan> accept_hit(std::shared_ptr<BoundPlan> hit, std::string_view sql,
                                              const Context& context) const;
  void publish(const std::shared_ptr<Snapshot>& snapshot, bool checks_rule_names);

  PerThread<Local> locals_;
  std::mutex changing_;
};

}  // namespace tufa::core
