#include <fcntl.h>
#include <unistd.h>

#include <csignal>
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
  if (arguments.command == "check") return run_check(arguments);
  if (arguments.command == "lineage") return run_lineage(arguments);
  if (arguments.command == "analyze") return run_analyze(arguments);
  if (arguments.command == "golden") return run_golden(arguments);
  if (arguments.command == "functions") return list_functions(arguments);
  if (arguments.command == "cube") return run_cube(arguments);
  if (arguments.command == "sketches") return list_sketches(arguments);
  if (arguments.command == "rules") return list_rules(arguments);
  return run_plan(arguments);
}

// A file that is opened later would take the number of a closed stream, and get what was meant for that stream.
// Reading and writing the placeholder fail as they would have.
void reserve_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0 && open("/", O_PATH) != stream) fail_io("cannot reserve a closed standard stream");
  }
}

int parse_and_run(int argc, char** argv) {
  reserve_closed_streams();
  // A limit on file size is then an error like a full disk, and a failed update can clean up.
  std::signal(SIGXFSZ, SIG_IGN);
  Arguments arguments;
  const std::optional<int> early_status = parse_arguments(argc, argv, arguments);
  const int status = early_status ? *early_status : run(arguments);
  flush_output();
  return std::cerr ? status : misused;
}

}  // namespace
}  // namespace tufa::cli

int main(int argc, char** argv) {
  using namespace tufa::cli;
  try {
    return parse_and_run(argc, argv);
  } catch (const UsageError& usage) {
    std::cerr << usage.error.to_string() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "tufa: " << error.what() << '\n';
  }
  return misused;
}
