#pragma once

#include "plan/node.h"

namespace tufa::core {

struct KeyColumns {
  ColumnId child;
  ColumnId parent;
};

// Whether the child's table declares a foreign key to the parent's with just these pairs of columns.
bool is_foreign_key(List<KeyColumns> pairs, const Scan& child, const Scan& parent);

}  // namespace tufa::core
