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

// The same for any columns of any tree. It visits every node.
const Node* rename_everywhere(const Node& root, List<Renaming> renamings, const Query& query);

// Those that any node of the tree makes.
Columns columns_defined_in(const Node& root);

// The same plan with new ids for all its columns: those of `renamings`, and fresh ones for the rest.
const Node* copy_with_new_columns(const Node& root, List<Renaming> renamings, Query& query);

}  // namespace tufa::core
