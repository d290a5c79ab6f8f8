#pragma once

#include "plan/node.h"

namespace tufa::core {

// A column of a cube's table holds one of three things, in terms of the input of the cube's aggregate.
struct CubeColumn {
  const Expr* dimension = nullptr;
  Call call;                         // A component; or, with a `reader`, the call whose first argument is sketched.
  const Function* reader = nullptr;  // An aggregate of the stored sketches.
  std::string_view accuracy;         // Of that, for people.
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

// None where the call cannot be made in parts that a table can hold.
List<Component> components_of(const Call& call);
// The call that makes the component from rows, without an output column; and its type.
std::pair<Call, Type> component_call(const Call& call, const Component& component, Type result);

}  // namespace tufa::core
