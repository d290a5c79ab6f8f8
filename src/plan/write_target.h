#pragma once

#include "catalog/table.h"
#include "plan/expr.h"
#include "types/write_mode.h"

namespace tufa::core {

// Where INSERT or CREATE TABLE AS puts the query's result, whose columns have the names and types of those written.
// It is no operator of the logical plan, so no rule can drop, share or repeat it.
struct WriteTarget {
  WriteMode mode = WriteMode::Insert;
  bool temporary = false;
  const Table* table = nullptr;  // The catalog's, or the one that is to be created.
  List<uint32_t> ordinals;       // For each column of the result, its place in the table.
  ColumnId count = 0;            // Of the rows that one Write stores.
};

}  // namespace tufa::core
