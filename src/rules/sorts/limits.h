#pragma once

#include "plan/query.h"

namespace tufa::core {

// A top-N that can run on any part of `sort`'s input: it keeps the first limit + offset rows. Null if there is no
// usable limit. It has `sort`'s own input, for the caller to replace.
const Sort* partial_sort(const Sort& sort, Literals& literals);

}  // namespace tufa::core
