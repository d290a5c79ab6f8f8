#pragma once

#include <tufa/catalog.h>
#include <tufa/plan.h>
#include <tufa/settings.h>

namespace tufa::core {

// The library's way into its public classes.
struct Access {
  template <class AnyPlanner>
  static auto snapshot(const AnyPlanner& planner) {
    return planner.engine_->snapshot();
  }
  static const std::shared_ptr<const Catalog>& tables(const tufa::Catalog& catalog) { return catalog.tables_; }
  static const std::map<std::string, std::string>& values(const Settings& settings) { return settings.values_; }
  static tufa::Catalog wrap(std::shared_ptr<const Catalog> tables) {
    tufa::Catalog catalog;
    catalog.tables_ = std::move(tables);
    return catalog;
  }
  static Plan wrap(std::shared_ptr<const BoundPlan> plan) { return Plan(std::move(plan)); }
};

}  // namespace tufa::core
