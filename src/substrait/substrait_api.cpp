#include <tufa/plan.h>

#include "planner/compile.h"
#include "substrait/reader.h"
#include "substrait/stencil.h"
#include "substrait/writer.h"

namespace tufa {
namespace {

const core::substrait::Target& consumer_of(SubstraitTarget target) {
  switch (target) {
    case SubstraitTarget::Spec: return core::substrait::specification;
    case SubstraitTarget::DataFusion: return core::substrait::datafusion;
    case SubstraitTarget::Acero: return core::substrait::acero;
  }
  core::fail(core::Code::BadSetting, {}, "there is no such target for Substrait");
}

}  // namespace

Result<std::string> Plan::to_substrait(SubstraitTarget target) const {
  return core::guarded({}, [&] {
    return plan_->emit([&](const core::PlanInstance& /*staged*/) {
      const core::substrait::Target& consumer = consumer_of(target);
      const auto cut = [&](const core::BoundPlan& own) {
        return cut_stencil(own.logical_instance(core::Labels::AsWritten), own.compiled->query->literals, consumer,
                           own.compiled->most_stencil_bytes());
      };
      if (auto filled = plan_->from_stencil(core::Stencils::substrait + static_cast<size_t>(target), cut))
        return std::move(*filled);
      const core::PlanInstance whole = plan_->logical_instance(core::Labels::AsWritten);
      return core::substrait::Writer(whole, consumer).write(whole.plan->stages.back());
    });
  });
}

Result<std::vector<std::string>> Plan::to_substrait_stages(SubstraitTarget target) const {
  return core::guarded({}, [&] {
    return plan_->emit([&](const core::PlanInstance& plan) {
      std::vector<std::string> stages;
      for (const core::lowered::Stage& stage : plan.plan->stages)
        stages.push_back(core::substrait::Writer(plan, consumer_of(target)).write(stage));
      return stages;
    });
  });
}

Operator Builder::substrait(std::string_view plan) {
  return bench_->run([&] { return core::substrait::Reader({bench_}).read(plan); });
}

}  // namespace tufa
