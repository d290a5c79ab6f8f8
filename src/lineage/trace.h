#pragma once

#include <tufa/lineage.h>

#include "plan/query.h"

namespace tufa::core {

// Of a query that was bound with references, and that no rule has changed. It has no target yet.
Lineage trace_lineage(Query& query);

// As a Lineage writes the name of a table, in which only a dot outside quotes parts two names.
std::string qualified_name(List<Name> path);

}  // namespace tufa::core
