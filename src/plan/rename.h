#pragma once

#include "plan/query.h"

namespace tufa::core {

struct Renaming {
  ColumnId from;
  ColumnId to;
};

// Gives columns other ids, wherever the tree defines or reads them. Each is a column of the root or of one of its
// inputs, and the tree has no Apply.
const Node* rename_columns(const Node& root, List<Renaming> renamings, const Query& query);

}  // namespace tufa::core
