#pragma once

#include "plan/query.h"

namespace tufa::core {

// The scan of a connector's table, with nothing pushed into it. No rows if it has no partition to read. `filter` is any
// condition that its rows will have to meet.
const Node* read_through_connector(const Scan& scan, Exprs filter, Query& query);

}  // namespace tufa::core
