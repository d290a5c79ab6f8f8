#pragma once

#include "views/match.h"
#include "views/stored_scan.h"

namespace tufa::core {

// The rows of a query's part as one table of a view gives them: joined with the sources that the view does not cover,
// and filtered by what it does not ensure. If the view is grouped, each stands for several.
class StoredRows {
 public:
  StoredRows(const StoredTable& stored, Match& match);

  // Whether the stored columns are enough for those joins and filters.
  bool can_compensate() const { return can_compensate_; }
  bool needs_filter() const { return !conjuncts_.empty(); }
  // A canonical expression over these rows. Null where the table does not have what it takes.
  const Expr* translate(const Expr* expr) const;
  // Whether the column is one of these rows' already.
  bool keeps(ColumnId column) const { return kept_.contains(column); }
  ColumnId column(uint32_t ordinal) { return scan_.column(ordinal); }
  const Node* build();

  const StoredTable& table;

 private:
  bool compensate();
  bool reads_only_older_rows();
  bool equate(const ColumnSet& columns);
  bool translate(Exprs exprs, Vec<const Expr*>& into) const;

  Match& match_;
  Query& query_;
  StoredScan scan_;
  ColumnSet kept_;            // Of the other sources, and of outer queries.
  Vec<Computed> dimensions_;  // Each column, and the canonical expression that it holds.
  Vec<Computed> copies_;      // Each column that holds one of the query's, and which.
  Vec<Computed> constants_;
  Vec<const Expr*> conjuncts_;
  Vec<SelectProjectJoin::Source> others_;
  bool can_compensate_;
};

}  // namespace tufa::core
