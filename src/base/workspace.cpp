#include "base/workspace.h"

#include <pthread.h>

#include "base/failure.h"
#include "base/interrupt.h"

namespace tufa::core {

namespace {

struct StackBounds {
  bool is_read = false;
  uintptr_t low = 0;
  uintptr_t high = 0;
};

// Empty where the system does not tell.
[[gnu::cold]] StackBounds read_stack_bounds() {
  StackBounds bounds{.is_read = true};
#ifdef __linux__
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return bounds;
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  bounds.low = reinterpret_cast<uintptr_t>(low);
  bounds.high = bounds.low + size;
#endif
  return bounds;
}

}  // namespace

uintptr_t Workspace::floor_for(size_t stack_bytes) {
  constexpr size_t on_unknown_stack = size_t{448} << 10;
  constexpr size_t on_own_stack = size_t{8} << 20;
  // For what runs between two checks, and for throwing.
  constexpr size_t reserve = size_t{64} << 10;
  static constinit thread_local StackBounds bounds;
  if (!bounds.is_read) bounds = read_stack_bounds();
  const uintptr_t here = stack_position();
  // A fiber has a stack of its own, whose size only the host knows.
  const bool is_own = here > bounds.low && here < bounds.high;
  const size_t allowed = stack_bytes > 0 ? stack_bytes : is_own ? on_own_stack : on_unknown_stack;
  const uintptr_t floor = here - std::min<uintptr_t>(allowed * frame_inflation, here);
  if (!is_own) return floor;
  return std::max(floor, bounds.low + std::min<uintptr_t>(reserve * frame_inflation, (bounds.high - bounds.low) / 4));
}

void Workspace::check_interrupt_now() { interrupt_->check(); }

void Workspace::check_stack_and_interrupt() {
  if (interrupt_ != nullptr) interrupt_->check_seldom();
  if (stack_position() >= current_->stack_floor_) return;
  fail(Code::LimitExceeded, {}, "the query is nested too deeply for the planner's stack allowance",
       "flatten the query, or plan on a thread with a larger stack; query.max.stack.bytes is a further limit");
}

}  // namespace tufa::core
