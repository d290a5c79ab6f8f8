#pragma once

#include "catalog/catalog.h"
#include "plan/options.h"

namespace tufa::core {

// The columns of a table that is made from the query of `view`, in the current workspace.
List<TableColumn> describe_view(const Table& view, const Catalog& catalog, const Options& options);

}  // namespace tufa::core
