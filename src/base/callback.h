#pragma once

#include "base/failure.h"
#include "base/thread_exit.h"

namespace tufa::core {

// Which of the host's functions is called, for the error if it throws.
struct CallbackName {
  Code code;
  std::string_view kind;  // Such as "rule".
  std::string_view name = {};
  Span span = {};
};

// Turns the exception being handled into the query's failure.
[[noreturn]] void fail_in_callback(const CallbackName& callback);

// Every call of the host's code goes through this.
template <class Call>
TUFA_CATCHES_THREAD_EXIT decltype(auto) call_back(const CallbackName& callback, Call&& call) {
  try {
    return call();
  } catch (const ThreadExit&) {
    throw;
  } catch (...) {
    fail_in_callback(callback);
  }
}

}  // namespace tufa::core
