#include "rules/driver.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/validator.h"

namespace tufa::core {
namespace {

class PhaseRun {
 public:
  PhaseRun(Query& query, const RuleSet& rules, Phase phase, const BitSet& skipped, RuleObserver* observer)
      : cx_{query},
        rules_(rules.rules()),
        active_(rules.in(phase)),
        phase_(phase),
        skipped_(skipped),
        observer_(observer) {}

  void run() {
    for (const uint16_t index : active_.passes) {
      if ((rules_[index].phases & during(phase_)) != 0) run_pass(index);
    }
    fired_ = false;
    // A rule may share a subplan, which is then a tree of its own to rewrite.
    while (rewrite_roots(cx_.query, [&](const Node* root) { return rewrite(root); }) && cx_.query.has_shared) {
    }
    for (const uint16_t index : active_.passes) {
      if (fired_ && (rules_[index].cleans_up_after & during(phase_)) != 0) run_pass(index);
    }
  }

 private:
  void run_pass(uint16_t index) {
    const Rule& rule = rules_[index];
    if (skipped_.contains(index) || (cx_.query.root->kinds & (rule.kinds | mask_of(Kind::SharedScan))) == 0) return;
    const bool fired = rule.pass(cx_);
    report(rule, fired);
    if (fired && cx_.query.options.validate) validate(cx_.query, rule.name);
  }

  void report(const Rule& rule, bool fired) {
    fired_ |= fired;
    if (observer_ == nullptr) return;
    if (fired) observer_->fired(rule, phase_);
    if (!fired && !cx_.declined.empty()) observer_->declined(rule, phase_, cx_.declined);
    cx_.declined = {};
  }

  // The result of the first rule that fires on this node.
  Rewrite try_rules(const Node& node) {
    for (const uint16_t index : active_.by_kind[static_cast<size_t>(node.kind)]) {
      if (skipped_.contains(index)) continue;
      const Rewrite result = rules_[index].rewrite(node, cx_);
      report(rules_[index], result != no_match);
      if (result == no_match) continue;
      last_fired_ = rules_[index].name;
      if (cx_.query.options.validate) check_contract(node, *result);
      return result;
    }
    return no_match;
  }

  void check_contract(const Node& before, const Node& after) const {
    validate(cx_.query, after, outer_columns(before), last_fired_);
    if (!output_of(before).subset_of(output_of(after)))
      fail(Code::Internal, {}, format("{} lost a column", last_fired_));
  }

  bool is_settled(const Node& node) const {
    return (node.kinds & active_.kinds) == 0 || (node.settled_phases & during(phase_)) != 0;
  }

  // From the top down, so that a filter sinks in one sweep; and again at a node whose inputs have changed.
  const Node* rewrite(const Node* node) {
    if (is_settled(*node)) return node;
    Workspace::check_stack();
    for (int64_t firings = 0; !is_settled(*node); ++firings) {
      if (firings > 1000 + 4 * cx_.query.options.plan_depth) {
        fail(Code::Internal, {}, format("the rule {} does not settle in {}", last_fired_, name_of(phase_)));
      }
      if (const Rewrite result = try_rules(*node)) {
        node = result;
        continue;
      }
      const Nodes inputs = map_list(node->inputs, [&](const Node* input) { return rewrite(input); });
      if (unchanged(node->inputs, inputs)) {
        node->settled_phases |= during(phase_);
      } else {
        node = with_inputs(*node, inputs);
      }
    }
    return node;
  }

  RuleContext cx_;
  const std::vector<Rule>& rules_;
  const RuleSet::InPhase& active_;
  Phase phase_;
  const BitSet& skipped_;
  RuleObserver* observer_;
  std::string_view last_fired_;
  bool fired_ = false;
};

}  // namespace

RuleSet::RuleSet() {
  for (const Rule& rule : builtin_rules()) add(rule);
}

const RuleSet& RuleSet::builtin() {
  static const RuleSet rules;
  return rules;
}

void RuleSet::add(const Rule& rule) {
  if (rule.changes_aggregate_functions && (rule.phases | rule.cleans_up_after) != during(Phase::Basic)) {
    fail(Code::BadSetting, {},
         format("the rule {} changes aggregate functions, so it can run only in BASIC", rule.name),
         "later phases derive an intermediate format from the function");
  }
  if (std::ranges::find(rules_, rule.name, &Rule::name) != rules_.end()) {
    fail(Code::DuplicateName, {}, format("there is already a rule {}", rule.name));
  }
  const auto index = static_cast<uint16_t>(rules_.size());
  rules_.push_back(rule);
  for (size_t phase = 0; phase < phase_count; ++phase) {
    if (((rule.phases | rule.cleans_up_after) & during(static_cast<Phase>(phase))) == 0) continue;
    InPhase& active = phases_[phase];
    if (rule.pass != nullptr) {
      active.passes.push_back(index);
      continue;
    }
    active.kinds |= rule.kinds;
    for (size_t kind = 0; kind < active.by_kind.size(); ++kind) {
      if ((rule.kinds & mask_of(static_cast<Kind>(kind))) != 0) active.by_kind[kind].push_back(index);
    }
  }
}

BitSet RuleSet::skippable(std::string_view names, Span span) const {
  BitSet found;
  if (names.empty()) return found;
  for (const std::string_view piece : split(names, ',')) {
    const std::string_view name = trim(piece);
    if (name.empty()) continue;
    const auto rule =
        std::ranges::find_if(rules_, [&](const Rule& each) { return equal_ignoring_case(each.name, name); });
    if (rule == rules_.end()) {
      NearestName nearest(name);
      for (const Rule& each : rules_) nearest.consider(each.name);
      fail(Code::BadSetting, span, format("unknown rule {}", excerpt(name)), nearest.hint());
    }
    if (rule->required)
      fail(Code::BadSetting, span, format("the rule {} cannot be switched: plans need it", rule->name));
    found.add(static_cast<uint32_t>(rule - rules_.begin()));
  }
  return found;
}

void optimize(Query& query, const RuleSet& rules, Phase last, RuleObserver* observer) {
  const BitSet skipped = rules.skippable(query.options.skipped_rules, {});
  if (query.options.validate) validate(query, "binding");
  for (size_t phase = 0; phase <= static_cast<size_t>(last); ++phase) {
    PhaseRun(query, rules, static_cast<Phase>(phase), skipped, observer).run();
    if (query.options.validate) validate(query, name_of(static_cast<Phase>(phase)));
  }
}

}  // namespace tufa::core
