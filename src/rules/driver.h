#pragma once

#include <array>
#include <vector>

#include "rules/rule.h"

namespace tufa::core {

class RuleSet {
 public:
  // Starts with the built-in rules.
  RuleSet();
  static const RuleSet& builtin();

  // Refuses a rule that breaks the contract of its phases.
  void add(const Rule& rule);
  const std::vector<Rule>& rules() const { return rules_; }
  // The positions of the rules in a comma-separated list. Fails for an unknown name, or a required rule.
  BitSet skippable(std::string_view names, Span span) const;

  struct InPhase {
    KindMask kinds = 0;
    std::array<std::vector<uint16_t>, static_cast<size_t>(Kind::SetOp) + 1> by_kind;
    std::vector<uint16_t> passes;
  };
  const InPhase& in(Phase phase) const { return phases_[static_cast<size_t>(phase)]; }

 private:
  std::vector<Rule> rules_;
  std::array<InPhase, phase_count> phases_;
};

// Sees what the rules do.
class RuleObserver {
 public:
  virtual ~RuleObserver() = default;
  virtual void fired(const Rule& rule, Phase phase) = 0;
  virtual void declined(const Rule& rule, Phase phase, std::string_view reason) = 0;
};

// Runs the phases up to and including `last`, each until no rule fires.
void optimize(Query& query, const RuleSet& rules, Phase last = Phase::PostLogical, RuleObserver* observer = nullptr);

}  // namespace tufa::core
