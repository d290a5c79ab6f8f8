#pragma once

#include "plan/node.h"

namespace tufa::core {

// A column of a cube's table holds one of three things, in terms of the input of the cube's aggregate.
struct CubeColumn {
  const Expr* dimension = nullptr;
  Call call;                         // A component; or, with a `reader`, the call whose first argument is sketched.
  const Function* reader = nullptr;  // The aggregate that merges the stored sketches and gives the estimate.
  std::string_view accuracy;         // The reader's error bound, as text for explain.
};

struct CubeTable {
  const Table* table;
  List<CubeColumn> columns;  // In the table's order.
};

// A cube's definition, bound within the query that it may answer.
struct BoundCube {
  std::string_view name;
  const Node* facts;  // The input of its aggregate.
  List<CubeTable> tables;
  bool reads_clock;
};

// The partial results from which the call can be put together. Empty if it has none that a table can store.
List<Component> components_of(const Call& call);
// The call that computes a component from the fact rows, and its result type. The caller sets its output column.
std::pair<Call, Type> component_call(const Call& call, const Component& component, Type result);

}  // namespace tufa::core
