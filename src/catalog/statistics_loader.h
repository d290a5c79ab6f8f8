#pragma once

#include "catalog/json_place.h"

namespace tufa::core {

// Adds the fields of one entry of a table's "columns" to what is known of that column.
void read_column_statistics(const Place& place, TableColumn& column);

}  // namespace tufa::core
