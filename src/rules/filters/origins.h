#pragma once

#include "rules/rule.h"

namespace tufa::core {

// Finds filters that each value of a column has passed, unless it is NULL: on its way up, or as the value of
// a column that a join has equated with it. All searches share one budget, so some may be missed.
class OriginSearch {
 public:
  // With the column that had the value there.
  using Visit = FunctionRef<void(const Filter& filter, ColumnId column)>;

  void for_each(ColumnId column, const Node& node, Visit visit);

 private:
  int steps_left_ = 20'000;
};

// Whether each row's `column` is the same column's value in the node's one input, and whether rows of the input
// that differ in it never meet. Dropping the input's rows by that column then only drops the node's.
bool passes_column(const Node& node, ColumnId column);

// Calls `visit` with the left and the right column of each conjunct that equates two.
void for_each_equated(const Join& join, FunctionRef<void(ColumnId left, ColumnId right)> visit);

}  // namespace tufa::core
