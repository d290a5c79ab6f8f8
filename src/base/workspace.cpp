#include "base/workspace.h"

#include "base/failure.h"

namespace tufa::core {

void Workspace::refuse_depth() {
  fail(Code::LimitExceeded, {}, "the query is nested too deeply for the planner's stack allowance",
       "flatten the query, or raise query.max.stack.bytes and plan on a thread with a larger stack");
}

}  // namespace tufa::core
