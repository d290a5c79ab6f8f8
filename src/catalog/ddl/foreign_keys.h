#pragma once

#include "catalog/ddl/history.h"
#include "catalog/ddl/table_items.h"

namespace tufa::core {

// Does nothing for another constraint, or for one whose tables and columns are not all known yet.
void add_foreign_key(History& history, TableDraft& child, const ConstraintItem& item);

}  // namespace tufa::core
