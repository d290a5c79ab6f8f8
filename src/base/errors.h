#pragma once

#include <tufa/error.h>

#include <string_view>
#include <type_traits>

#include "base/thread_exit.h"

namespace tufa::core {

struct Failure;

// The exception being handled, as an error whose place is in `text`.
Error current_error(std::string_view text);
// The same for one that was not thrown.
Error placed_error(const Failure& failure, std::string_view text);

// The edge of the library: whatever `work` throws comes back as a value. But a cancelled thread must go on unwinding.
template <class Work>
TUFA_CATCHES_THREAD_EXIT Result<std::invoke_result_t<Work>> guarded(std::string_view text, Work&& work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const ThreadExit&) {
    throw;
  } catch (...) {
    return current_error(text);
  }
}

struct TextPosition {
  size_t line = 1;
  size_t column = 1;

  void advance(std::string_view text);
};

}  // namespace tufa::core
