#include <iostream>

#include "cli/commands.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

int run(const Arguments& arguments) {
  if (arguments.command == "explain") return run_explain(arguments);
  if (arguments.command == "diff") return run_diff(arguments);
  if (arguments.command == "shell") return run_shell(arguments);
  if (arguments.command == "normalize") return run_normalize(arguments);
  if (arguments.command == "bench") return run_bench(arguments);
  if (arguments.command == "golden") return run_golden(arguments);
  if (arguments.command == "functions") return list_functions(arguments);
  if (arguments.command == "cube") return run_cube(arguments);
  if (arguments.command == "sketches") return list_sketches(arguments);
  if (arguments.command == "rules") return list_rules(arguments);
  return run_plan(arguments);
}

}  // namespace
}  // namespace tufa::cli

int main(int argc, char** argv) {
  using namespace tufa::cli;
  try {
    Arguments arguments;
    if (const std::optional<int> status = parse_arguments(argc, argv, arguments)) return *status;
    return run(arguments);
  } catch (const UsageError& usage) {
    std::cerr << usage.error.to_string() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "tufa: " << error.what() << '\n';
  }
  return misused;
}
