#pragma once

#include <array>
#include <memory>
#include <vector>

#include "rules/rule.h"

namespace tufa::core {

class RuleSet {
 public:
  // Starts with the built-in rules.
  RuleSet();
  static std::shared_ptr<const RuleSet> builtin();

  // Refuses a rule that breaks the contract of its phases.
  void add(const Rule& rule, std::shared_ptr<const void> what_it_points_to = {});
  const std::vector<Rule>& rules() const { return rules_; }
  // The positions of the rules that are not to run. Fails for an unknown name, or for skipping a required rule.
  BitSet switched_off(const Options& options) const;

  struct InPhase {
    KindMask kinds = 0;
    std::array<std::vector<uint16_t>, most_kinds> by_kind;
    // In the order in which they run.
    std::vector<uint16_t> first_passes;
    std::vector<uint16_t> last_passes;
    std::vector<uint16_t> user_passes;
    std::vector<uint16_t> clean_up_passes;
    bool has_user_rules = false;
  };
  const InPhase& in(Phase phase) const { return phases_[static_cast<size_t>(phase)]; }

 private:
  BitSet named(std::string_view option, std::string_view names, const Options& options) const;

  std::vector<Rule> rules_;
  std::vector<uint32_t> off_by_default_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::array<InPhase, phases_in_order.size()> phases_;
};

// Sees what the rules do.
class RuleObserver {
 public:
  virtual ~RuleObserver() = default;
  virtual void started(Query& /*query*/) {}
  virtual void finished(Query& /*query*/) {}
  // At the end of scanning, parsing, binding and each phase.
  virtual void passed(std::string_view /*step*/) {}

  // Watching each rule slows them, so an observer may do without the calls below.
  bool watches_rules = true;
  virtual void tried(const Rule& /*rule*/, Phase /*phase*/, double /*micros*/) {}
  // `query` has the whole plan as it now stands.
  virtual void fired(const Rule& /*rule*/, Phase /*phase*/, double /*micros*/, Query& /*query*/) {}
  virtual void declined(const Rule& /*rule*/, Phase /*phase*/, std::string_view /*reason*/) {}
};

// Runs the phases up to and including `last`, if there is one, each until no rule fires.
void optimize(Query& query, const RuleSet& rules, std::optional<Phase> last, RuleObserver* observer);

}  // namespace tufa::core
