#pragma once

#include <tufa/export.h>

#include <version>

// The C++ API passes strings and vectors, so a host's must have the library's layout. Each file that includes a header
// of it refers to a symbol that is named after its own standard library, and only the library's own is defined.
#if defined(_LIBCPP_VERSION)
#define TUFA_STANDARD_LIBRARY built_with_libcxx
#elif defined(_GLIBCXX_DEBUG)
#define TUFA_STANDARD_LIBRARY built_with_libstdcxx_in_debug_mode
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define TUFA_STANDARD_LIBRARY built_with_libstdcxx_and_old_strings
#else
#define TUFA_STANDARD_LIBRARY built_with_libstdcxx
#endif

namespace tufa::detail {

extern TUFA_API const char TUFA_STANDARD_LIBRARY;
// A linker that drops unused sections must keep it.
#if __has_attribute(retain)
[[gnu::retain]]
#endif
[[gnu::used]] static const char* const standard_library_check = &TUFA_STANDARD_LIBRARY;

}  // namespace tufa::detail
