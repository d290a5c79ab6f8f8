#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What an engine tells a Catalog about its tables and functions. Types are written as in SQL.
namespace tufa {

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
};

struct ScalarFunction {
  std::string name;
  std::vector<std::string> argument_types;
  std::string return_type;
  bool is_volatile = false;   // It may give another value each time, so no rule moves or repeats it.
  bool follows_null = false;  // It is NULL where an argument is, and only there.
  bool never_fails = false;   // It raises no error, so a filter that calls it may move below joins.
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
};

}  // namespace tufa
