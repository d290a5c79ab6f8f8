#pragma once

#include "plan/cost.h"
#include "rules/joins/join_graph.h"

namespace tufa::core {

// The relations of a graph as they are put together: each join of two parts makes a new one.
// The first parts are the relations themselves.
class JoinParts {
 public:
  // A class of equal columns, as one part has it. Its members within the part are equal already.
  struct Class {
    uint32_t index;
    ColumnId column;
    double distinct;
    double not_null;  // The share of the rows. Once two members are joined, it is all.
  };

  struct Part {
    const Node* plan;
    double rows;
    BitSet relations;
    double largest_table = 1;
    BitSet open_predicates = {};  // They read these relations and others.
    BitSet class_set = {};
    Vec<Class> classes = {};  // By index.
    const JoinGraph::Relation* dependent = nullptr;
    double fan_out = 1;          // For a dependent relation: the rows that its join yields for each left row.
    double carried_values = 0;   // Of a relation: the width of what is read above the joins, or by their predicates.
    BitSet unique_classes = {};  // Of a relation: those in which no two of its rows agree.
    bool is_joined = false;
  };

  struct Predicate {
    const Expr* conjunct;
    BitSet relations;
    List<BitSet> guards = {};
    double selectivity = 1;
  };

  // `needed` are the columns that are read above.
  JoinParts(const JoinGraph& graph, const ColumnSet& needed, bool may_lose_duplicates, Query& query);

  uint32_t size() const { return static_cast<uint32_t>(parts_.size()); }
  const Part& operator[](uint32_t index) const { return parts_[index]; }
  List<Predicate> predicates() const { return predicates_.list(); }
  size_t class_count() const { return graph_.classes.size(); }

  bool may_lose_duplicates() const { return may_lose_duplicates_; }
  const Options& options() const { return query_.options; }

  // The estimated rows of their join. Nothing if no condition connects them.
  std::optional<double> joined_rows(const Part& a, const Part& b) const;
  struct Method {
    std::optional<uint32_t> hashed_class = {};
    bool is_semi = false;  // Of the second, only its keys are read, which the first has too.
  };
  // Returns the new part's index.
  uint32_t join(uint32_t first, uint32_t second, double rows, Method method);

 private:
  const Expr* equal(ColumnId a, ColumnId b) const;
  Distinct distinct_of(const Expr& value) const;
  void add_class(uint32_t index);
  double selectivity_of(const Predicate& predicate) const;
  struct ReadyPredicates {
    Vec<const Expr*> now;
    Vec<const Expr*> afterwards;  // They can fail, and must wait for the join's other conditions.
  };
  ReadyPredicates take_ready_predicates(Part& part, const Part* left = nullptr, const Part* right = nullptr) const;

  const JoinGraph& graph_;
  Query& query_;
  bool may_lose_duplicates_;
  bool is_measured_ = false;
  Vec<Part> parts_;
  Vec<Predicate> predicates_;
};

// Joins each connected set of relations in its cheapest order, unless finding that would take too many steps.
void join_by_dynamic_programming(JoinParts& parts);
// Joins whatever parts are left into one.
void join_greedily(JoinParts& parts);

}  // namespace tufa::core
