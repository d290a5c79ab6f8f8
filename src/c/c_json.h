#pragma once

#include <tufa/catalog.h>
#include <tufa/constant.h>

// The JSON that C programs give in place of the C++ API's structs.
namespace tufa::core {

Result<void> add_function_from_json(tufa::Catalog& catalog, std::string_view json);
Result<TableDefinition> table_from_json(std::string_view json);
Result<std::vector<Constant>> constants_from_json(std::string_view json);

}  // namespace tufa::core
