#include <tufa/api.h>

// Weak, since the planner's library and the runtime's both have it.
[[gnu::weak]] extern const char tufa::detail::TUFA_STANDARD_LIBRARY = 0;
