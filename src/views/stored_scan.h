#pragma once

#include "views/stored_view.h"

namespace tufa::core {

// Reads columns of one of a view's tables.
class StoredScan {
 public:
  StoredScan(const StoredView& view, const StoredTable& table, Query& query)
      : view_(&view), table_(&table), query_(&query) {}

  ColumnId column(uint32_t ordinal);
  // Past the time until which the view is complete, it computes the rows from the facts.
  const Node* build();
  // Without those, for a reader whose own filter would drop them.
  const Node* build_stored() const { return scan(columns_.list()); }
  const Expr* time() const;

 private:
  const Node* scan(Columns columns) const;
  const Node* newer_rows(Vec<ColumnId>& columns) const;

  const StoredView* view_;
  const StoredTable* table_;
  Query* query_;
  Vec<ColumnId> columns_;
  Vec<uint32_t> ordinals_;
};

}  // namespace tufa::core
