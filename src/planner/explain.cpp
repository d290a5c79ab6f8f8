#include "planner/explain.h"

#include "base/diff.h"
#include "emit/page.h"
#include "emit/pictures.h"
#include "emit/text.h"
#include "physical/lower.h"
#include "plan/cost.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

class Tracer final : public RuleObserver {
 public:
  explicit Tracer(bool keeps_plans) : keeps_plans_(keeps_plans) {}

  void started(Query& query) override {
    if (keeps_plans_) steps.push_back({"as written", "", text_of(query)});
  }

  void fired(const Rule& rule, Phase phase, double micros, Query& query) override {
    events.push_back({std::string(rule.name), std::string(name_of(phase)), true, "", micros});
    // Each step holds the whole plan, so a huge query would take quadratic room.
    constexpr size_t most_bytes = size_t{32} << 20;
    if (!keeps_plans_) return;
    if (bytes_ > most_bytes) {
      ++steps_left_out;
      return;
    }
    std::string text = text_of(query);
    // A rule may confirm the plan that it found, or change only what the text does not show.
    if (text == steps.back().text) return;
    bytes_ += text.size();
    events.back().diff = line_diff(steps.back().text, text, true);
    if (events.back().diff.empty()) events.back().diff = line_diff(steps.back().text, text);
    steps.push_back({format("{} in {}", rule.name, name_of(phase)), events.back().diff, std::move(text)});
  }

  void declined(const Rule& rule, Phase phase, std::string_view reason) override {
    events.push_back({std::string(rule.name), std::string(name_of(phase)), false, std::string(reason)});
  }

  void finished(Query& query) override {
    const auto estimate_all = [&](const Node& root) {
      for_each_node(root, root.kinds, [&](const Node& node) { properties_of(node).cost = estimate_cost(node, query); });
    };
    if (!wants_estimates) return;
    for (const Shared* shared : query.shared_plans()) estimate_all(*shared->root);
    estimate_all(*query.root);
    for (const Stage* stage : query.stages()) estimate_all(*stage->root);
  }

  bool wants_estimates = false;
  std::vector<RuleEvent> events;
  std::vector<PlanStep> steps;
  size_t steps_left_out = 0;

 private:
  static std::string text_of(Query& query) {
    const List<Shared*> shared = query.shared_plans();
    // Lowering stages derives properties, which must last as long as their nodes.
    Arena scratch;
    const Workspace workspace(query.staged != nullptr ? Workspace::arena() : scratch);
    const std::string_view prefix = query.catalog->unused_prefix();
    return plan_text({query.staged != nullptr ? lower_stages(query, prefix) : lower_logical(query, shared, prefix),
                      query.literals.values()});
  }

  bool keeps_plans_;
  size_t bytes_ = 0;
};

}  // namespace

Explanation explain(std::string_view sql, const ExplainOptions& options,
                    FunctionRef<std::shared_ptr<const CompiledPlan>(const CompileMode&)> compile_in) {
  using Format = ExplainOptions::Format;
  Tracer tracer(options.trace || options.format == Format::Html);
  tracer.wants_estimates = options.estimates || options.format == Format::Html;
  if (!options.actuals.empty() && options.format != Format::Html)
    fail(Code::BadSetting, {}, "only a page shows the figures of a run");
  CompileMode mode{.observer = &tracer};
  if (!options.phase.empty())
    mode.last_phase =
        equal_ignoring_case(options.phase, "BIND") ? std::nullopt : std::optional(phase_named(options.phase));
  if (options.format != Format::Text && mode.last_phase != Phase::PostLogical)
    fail(Code::BadSetting, {}, "a picture shows stages, which only the last phase makes");
  std::string text = BoundPlan::fresh(compile_in(mode)).emit([&](PlanInstance plan) {
    plan.shows_estimates = tracer.wants_estimates;
    return options.format == Format::Dot ? plan_dot(plan)
           : options.format == Format::Html
               ? plan_html(plan, {sql, tracer.steps, tracer.steps_left_out, options.actuals})
               : plan_text(plan);
  });
  return {std::move(text), std::move(tracer.events), tracer.steps_left_out};
}

}  // namespace tufa::core
