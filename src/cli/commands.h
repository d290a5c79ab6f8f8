#pragma once

#include <tufa/planner.h>

#include "cli/arguments.h"
#include "cli/query.h"

namespace tufa::cli {

// One query, as the flags of `explain` ask.
Result<std::string> explain(const Query& query, const Planner& planner, const Arguments& arguments);

// Each returns the exit status.
int run_explain(const Arguments& arguments);
int run_diff(const Arguments& arguments);
int run_shell(const Arguments& arguments);
int run_plan(const Arguments& arguments);
int run_substrait(const Arguments& arguments);  // Also rewrite.
int run_normalize(const Arguments& arguments);
int run_bench(const Arguments& arguments);
int run_check(const Arguments& arguments);
int run_lineage(const Arguments& arguments);
int run_analyze(const Arguments& arguments);
int run_golden(const Arguments& arguments);
int list_functions(const Arguments& arguments);
int run_cube(const Arguments& arguments);
int list_sketches(const Arguments& arguments);
int list_rules(const Arguments& arguments);

}  // namespace tufa::cli
