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
  std::shared_ptr<const PolicyProvider> policies;

  // These follow from the above.
  Options options;
  std::shared_ptr<PlanCache> cache;

  // Null if there is nothing for one to say.
  std::shared_ptr<ContextRequester> requester_for(const QueryContext& context) const;
};

inline const QueryContext no_context;

// What is behind a Planner.
class Engine {
  struct Local;

 public:
  // One call for a plan.
  struct Call {
    std::shared_ptr<const Snapshot> snapshot;
    Local* local;
    const QueryContext& context;

    // Returns the new count.
    int64_t count(Meter meter) const;
  };
  using MakePlan = FunctionRef<std::shared_ptr<const BoundPlan>(const Call&)>;

  Engine(const tufa::Catalog& catalog, const Settings& settings);

  Result<Plan> plan(std::string_view sql, const QueryContext& context = no_context) const;
  // What every way to a plan does around `make_plan`: it watches the cancellation, counts and logs.
  Result<Plan> answer(std::string_view sql, const QueryContext& context, const Cancellation& cancellation,
                      MakePlan make_plan) const;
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

  void publish(const std::shared_ptr<Snapshot>& snapshot, bool checks_rule_names);

  PerThread<Local> locals_;
  std::mutex changing_;
};

// A reused plan keeps its values with it, in one allocation if they are few.
struct ReusedPlan : BoundPlan {
  explicit ReusedPlan(size_t most_bytes) : arena(buffer, sizeof buffer, most_bytes) {}

  // Once it has its plan and values. False if that cannot serve after all.
  bool finish() {
    from_cache = true;
    return (compiled->requester == nullptr && compiled->lowered->connector_scans.empty()) || asks_engine_again();
  }

  Arena arena;
  alignas(Arena::alignment) char buffer[800];

 private:
  bool asks_engine_again();
};

}  // namespace tufa::core
