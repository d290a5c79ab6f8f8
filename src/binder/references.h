#pragma once

#include <unordered_set>

#include "binder/relation.h"

namespace tufa::core {

// What a statement's text refers to. Even the bound plan lacks some of it, such as a WITH that nothing reads, so for
// lineage the binder notes each name as it resolves it. "Own" is what the statement says itself, and not a view.
struct References {
  struct Mention {
    const Table* table;
    bool is_own;
    const Scan* scan = nullptr;            // Null for a view. It gains columns until its query is bound.
    List<OutputColumn> view_columns = {};  // Only where the mention is the statement's own.
  };

  // From some point on, a column of a relation goes by another id.
  struct Renaming {
    ColumnId from;
    ColumnId to;
  };

  Vec<Mention> mentions;
  Vec<Renaming> renamings;
  ColumnSet columns;
  ColumnSet own_columns;
  ColumnSet own_excluded_columns;
  // The conjuncts of ON. Where it has a subquery, the plan has them in a Filter.
  std::unordered_set<const Expr*> join_conjuncts;
  std::unordered_set<const ast::Select*> with_windows_noted;
};

}  // namespace tufa::core
