#pragma once

#include <tufa/definitions.h>

#include "catalog/table.h"
#include "types/function.h"

// From an engine's descriptions to the planner's, in the current workspace.
namespace tufa::core {

class Catalog;

// For names that are written into SQL and JSON as they are.
void check_plain_word(const std::string& name, Code code);
// The same, in upper case.
std::string_view plain_word(const std::string& name);

void declare_parameters(const std::vector<std::string>& types, bool is_variadic, Declaration& into);

// For an operator or a table function. Unlike a table's, their types must be ones that tufa knows.
List<TableColumn> typed_columns(const std::vector<ColumnDefinition>& columns);

Table make_table(List<Name> path, const TableDefinition& definition);
const Function* make_function(const ScalarFunction& definition, Catalog& catalog);
const Function* make_function(const AggregateFunction& definition, Catalog& catalog);

}  // namespace tufa::core
