#pragma once

#include <tufa/physical.h>

#include <map>

#include "functions.h"

// What the workers hold a stage to, so that the plan's memory bound is true.
namespace engine {

// Visits a node and all below it.
template <class Visit>
void for_each_node(const tufa::physical::Node& node, Visit&& visit) {
  visit(node);
  for (const tufa::physical::Node& input : node.inputs) for_each_node(input, visit);
}

// The smaller of the plan's bound and its maxAggregationBytes. Zero where it has neither.
int64_t budget_bytes(const tufa::physical::Plan& plan);

// By function. Calls of one function share their aggregator here, and so their limits.
std::map<std::string, Limits> accumulator_limits(const tufa::physical::Plan& plan, const tufa::physical::Stage& stage);

// DuckDB holds the keys and the values of MIN and MAX itself. This makes `sql` fail where one that it yields is too
// long.
std::string with_size_checks(const tufa::physical::Stage& stage, const std::string& sql);

// A task's error, in the plan's own terms where one of the limits above raised it.
tufa::Error explained(const tufa::Error& error, const tufa::physical::Plan& plan, const std::string& task);

}  // namespace engine
