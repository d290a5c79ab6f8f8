#pragma once

#include "plan/query.h"

namespace tufa::core {

// An aggregate's input in select-project-join form: tables and conditions, however the query nests and orders them.
class SelectProjectJoin {
 public:
  // Nothing if the input has more than scans, filters, computed columns and inner or left joins.
  static std::optional<SelectProjectJoin> of(const Node& input, Query& query);

  // Simplified, and in terms of the scans' columns.
  const Expr* normalize(const Expr* expr) const;
  // Maps these columns onto those of `other`, and returns the compensating predicates: the conjuncts that turn these
  // rows into `other`'s. Nothing if some of `other`'s rows are not among these.
  std::optional<Exprs> compensation_for(const SelectProjectJoin& other);

 private:
  struct Source {
    const Scan* scan;
    std::optional<Exprs> on;  // For the right side of a left join.
  };

  explicit SelectProjectJoin(Query& query) : query_(&query) {}
  bool add(const Node& node, Vec<const Expr*>& conjuncts);
  void define(ColumnId id, const Expr* value);
  Exprs normalize(Exprs conjuncts) const;
  // Those of `all` that are not among `some`. Nothing if one of `some` is not among `all`.
  std::optional<Exprs> without(Exprs all, Exprs some) const;

  Query* query_;
  Vec<Source> sources_;
  Exprs conjuncts_;
  Vec<Computed> definitions_;
  ColumnSet defined_;
};

}  // namespace tufa::core
