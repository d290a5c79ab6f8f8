#include "cli/commands.h"

namespace tufa::cli {

int run_analyze(const Arguments& /*arguments*/) { return misused; }

}  // namespace tufa::cli
