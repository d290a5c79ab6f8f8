#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {

List<Function> pinot_functions() { return {}; }

}  // namespace tufa::core::builtins
