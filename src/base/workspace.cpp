#include "base/workspace.h"

#include "base/failure.h"
#include "base/interrupt.h"

namespace tufa::core {

void Workspace::check_interrupt_now() { interrupt_->check(); }

void Workspace::check_stack_and_interrupt() {
  if (interrupt_ != nullptr) interrupt_->check_seldom();
  if (stack_position() >= current_->stack_floor_) return;
  fail(Code::LimitExceeded, {}, "the query is nested too deeply for the planner's stack allowance",
       "flatten the query, or raise query.max.stack.bytes and plan on a thread with a larger stack");
}

}  // namespace tufa::core
