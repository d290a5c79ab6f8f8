#pragma once

#include <tufa/context.h>

#include "base/workspace.h"

namespace tufa::core {

// While it lives, the workspaces that this thread opens watch for the cancellation.
class Interrupt {
 public:
  explicit Interrupt(const Cancellation& cancellation) : cancellation_(cancellation), outer_(Workspace::interrupt_) {
    if (!cancellation.deadline && !cancellation.stop.stop_possible()) return;
    check();
    Workspace::interrupt_ = this;
  }
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt() { Workspace::interrupt_ = outer_; }

  // Throws Interrupted if it is time to stop.
  void check() const;
  // The same, but it reads the clock only now and then.
  void check_seldom() {
    constexpr uint32_t calls_per_check = 32;
    if (++calls_ % calls_per_check == 0) check();
  }

 private:
  const Cancellation& cancellation_;
  Interrupt* outer_;
  uint32_t calls_ = 0;
};

}  // namespace tufa::core
