#pragma once

#include "views/stored_view.h"

namespace tufa::core {

// Copies a stored view's expressions into a query.
class Importer {
 public:
  Importer(const StoredView& view, Query& query)
      : from_(view.definition), query_(&query), columns_(from_->column_count(), nullptr) {}

  // `value` is the query's, and may be null.
  void map(ColumnId stored, const Expr* value) { columns_[stored] = value; }
  const Expr* mapped(ColumnId stored) const { return columns_[stored]; }
  // Maps it onto a new column of the query.
  ColumnId copy(ColumnId stored);

  // These give nothing where a column is not mapped.
  const Expr* operator()(const Expr* expr);
  std::optional<Call> operator()(const Call& call);
  // All their columns are mapped.
  Exprs operator()(Exprs exprs);

 private:
  bool can_import(const Expr& expr) const;
  const Expr* import(const Expr* expr);

  const Query* from_;
  Query* query_;
  Vec<const Expr*> columns_;
};

}  // namespace tufa::core
