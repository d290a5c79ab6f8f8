// The planner that the golden files in golden/ run with, so that they cover this project's rules.
#include "prefix_rule.h"
#include "vector_search_rule.h"

tufa::Planner tufa_golden_planner() {
  tufa::Planner planner(vector_catalog());
  planner.add_rule(prefix_rule()).value();
  planner.add_rule(vector_search_rule()).value();
  return planner;
}
