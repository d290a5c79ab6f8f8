#pragma once

#include "plan/query.h"

namespace tufa::core {

// Checks what every plan must satisfy: each column is defined once and read only where it is in scope, and
// operands have their operators' types. `culprit` names what made this plan, for the error.
// Columns in `outer` come from above.
void validate(const Query& query, const Node& root, const ColumnSet& outer, std::string_view culprit);

// The whole query, with its shared plans and any stages.
void validate(Query& query, std::string_view culprit);

}  // namespace tufa::core
