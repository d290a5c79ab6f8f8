#pragma once

#include "plan/query.h"

namespace tufa::core {

// The input of an aggregate as tables and conditions, whatever way the query nests and orders them.
class Facts {
 public:
  // Nothing where it has more than scans, filters, computed columns and inner or left joins.
  static std::optional<Facts> of(const Node& input, Query& query);

  // Simplified, and in terms of the scans' columns.
  const Expr* normal(const Expr* expr) const;
  // Takes on the columns of `other`. Gives the conjuncts that `other` has besides, or nothing if these facts
  // lack some of its rows.
  std::optional<Exprs> cover(const Facts& other);

 private:
  struct Source {
    const Scan* scan;
    std::optional<Exprs> on;  // For the right side of a left join.
  };

  explicit Facts(Query& query) : query_(&query) {}
  bool add(const Node& node, Vec<const Expr*>& conjuncts);
  void define(ColumnId id, const Expr* value);
  Exprs normal(Exprs conjuncts) const;
  // Those of `all` that are not among `some`. Nothing if one of `some` is not among `all`.
  std::optional<Exprs> without(Exprs all, Exprs some) const;

  Query* query_;
  Vec<Source> sources_;
  Exprs conjuncts_;
  Vec<Computed> definitions_;
  ColumnSet defined_;
};

}  // namespace tufa::core
