#include <tufa/planner.h>

#include <ranges>
#include <set>

#include "base/errors.h"
#include "base/interrupt.h"
#include "parser/normalizer.h"
#include "planner/api/access.h"
#include "planner/engine.h"
#include "planner/explain.h"
#include "planner/profile.h"

namespace tufa {
namespace {

Template template_from(const core::Scanned& statement) {
  Template result{std::string(core::template_of(statement))};
  for (const core::Token& token : statement.tokens) {
    if (token.mask == 0) continue;
    TemplateSlot slot{token.span.begin, token.span.end - token.span.begin, token.mask != 'i' && token.mask != 'd'};
    const core::Value& value = statement.literals[token.slot];
    for (const core::Value& item : token.kind == core::Tok::LIST ? value.items : core::List<core::Value>(&value, 1)) {
      slot.values.push_back(core::to_string(item, {}));
    }
    result.slots.push_back(std::move(slot));
  }
  return result;
}

// A guard on a derived value is a guard on the literals that it came from. Later steps are seen first.
void add_guards(const core::Literals& literals, Template& into) {
  std::vector<std::set<std::string_view>> reasons(literals.values().size());
  for (const core::Literals::Step& step : std::views::reverse(literals.steps())) {
    for (const core::Slot slot : step.arguments) {
      reasons[slot].insert(step.why);
      if (step.kind != core::Literals::Step::Kind::Derive) continue;
      const auto& inherited = reasons[static_cast<size_t>(step.outcome)];
      reasons[slot].insert(inherited.begin(), inherited.end());
    }
  }
  for (size_t slot = 0; slot < into.slots.size(); ++slot)
    into.slots[slot].guards = {reasons[slot].begin(), reasons[slot].end()};
}

}  // namespace

Planner::Planner(const Catalog& catalog, const Settings& settings)
    : engine_(std::make_shared<core::Engine>(catalog, settings)) {}
Planner::Planner(Planner&&) noexcept = default;
Planner& Planner::operator=(Planner&&) noexcept = default;
Planner::~Planner() = default;

Result<Plan> Planner::plan(std::string_view sql) const { return engine_->plan(sql); }

Result<Plan> Planner::plan(std::string_view sql, const QueryContext& context) const {
  return engine_->plan(sql, context);
}

Result<Explanation> Planner::explain(std::string_view sql, const ExplainOptions& options) const {
  const auto snapshot = engine_->snapshot();
  return core::guarded(sql, [&] {
    const core::Interrupt interrupt(options.context.cancellation);
    return core::explain(sql, options, [&](core::CompileMode mode) {
      mode.requester = snapshot->requester_for(options.context);
      return core::compile(sql, snapshot->catalog, snapshot->options, *snapshot->rules, mode);
    });
  });
}

Result<std::vector<StepTime>> Planner::profile(std::string_view sql) const {
  const auto snapshot = engine_->snapshot();
  return core::guarded(sql, [&] { return core::profile(sql, *snapshot); });
}

Result<Template> Planner::normalize(std::string_view sql) const {
  const auto snapshot = engine_->snapshot();
  return core::guarded(sql, [&] {
    core::check_text_size(sql, snapshot->options);
    core::Arena arena(static_cast<size_t>(snapshot->options.planning_bytes));
    const core::Workspace workspace(arena);
    return template_from(core::scan_request(sql).statement);
  });
}

Result<Template> Planner::normalize_with_guards(std::string_view sql) const {
  const auto snapshot = engine_->snapshot();
  return core::guarded(sql, [&] {
    const auto plan = core::compile(sql, snapshot->catalog, snapshot->options, *snapshot->rules,
                                    {.records_guards = true, .requester = snapshot->requester_for({})});
    core::Arena arena;
    const core::Workspace workspace(arena);
    Template result = template_from(plan->request.statement);
    add_guards(plan->query->literals, result);
    return result;
  });
}

void Planner::set_catalog(const Catalog& catalog) {
  engine_->change([&](core::Snapshot& snapshot) { snapshot.catalog = core::Access::tables(catalog); });
}

Result<void> Planner::set_settings(const Settings& settings) {
  return core::guarded({}, [&] { engine_->change([&](core::Snapshot& snapshot) { snapshot.process = settings; }); });
}

Result<void> Planner::set_cluster_settings(const Settings& stronger) {
  return core::guarded({}, [&] { engine_->change([&](core::Snapshot& snapshot) { snapshot.cluster = stronger; }); });
}

void Planner::set_policy_provider(PolicyProvider provider) {
  engine_->change([&](core::Snapshot& snapshot) {
    snapshot.policies = provider ? std::make_shared<const PolicyProvider>(std::move(provider)) : nullptr;
  });
}

Catalog Planner::catalog() const { return core::Access::wrap(engine_->snapshot()->catalog); }
Settings Planner::settings() const { return engine_->snapshot()->process; }

std::vector<std::string> Planner::rule_names() const {
  const auto snapshot = engine_->snapshot();
  std::vector<std::string> names;
  for (const core::Rule& rule : snapshot->rules->rules()) names.emplace_back(rule.name);
  return names;
}

size_t Planner::most_text_bytes() const { return static_cast<size_t>(engine_->snapshot()->options.text_bytes); }

Planner Planner::fork() const {
  const auto own = engine_->snapshot();
  Planner other(core::Access::wrap(own->catalog), own->process);
  other.engine_->change([&](core::Snapshot& snapshot) {
    snapshot.cluster = own->cluster;
    snapshot.rules = own->rules;
    snapshot.policies = own->policies;
  });
  return other;
}

void Planner::set_query_log(std::function<void(const QueryLogRecord&)> log) {
  engine_->change([&](core::Snapshot& snapshot) { snapshot.log = std::move(log); });
}

std::map<std::string, int64_t> Planner::meters() const { return engine_->meters(); }

}  // namespace tufa
