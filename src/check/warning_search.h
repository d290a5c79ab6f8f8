#pragma once

#include "binder/clause_observer.h"
#include "check/cross_products.h"
#include "check/outline.h"
#include "planner/compile.h"

namespace tufa::core {

// Watches one statement being planned, and collects its warnings. Nothing of this runs for an ordinary plan.
class WarningSearch final : private ClauseObserver, private RuleObserver {
 public:
  explicit WarningSearch(Outline::Kind kind) : kind_(kind) { watches_rules = false; }

  CompileMode mode() { return {.observer = this, .clause_observer = this}; }
  // In the order of their places, and each only once.
  std::vector<Warning> finish(const CompiledPlan& plan);

 private:
  void source(const ast::Source& syntax, const Node& plan) override { clauses_.sources[&syntax] = &plan; }
  void condition(const ast::Expr& syntax, Exprs conjuncts, List<Step> steps) override;
  void search(const ast::Expr& syntax, const Bound& subquery) override;
  void select(const ast::Select& syntax, const Node& from, const Node& grouped, Exprs qualify, Query& query) override;
  void started(Query& query) override { query_ = &query; }
  void passed(std::string_view step) override;

  void check_joins(const ast::Source& source, Query& query);
  void check_filter(const ast::Expr& syntax, Exprs conjuncts, Nodes inputs, Query& query);
  void check_not_in(const ast::Expr& syntax, bool is_negated);
  void add_plan_warnings(const CompiledPlan& plan);

  Outline::Kind kind_;
  Query* query_ = nullptr;
  BoundClauses clauses_;
  std::unordered_map<const ast::Expr*, Name> nullable_searches_;  // With the first column that may be NULL.
  CrossProductSearch cross_products_;
  std::vector<Warning> suspected_products_;
  std::vector<Warning> warnings_;
};

// For the SETs that look like mistyped settings.
std::vector<Warning> unknown_options(List<QueryOption> options, const Options& defaults);

}  // namespace tufa::core
