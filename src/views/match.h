#pragma once

#include "views/equal_columns.h"
#include "views/implication.h"
#include "views/importer.h"

// Whether a view has all the rows that a part of a query needs, after Goldstein and Larson, "Optimizing Queries Using
// Materialized Views" (SIGMOD 2001).
namespace tufa::core {

// What is worked out once for all the views that are tried on a part. Expressions are canonical where they have the
// first column of each class in place of the others.
struct QueryPart {
  QueryPart(const SelectProjectJoin& part, const Node& root, Query& of);

  const Expr* canonical(const Expr* expr) const { return equal.canonical(expr, query); }
  Call canonical(const Call& call) const;

  const SelectProjectJoin& form;
  Query& query;
  const ColumnSet& outer;  // The columns of outer queries that it reads.
  EqualColumns equal;
  Exprs conjuncts;    // Canonical, and without the equalities that make the classes.
  Premises premises;  // Those, and that no column of a class is NULL.
};

// One way in which a view's sources stand for some of a part's, such that the view lacks none of their rows.
struct Match {
  const StoredView& view;
  const QueryPart& part;
  Importer import;
  BitSet covered = {};  // Positions among the part's sources.
  EqualColumns equal_in_view = {};
  Exprs compensation = {};       // The part's conjuncts that the view does not ensure.
  Vec<Computed> constants = {};  // The query's columns that have one value throughout the view.

  bool is_whole() const { return covered.size() == part.form.sources().size(); }
};

// The first plan that `answer` makes of a match, or null.
const Node* find_match(const StoredView& view, const QueryPart& part, bool trusts_foreign_keys,
                       FunctionRef<const Node*(Match&)> answer);

}  // namespace tufa::core
