#include <tufa/api.h>

const char tufa::detail::TUFA_STANDARD_LIBRARY = 0;
