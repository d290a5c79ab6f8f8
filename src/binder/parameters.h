#pragma once

#include "plan/query.h"

namespace tufa::core {

// Puts literals in place of the parameters of a bound query. Their values have the slots from `first` on, and the types
// that binding gave. The query was typed without them, so it means what it would with its parameters left in.
void fill_parameters(Query& query, Slot first);

}  // namespace tufa::core
