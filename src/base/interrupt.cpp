#include "base/interrupt.h"

#include "base/failure.h"

namespace tufa::core {

void Interrupt::check() const {
  if (cancellation_.stop.stop_requested()) throw Interrupted{Code::Cancelled};
  if (cancellation_.deadline && std::chrono::steady_clock::now() >= *cancellation_.deadline)
    throw Interrupted{Code::DeadlineExceeded};
}

}  // namespace tufa::core
