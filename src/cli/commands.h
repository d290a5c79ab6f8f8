#pragma once

#include "cli/arguments.h"

// Each returns the exit status.
namespace tufa::cli {

int run_plan(const Arguments& arguments);  // Also explain and rewrite.
int run_normalize(const Arguments& arguments);
int run_bench(const Arguments& arguments);
int run_golden(const Arguments& arguments);
int list_functions(const Arguments& arguments);
int list_rules(const Arguments& arguments);

}  // namespace tufa::cli
