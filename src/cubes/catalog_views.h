#pragma once

#include "catalog/catalog.h"
#include "plan/query.h"

namespace tufa::core {

// Sets query.stored_views, if the catalog has cubes, or materialized views that the query may use. The first such
// query binds them all. A view's text has the meaning that the `process` gives it, whatever the query has set.
void offer_stored_views(const Catalog& catalog, const Options& process, Query& query);

}  // namespace tufa::core
