#pragma once

#include "plan/query.h"

namespace tufa::core {

// A Sort of a part of `sort`'s input, which keeps all that `sort` can want of that part. Null where that is all.
// It has `sort`'s own input, for the caller to replace.
const Sort* partial_sort(const Sort& sort, Literals& literals);

}  // namespace tufa::core
