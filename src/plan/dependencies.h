#pragma once

#include "plan/node.h"

namespace tufa::core {

// Some of the functional dependencies among a node's columns, with NULL equal to NULL.
class Dependencies {
 public:
  explicit Dependencies(const Node& node) { collect(node); }

  // Whether rows that agree on `given` agree on `column`.
  bool determine(ColumnSet given, ColumnId column) const;

 private:
  struct Dependency {
    ColumnSet from;
    ColumnSet to;
  };

  void collect(const Node& node);
  void add_keys(const Node& node);
  void add_equalities(Exprs conjuncts);
  void add_computed(ColumnId column, const Expr& value);

  Vec<Dependency> known_;
};

}  // namespace tufa::core
