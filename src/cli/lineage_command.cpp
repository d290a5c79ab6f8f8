#include "cli/commands.h"

namespace tufa::cli {

int run_lineage(const Arguments& /*arguments*/) { return misused; }

}  // namespace tufa::cli
