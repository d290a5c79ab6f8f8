// The planner that the golden files in golden/ run with, so that they cover this project's rule.
#include "prefix_rule.h"

tufa::Planner tufa_golden_planner() {
  tufa::Planner planner;
  planner.add_rule(prefix_rule()).value();
  return planner;
}
