#pragma once

#include <tufa/definitions.h>

#include "catalog/table.h"
#include "types/function.h"

// From an engine's descriptions to the planner's, in the current workspace.
namespace tufa::core {

Table make_table(List<Name> path, const TableDefinition& definition);
const Function* make_function(const ScalarFunction& definition);
const Function* make_function(const AggregateFunction& definition);

}  // namespace tufa::core
