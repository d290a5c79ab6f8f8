#pragma once

#include "plan/query.h"

namespace tufa::core {

// Classes of columns that a condition makes equal, so that any one of a class can stand for the others.
class EqualColumns {
 public:
  // Whether it equates two different columns whose values are then interchangeable.
  static bool is_equality(const Expr& conjunct);

  // `equality` is one of those.
  void add(const Expr& equality);
  List<ColumnSet> classes() const { return classes_.list(); }
  const ColumnSet& members() const { return members_; }
  ColumnSet class_of(ColumnId column) const;
  // With the first column of its class in place of each.
  const Expr* canonical(const Expr* expr, const Query& query) const;

 private:
  Vec<ColumnSet> classes_;
  ColumnSet members_;
};

}  // namespace tufa::core
