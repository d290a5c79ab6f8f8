#pragma once

#include <cxxabi.h>

namespace tufa::core {

// What unwinds a thread that is cancelled. It must not be swallowed. Only libstdc++ has a name for it.
#ifdef __GLIBCXX__
using ThreadExit = abi::__forced_unwind;
#else
struct ThreadExit {};
#endif

// For a function that catches one. There is no such object, so the reference to it is null.
#define TUFA_CATCHES_THREAD_EXIT __attribute__((no_sanitize("null")))

}  // namespace tufa::core
