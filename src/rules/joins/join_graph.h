#pragma once

#include "plan/query.h"

namespace tufa::core {

// A tree of inner, left, semi and anti joins, taken apart. Its rows are those of: every plain relation crossed,
// each dependent one joined on after the relations that its condition reads, and then all predicates applied.
// Any order that keeps to that gives the same rows.
struct JoinGraph {
  struct Relation {
    const Node* plan;
    // For the right side of a left, semi or anti join:
    const Join* join = nullptr;
    BitSet needs;  // The relations that must be joined before it.
  };

  struct Predicate {
    const Expr* conjunct;
    BitSet relations;          // Those that it reads, and for one that can fail, those whose joins may guard it.
    List<BitSet> guards = {};  // For one that can fail: the relations of each condition that was applied before it.
  };

  struct Member {
    ColumnId column;
    uint32_t relation;
  };

  Vec<Relation> relations;
  Vec<Predicate> predicates;
  Vec<List<Member>> classes;  // The equivalence classes of columns under the equalities.
  Vec<Member> members;        // Every column, by id.

  uint32_t relation_of(ColumnId column) const;
};

// Whether the node is the top of such a tree. A join with hints is left out, since they refer to its two sides.
bool starts_join_graph(const Node& node);
JoinGraph make_join_graph(const Node& root);

}  // namespace tufa::core
