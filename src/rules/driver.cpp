#include "rules/driver.h"

#include <algorithm>
#include <chrono>

#include "plan/barriers.h"
#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "plan/validator.h"

namespace tufa::core {
namespace {

class PhaseRun {
 public:
  PhaseRun(Query& query, const RuleSet& rules, Phase phase, const BitSet& skipped, RuleObserver* observer)
      : cx_{query, &skipped},
        rules_(rules.rules()),
        active_(rules.in(phase)),
        phase_(phase),
        skipped_(skipped),
        observer_(observer) {}

  void run() {
    if (!active_.has_user_rules) return run_rules();
    for (const Shared* shared : cx_.query.shared_plans()) first_roots_.push_back(shared->root);
    first_roots_.push_back(cx_.query.root);
    try {
      run_rules();
    } catch (const Failure& failure) {
      // The plan has grown past a limit, and not by the query's fault.
      if (failure.code == Code::LimitExceeded && user_rule_fired_over(1)) fail_to_settle();
      throw;
    }
  }

 private:
  void run_rules() {
    // An engine's own rules in this phase see the logical plan, so they run before exchanges are placed.
    if (active_.has_user_rules && phase_ == Phase::PostLogical) {
      rewrite_all();
      run_user_passes();
    }
    run_passes(active_.first_passes);
    rewrite_all();
    if (run_passes(active_.last_passes)) rewrite_all();
    if (active_.has_user_rules && phase_ != Phase::PostLogical) run_user_passes();
    if (!fired_) return;
    for (const uint16_t index : active_.clean_up_passes) run_pass(index);
  }

  bool run_passes(const std::vector<uint16_t>& passes) {
    bool changed = false;
    for (const uint16_t index : passes) {
      if (!run_pass(index)) continue;
      changed = true;
      fired_ |= rules_[index].cleans_up_after == 0;
    }
    return changed;
  }

  void run_user_passes() {
    for (const uint16_t index : active_.user_passes) {
      if (!run_pass(index)) continue;
      fired_ = true;
      if (cx_.may_add_nulls) allow_added_nulls();
      rewrite_all();
    }
  }

  using Clock = std::chrono::steady_clock;

  // An ancestor of the node at hand, for showing an observer the whole plan.
  struct Ancestor {
    const Node* node;
    Vec<const Node*> rewritten_inputs;
  };

  void rewrite_all() {
    if (cx_.query.has_shared || !is_settled(*cx_.query.root)) rewrite_trees();
  }

  [[gnu::noinline]] void rewrite_trees() {
    // A rule may share a subplan, which is then a tree of its own to rewrite.
    for (bool again = active_.kinds != 0; again;) {
      again = false;
      const auto rewrite_root = [&](const Node*& root) {
        root_ = &root;
        const Node* before = root;
        root = rewrite(before);
        again |= root != before && cx_.query.has_shared;
      };
      if (active_.has_user_rules) mark_shared_behind_barriers(cx_.query);
      for (Shared* shared : cx_.query.shared_plans()) {
        is_behind_barrier_ = shared->is_behind_barrier;
        rewrite_root(shared->root);
      }
      is_behind_barrier_ = false;
      rewrite_root(cx_.query.root);
      if (cx_.may_add_nulls) allow_added_nulls();
    }
  }

  // Binding has recorded which columns of shared plans and of the result are never NULL.
  [[gnu::noinline]] void allow_added_nulls() {
    cx_.may_add_nulls = false;
    Query& query = cx_.query;
    const auto forget = [](const Node* root) {
      return transform_up(root, mask_of(Kind::SharedScan),
                          [](const Node* scan) { return copy_node(scan->to<SharedScan>()); });
    };
    for (Shared* shared : query.shared_plans()) {
      shared->root = forget(shared->root);
      shared->not_null &= not_null_columns(*shared->root);
    }
    query.root = forget(query.root);
    Vec<ResultColumn> result(query.result);
    for (ResultColumn& column : result) column.nullable |= !not_null_columns(*query.root).contains(column.id);
    query.result = result.list();
  }

  // Makes the rule the current one. False if it is switched off.
  bool begin(uint16_t index) {
    cx_.rule = &rules_[index];
    if (observer_ != nullptr) {
      cx_.declined = {};
      if (skipped_.contains(index)) observer_->declined(*cx_.rule, phase_, "it is switched off");
      start_ = Clock::now();
    }
    return !skipped_.contains(index);
  }

  bool run_pass(uint16_t index) {
    const Rule& rule = rules_[index];
    return (cx_.query.root->kinds & (rule.kinds | mask_of(Kind::SharedScan))) != 0 &&
           (!rule.is_for_connectors || cx_.query.has_connectors) && run_matching_pass(index);
  }

  [[gnu::noinline]] bool run_matching_pass(uint16_t index) {
    if (!begin(index)) return false;
    const bool fired = cx_.rule->pass(cx_);
    if (fired && cx_.query.options.validate) validate(cx_.query, cx_.rule->name);
    if (observer_ != nullptr) report(fired, nullptr);
    return fired;
  }

  [[gnu::noinline]] void report(bool fired, const Node* result) {
    const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start_;
    observer_->tried(*cx_.rule, phase_, elapsed.count());
    if (!fired && !cx_.declined.empty()) observer_->declined(*cx_.rule, phase_, cx_.declined);
    if (!fired) return;
    for (size_t i = ancestors_.size(); result != nullptr && i-- > 0;) {
      Vec<const Node*> inputs(ancestors_[i].rewritten_inputs.list());
      inputs.push_back(result);
      inputs.append(ancestors_[i].node->inputs.subspan(inputs.size()));
      result = with_inputs(*ancestors_[i].node, inputs.list());
    }
    if (result != nullptr) *root_ = result;
    observer_->fired(*cx_.rule, phase_, elapsed.count(), cx_.query);
  }

  // The result of the first rule that fires on this node.
  Rewrite try_rules(const Node& node) {
    for (const uint16_t index : active_.by_kind[static_cast<size_t>(node.kind)]) {
      if ((is_behind_barrier_ && rules_[index].user != nullptr) || !begin(index)) continue;
      const Rewrite result = cx_.rule->rewrite(node, cx_);
      if (result != no_match && (cx_.query.options.validate || cx_.rule->user != nullptr))
        check_replacement(node, output_of(node), *result, cx_);
      if (observer_ != nullptr) report(result != no_match, result);
      if (result == no_match) continue;
      fired_ = true;
      last_fired_ = cx_.rule;
      if (cx_.rule->user != nullptr) count_user_firing(index);
      return result;
    }
    return no_match;
  }

  // A rule of an engine's own that undoes a built-in one is as much to blame as one that undoes itself.
  [[noreturn]] void fail_to_settle() const {
    const Rule& rule = user_firings_.empty() ? *last_fired_ : rules_[busiest_user_rule()];
    fail(rule.user != nullptr ? Code::BadRule : Code::Internal, {},
         format("the rule {} does not settle in {}", rule.name, name_of(phase_)),
         rule.user != nullptr ? "it must return nothing for its own result, or run once" : "");
  }

  size_t busiest_user_rule() const { return std::ranges::max_element(user_firings_) - user_firings_.begin(); }

  // Whether one has fired more often than so many times for each operator that the phase began with.
  bool user_rule_fired_over(int64_t times_each) const {
    int64_t operators = 0;
    for (const Node* root : first_roots_) for_each_node(*root, all_kinds, [&](const Node& /*node*/) { ++operators; });
    return !user_firings_.empty() && user_firings_[busiest_user_rule()] > times_each * operators;
  }

  // One that keeps adding operators fires at a new place each time.
  [[gnu::noinline]] void count_user_firing(uint16_t index) {
    constexpr int64_t between_checks = 256;
    constexpr int64_t most_for_each_operator = 100;
    user_firings_.resize(rules_.size(), 0);
    if (++user_firings_[index] % between_checks == 0 && user_rule_fired_over(most_for_each_operator)) fail_to_settle();
  }

  [[gnu::always_inline]] Nodes rewrite_inputs(const Node& node) {
    return observer_ != nullptr ? rewrite_inputs_in_view(node)
                                : map_list(node.inputs, [&](const Node* input) { return rewrite(input); });
  }

  [[gnu::noinline]] Nodes rewrite_inputs_in_view(const Node& node) {
    ancestors_.push_back({&node});
    const Nodes inputs = map_list(node.inputs, [&](const Node* input) {
      const Node* result = rewrite(input);
      ancestors_.back().rewritten_inputs.push_back(result);
      return result;
    });
    ancestors_.pop_back();
    return inputs;
  }

  [[gnu::noinline]] Nodes rewrite_behind(const Node& barrier) {
    const bool was_behind = std::exchange(is_behind_barrier_, true);
    const Nodes inputs = rewrite_inputs(barrier);
    is_behind_barrier_ = was_behind;
    return inputs;
  }

  bool is_settled(const Node& node) const {
    return (node.kinds & active_.kinds) == 0 || (node.settled_phases & during(phase_)) != 0;
  }

  // From the top down, so that a filter sinks in one sweep; and again at a node whose inputs have changed.
  const Node* rewrite(const Node* node) {
    if (is_settled(*node)) return node;
    Workspace::check_stack();
    for (int64_t firings = 0; !is_settled(*node); ++firings) {
      if (firings > 1000 + 4 * cx_.query.options.plan_depth) fail_to_settle();
      if (const Rewrite result = try_rules(*node)) {
        node = result;
        continue;
      }
      const Nodes inputs = node->kind == Kind::Barrier ? rewrite_behind(*node) : rewrite_inputs(*node);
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
  const Node** root_ = nullptr;
  Vec<Ancestor> ancestors_;
  Clock::time_point start_;
  const Rule* last_fired_ = nullptr;
  bool fired_ = false;
  bool is_behind_barrier_ = false;
  // Only where the phase has rules of an engine's own.
  Vec<const Node*> first_roots_;
  Vec<int64_t> user_firings_;  // By rule.
};

}  // namespace

RuleSet::RuleSet() {
  for (const Rule& rule : builtin_rules()) add(rule);
}

std::shared_ptr<const RuleSet> RuleSet::builtin() {
  static const auto rules = std::make_shared<const RuleSet>();
  return rules;
}

void RuleSet::add(const Rule& rule, std::shared_ptr<const void> what_it_points_to) {
  if (rule.changes_aggregate_functions && (rule.phases | rule.cleans_up_after) != during(Phase::Basic)) {
    fail(Code::BadRule, {}, format("the rule {} changes aggregate functions, so it can run only in BASIC", rule.name),
         "later phases derive an intermediate format from the function");
  }
  if (std::ranges::find(rules_, rule.name, &Rule::name) != rules_.end()) {
    fail(Code::DuplicateName, {}, format("there is already a rule {}", rule.name));
  }
  const auto index = static_cast<uint16_t>(rules_.size());
  rules_.push_back(rule);
  kept_.push_back(std::move(what_it_points_to));
  if (!rule.on_by_default) off_by_default_.push_back(index);
  for (const Phase phase : phases_in_order) {
    if (((rule.phases | rule.cleans_up_after) & during(phase)) == 0) continue;
    InPhase& active = phases_[static_cast<size_t>(phase)];
    active.has_user_rules |= rule.user != nullptr;
    if (rule.pass != nullptr) {
      if ((rule.cleans_up_after & during(phase)) != 0) active.clean_up_passes.push_back(index);
      if ((rule.phases & during(phase)) != 0)
        (rule.user != nullptr ? active.user_passes
         : rule.runs_last     ? active.last_passes
                              : active.first_passes)
            .push_back(index);
      continue;
    }
    active.kinds |= rule.kinds;
    for (size_t kind = 0; kind < active.by_kind.size(); ++kind) {
      if ((rule.kinds & mask_of(static_cast<Kind>(kind))) != 0) active.by_kind[kind].push_back(index);
    }
  }
}

BitSet RuleSet::switched_off(const Options& options) const {
  const BitSet skipped = named("skipPlannerRules", options.skipped_rules, options);
  skipped.for_each([&](uint32_t index) {
    if (rules_[index].required)
      fail(Code::BadSetting, {}, format("skipPlannerRules: {} cannot be skipped", rules_[index].name));
  });
  return skipped | (BitSet(off_by_default_) - named("usePlannerRules", options.used_rules, options));
}

BitSet RuleSet::named(std::string_view option, std::string_view names, const Options& options) const {
  BitSet found;
  if (names.empty()) return found;
  for (const std::string_view piece : split(names, ',')) {
    const std::string_view name = trim(piece);
    if (name.empty()) continue;
    const auto rule =
        std::ranges::find_if(rules_, [&](const Rule& each) { return equal_ignoring_case(each.name, name); });
    if (rule == rules_.end()) {
      // A query for Pinot names Pinot's rules.
      if (options.dialect == InputDialect::Pinot) continue;
      NearestName nearest(name);
      for (const Rule& each : rules_) nearest.consider(each.name);
      fail(Code::BadSetting, {}, format("{}: unknown rule {}", option, excerpt(name)), nearest.hint());
    }

    found.add(static_cast<uint32_t>(rule - rules_.begin()));
  }
  return found;
}

void optimize(Query& query, const RuleSet& rules, std::optional<Phase> last, RuleObserver* observer) {
  const BitSet skipped = rules.switched_off(query.options);
  if (observer != nullptr) observer->started(query);
  if (query.options.validate) validate(query, "binding");
  for (const Phase phase : last ? List<Phase>(phases_in_order) : List<Phase>()) {
    PhaseRun(query, rules, phase, skipped, observer != nullptr && observer->watches_rules ? observer : nullptr).run();
    if (observer != nullptr) observer->passed(name_of(phase));
    if (query.options.validate) validate(query, name_of(phase));
    if (phase == last) break;
  }
  if (observer != nullptr) observer->finished(query);
}

}  // namespace tufa::core
