#pragma once

#include "plan/node.h"

namespace tufa::core {

// The partial results from which the call can be put together. Empty if it has none that a table can store.
List<Component> components_of(const Call& call);
// The call that computes a component from the fact rows, and its result type. The caller sets its output column.
std::pair<Call, Type> component_call(const Call& call, const Component& component, Type result);
// The value to feed a sketch. It is NULL in the rows that the call's filter drops, since every sketch skips NULLs.
const Expr* sketched_value(const Call& call, Type item);

}  // namespace tufa::core
