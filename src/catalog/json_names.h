#pragma once

#include "catalog/catalog.h"

// How a JSON catalog names tables, and what their scans can do.
namespace tufa::core {

// `key` is a table's own name, or its schema and name with a dot between. Then each part may be in double quotes.
// The table may be unusable.
const Table& table_with_key(const Catalog& catalog, std::string_view key);
// The plainest key that finds this table and no other.
std::string key_of_table(const Catalog& catalog, const Table& table);

// An operator or a function as the JSON plan names it, from that name in any letter case. Any other name fails.
std::string_view scan_filter_named(const Catalog& catalog, std::string_view name);

}  // namespace tufa::core
