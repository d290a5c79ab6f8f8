#pragma once

#include <cxxabi.h>

namespace tufa::core {

// What unwinds a thread that is cancelled. It must not be swallowed. Only libstdc++ has a name for it.
#ifdef __GLIBCXX__
using ThreadExit = abi::__forced_unwind;
#else
struct ThreadExit {};
#endif

}  // namespace tufa::core
