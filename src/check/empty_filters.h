#pragma once

#include "plan/query.h"

namespace tufa::core {

enum class Contradiction : uint8_t { None, InItself, WithNotNull, WithEarlierFilter };

// Why no row of `inputs` can satisfy the conjuncts, as far as the rules can tell. Statistics play no part.
Contradiction find_contradiction(Exprs conjuncts, Nodes inputs, Query& query);

}  // namespace tufa::core
