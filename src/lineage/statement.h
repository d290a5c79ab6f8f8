#pragma once

#include <tufa/lineage.h>

#include "catalog/catalog.h"
#include "parser/request.h"
#include "plan/options.h"

namespace tufa::core {

// Of a query, or of a statement that stores one or its rows.
Lineage lineage_of(const Request& request, const Catalog& catalog, const Options& options);

}  // namespace tufa::core
