#pragma once

#include "plan/node.h"

namespace tufa::core {

// The working tables that the subtree reads, itself or through shared plans, of Recursions that are above it.
BitSet working_tables_read_by(const Node& root);

// Whether the step reads its working table once, and what it makes of a row there does not depend on the other rows.
bool is_linear(const Recursion& recursion);

}  // namespace tufa::core
