#pragma once

#include "rules/rule.h"

namespace tufa::core {

// Finds filters that each value of a column has passed, unless it is NULL: on its way up, or as the value of
// a column that a join has equated with it. All searches share one budget, so some may be missed.
class OriginSearch {
 public:
  // `column` is the one that held the value at that filter.
  using Visit = FunctionRef<void(const Filter& filter, ColumnId column)>;

  void for_each(ColumnId column, const Node& node, Visit visit);

 private:
  int steps_left_ = 20'000;
};

// Whether a filter on `column` gives the same rows below the node as above it.
bool passes_column(const Node& node, ColumnId column);

// Calls `visit` with the left and the right column of each conjunct that equates two.
void for_each_equated(const Join& join, FunctionRef<void(ColumnId left, ColumnId right)> visit);

}  // namespace tufa::core
