#include <tufa/planner.h>

#include "base/errors.h"
#include "base/interrupt.h"
#include "planner/api/access.h"
#include "planner/api/constants.h"
#include "planner/engine.h"

namespace tufa::core {

// Each plan records what it read of its values, as one in the plan cache does of its literals. It serves all values for
// which those readings come out the same.
class PreparedQuery {
 public:
  PreparedQuery(std::shared_ptr<const Engine> engine, std::string_view sql, const QueryContext& context)
      : engine_(std::move(engine)), sql_(sql), context_{context.user, context.search_path} {
    const std::shared_ptr<const Snapshot> snapshot = engine_->snapshot();
    described = compile(sql_, snapshot->catalog, snapshot->options, *snapshot->rules,
                        {.last_phase = {}, .requester = snapshot->requester_for(context_)});
  }

  Result<Plan> bind(const std::vector<Constant>& values, const Cancellation& cancellation) {
    return engine_->answer(sql_, context_, cancellation, [&](const Engine::Call& call) {
      const std::shared_ptr<const Plans> plans = known_plans();
      std::shared_ptr<const BoundPlan> plan = plans->snapshot == call.snapshot ? reuse(*plans, values) : nullptr;
      return plan != nullptr ? plan : plan_afresh(values, call.snapshot);
    });
  }

  std::shared_ptr<const CompiledPlan> described;  // Bound, with its parameters left in.

 private:
  // It is replaced whole, never changed.
  struct Plans {
    std::shared_ptr<const Snapshot> snapshot;
    std::vector<std::pair<std::shared_ptr<const CompiledPlan>, List<Type>>>
        variants;  // With their parameters' types. Newest first.
  };

  static List<Value> typed(const std::vector<Constant>& given, List<Type> types, const Options& options) {
    if (given.size() != types.size())
      fail(Code::InvalidQuery, {},
           format("the query has {} parameter{}, and was given {}", types.size(), types.size() == 1 ? "" : "s",
                  given.size()));
    Vec<Value> values;
    values.reserve(given.size());
    try {
      for (const Constant& value : given) values.push_back(to_value(value, types[values.size()], options));
    } catch (Failure& failure) {
      failure.message = format("parameter {}: {}", values.size() + 1, failure.message);
      throw;
    }
    return values.list();
  }

  std::shared_ptr<const Plans> known_plans() {
    const std::scoped_lock lock(mutex_);
    return plans_;
  }

  static std::shared_ptr<const BoundPlan> reuse(const Plans& plans, const std::vector<Constant>& given) {
    auto reused = std::make_shared<ReusedPlan>(static_cast<size_t>(plans.snapshot->options.planning_bytes));
    const Workspace workspace(reused->arena);
    // Under one snapshot, all have the same types and options.
    const List<Value> values = typed(given, plans.variants[0].second, plans.variants[0].first->query->options);
    for (const auto& [plan, types] : plans.variants) {
      const std::optional<List<Value>> bound = plan->query->literals.rebind(values);
      if (!bound) continue;
      reused->compiled = plan;
      reused->values = *bound;
      reused->passed = plan->requested.passed;
      reused->warnings = plan->requested.warnings;
      if (reused->finish()) return reused;
    }
    return nullptr;
  }

  std::shared_ptr<const BoundPlan> plan_afresh(const std::vector<Constant>& given,
                                               const std::shared_ptr<const Snapshot>& snapshot) {
    constexpr size_t most_variants = 8;
    List<Type> types;
    const auto convert = [&](const Query& query) {
      return typed(given, types = keep(query.parameter_types.list()), query.options);
    };
    const FunctionRef<List<Value>(const Query&)> parameters = convert;
    const auto plan = compile(sql_, snapshot->catalog, snapshot->options, *snapshot->rules,
                              {.requester = snapshot->requester_for(context_), .parameters = &parameters});
    if (plan->query->literals.replayable()) {
      const auto plans = std::make_shared<Plans>(Plans{snapshot, {{plan, types}}});
      const std::scoped_lock lock(mutex_);
      for (size_t i = 0; plans_->snapshot == snapshot && i < std::min(plans_->variants.size(), most_variants - 1); ++i)
        plans->variants.push_back(plans_->variants[i]);
      plans_ = plans;
    }
    return std::make_shared<BoundPlan>(BoundPlan::fresh(plan));
  }

  std::shared_ptr<const Engine> engine_;
  std::string sql_;
  QueryContext context_;
  std::mutex mutex_;
  std::shared_ptr<const Plans> plans_ = std::make_shared<Plans>();
};

}  // namespace tufa::core

namespace tufa {

Result<Prepared> Planner::prepare(std::string_view sql, const QueryContext& context) const {
  return core::guarded(sql, [&] {
    const core::Interrupt interrupt(context.cancellation);
    return Prepared(std::make_shared<core::PreparedQuery>(engine_, sql, context));
  });
}

std::vector<Prepared::Parameter> Prepared::parameters() const {
  const core::lowered::Plan& plan = *query_->described->lowered;
  std::vector<Parameter> all;
  for (const core::Type type : plan.parameters)
    all.push_back(
        {plan.parameter_names.empty() ? "" : std::string(plan.parameter_names[all.size()].text), to_string(type)});
  return all;
}

std::vector<ResultColumn> Prepared::result_schema() const {
  return core::Access::wrap(std::make_shared<core::BoundPlan>(core::BoundPlan::fresh(query_->described)))
      .result_schema();
}

Result<Plan> Prepared::bind(const std::vector<Constant>& values, const Cancellation& cancellation) const {
  return query_->bind(values, cancellation);
}

}  // namespace tufa
