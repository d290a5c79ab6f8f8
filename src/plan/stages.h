#pragma once

#include "plan/node.h"

namespace tufa::core {

// The operators between exchanges.
struct Stage {
  const Node* root;
  Columns columns;  // The root's, in order, unless it writes.
  ColumnSet not_null;
  bool parallel;
  uint32_t id = 0;
  double estimated_rows = 0;     // Where the settings ask for it.
  std::string_view shared_name;  // Where it computes a Shared.
  bool writes = false;           // It stores the root's rows in the query's target, and yields only their count.
};

// The physical part of a query: what placing its exchanges makes of the logical plan, which stays as it is.
struct StagedPlan {
  List<const Stage*> stages;  // Producers first.
  // By column, the most bytes of text and arrays: in it as a group key, and in a value that the call which makes it
  // keeps.
  Vec<int64_t> key_bytes = {};
  Vec<int64_t> kept_bytes = {};
};

}  // namespace tufa::core
