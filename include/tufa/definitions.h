#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

// What an engine tells a Catalog about its tables and functions. Types are written as in SQL.
namespace tufa {

class Expression;

struct ColumnDefinition {
  std::string name;
  std::string type;
  bool nullable = true;
  std::optional<double> distinct = {};
  std::optional<double> nulls = {};
  // Numbers as they are, dates in days and timestamps in microseconds since 1970.
  std::optional<double> min = {};
  std::optional<double> max = {};
};

// What a table's scan can do by itself.
struct ScanAbilities {
  // Operators and functions by their names in the JSON plan, such as EQUALS and IN_SET. A condition that
  // is made of these alone moves into the scan, which must then apply it exactly.
  std::vector<std::string> filters = {};
  bool columns = true;  // It can leave out columns.
  bool limit = false;   // It can stop after a number of rows.
  bool fields = false;  // It can read only some fields of a STRUCT.
};

struct TableDefinition {
  std::vector<ColumnDefinition> columns;
  std::vector<std::vector<std::string>> unique_keys = {};
  std::optional<double> rows = {};
  std::vector<std::string> partitioned_by = {};
  bool replicated = false;
  std::optional<bool> use_approximate_function = {};
  ScanAbilities scan = {};
  std::vector<std::string> sorted_by = {};  // Ascending, with NULL last.
};

// Among a function's types, ANY takes a value as it is. T and T ARRAY stand for the common type of all that have them.

// The type of a call, from those of its arguments. Nothing if the function does not take them.
using ReturnTypeOf = std::function<std::optional<std::string>(const std::vector<std::string>& argument_types)>;

// What to do if a built-in function has the same name.
enum class IfBuiltIn {
  Refuse,
  Overload,  // Yours is called for exactly its types, and for what the built-in does not take.
  Replace,   // The name means only yours.
};

struct ScalarFunction {
  std::string name;
  std::vector<std::string> argument_types;
  std::string return_type;
  bool is_volatile = false;          // It may give another value each time, so no rule moves or repeats it.
  bool follows_null = false;         // It is NULL where an argument is, and only there.
  bool never_fails = false;          // It raises no error, so a filter that calls it may move below joins.
  bool is_variadic = false;          // Its last argument may repeat.
  ReturnTypeOf return_type_of = {};  // In place of `return_type`.
  IfBuiltIn if_built_in = IfBuiltIn::Refuse;
};

// It must give NULL over no rows.
struct AggregateFunction {
  std::string name;
  std::vector<std::string> argument_types;
  std::string return_type;
  // What a LEAF sends to a FINAL. With no format, a group's rows are all brought to one place.
  std::string intermediate_format = {};
  std::string intermediate_type = "VARBINARY";
  // The most that one group holds. Without it, a plan that uses the function has no memory bound.
  std::optional<int64_t> state_bytes = {};
  bool is_variadic = false;          // Its last argument may repeat.
  ReturnTypeOf return_type_of = {};  // In place of `return_type`.
  IfBuiltIn if_built_in = IfBuiltIn::Refuse;
};

// A function in FROM. In a plan it is a Custom operator. One that reads columns is called for each row that has them.
struct TableFunction {
  std::string name;
  std::vector<std::string> argument_types;
  std::vector<ColumnDefinition> columns;  // Their names, types and nullability.
  bool is_variadic = false;
  // In place of `columns`, where they depend on the types or the literal values of the arguments.
  std::function<std::vector<ColumnDefinition>(const std::vector<Expression>& args)> columns_of = {};
  double rows = 1000;        // An estimate, for one call.
  bool is_volatile = false;  // Two calls with the same arguments may give different rows.
};

}  // namespace tufa
