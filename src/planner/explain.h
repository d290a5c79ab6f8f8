#pragma once

#include "planner/engine.h"

namespace tufa::core {

// `sql` is what a page shows as the query.
Explanation explain(std::string_view sql, const ExplainOptions& options,
                    FunctionRef<std::shared_ptr<const CompiledPlan>(const CompileMode&)> compile_in);

}  // namespace tufa::core
