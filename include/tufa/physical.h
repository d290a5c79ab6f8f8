#pragma once

#include <tufa/error.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The physical plan as plain values. Each member is a field of the JSON plan, which docs/plan.md describes.
namespace tufa::physical {

using Ordinals = std::vector<int64_t>;
// NULL, a truth value, a value as text, or the list of an IN_SET.
using Literal = std::variant<std::monostate, bool, std::string, std::vector<std::string>>;

// It has one of column, parameter, literal, call and variable.
struct Expression {
  std::optional<int64_t> column;
  std::optional<int64_t> parameter;
  std::optional<Literal> literal;
  std::optional<std::string> call;
  std::optional<std::vector<Expression>> args;
  std::optional<std::string> type;
  std::optional<int64_t> variable = {};  // A parameter of a LAMBDA.
  std::optional<std::string> collation = {};
  std::optional<bool> declared = {};  // The call is of the engine's own function, though a built-in has its name.
};

struct Column {
  std::string name;
  std::string type;
  std::optional<bool> nullable;               // In a schema.
  std::optional<std::string> collation = {};  // Of text, or an array of it, that does not compare by its bytes.
};

struct SortKey {
  Expression value;
  bool descending = false;
  bool nulls_first = false;
};

struct Sketch {
  int64_t size = 0;
  std::optional<int64_t> threshold;
  double expected_error = 0;
  std::string error_kind;
};

struct Frame {
  std::string unit;
  std::string start;
  std::optional<Expression> start_offset;
  std::string end;
  std::optional<Expression> end_offset;
  std::string exclude;
};

struct Call {
  std::string function;
  std::string name;
  std::string type;
  std::vector<Expression> args;
  std::optional<bool> distinct;
  std::optional<Expression> filter;
  std::optional<std::vector<SortKey>> within_group;
  std::optional<std::string> params;
  std::optional<std::string> intermediate;
  std::optional<Sketch> sketch;
  std::optional<bool> ignore_nulls;
  std::optional<std::vector<SortKey>> order_by;
  std::optional<Frame> frame;
  std::optional<int64_t> max_value_bytes;
  std::optional<std::string> collation = {};
  std::optional<bool> declared = {};
};

struct Scan {
  struct FieldPath {
    int64_t column = 0;
    std::vector<std::string> path;
  };
  std::vector<std::string> table;
  std::vector<Column> columns;
  std::optional<Expression> filter;
  std::optional<Expression> limit;
  std::optional<std::vector<FieldPath>> fields = {};
  std::optional<std::vector<std::string>> partitions = {};
  std::optional<std::vector<std::string>> partitioned_by = {};
  std::optional<bool> replicated = {};
};

struct Values {
  std::vector<Column> columns;
  std::vector<std::vector<Expression>> rows;
};

struct Receive {
  int64_t stage = 0;
  std::string name;
  std::optional<std::vector<SortKey>> merge_by = {};
};

struct Filter {
  Expression condition;
};

struct Project {
  struct Item {
    std::string name;
    Expression value;
  };
  std::vector<Item> columns;
};

struct Aggregate {
  struct Memory {
    bool bounded = false;
    int64_t groups = 0;
    std::optional<int64_t> bytes_per_group;
    std::optional<int64_t> bytes;
    std::optional<int64_t> max_key_bytes;
  };
  std::string mode;
  Ordinals keys;
  std::optional<std::vector<Ordinals>> grouping_sets;
  std::vector<Call> calls;
  Memory memory;
};

struct Window {
  Ordinals partition_by;
  std::vector<Call> calls;
};

struct Sort {
  std::vector<SortKey> keys;
  std::optional<Expression> limit;
  std::optional<Expression> offset;
};

struct Unnest {
  std::vector<Expression> arrays;
  bool ordinality = false;
};

struct Join {
  struct Key {
    int64_t left = 0;
    int64_t right = 0;
    bool nulls_match = false;
  };
  std::string type;
  std::vector<Key> keys;
  std::optional<Expression> condition;
  std::optional<std::string> build;  // "left" or "right".
  std::optional<int64_t> bloom_filter_bytes = {};
};

struct SetOp {
  std::string type;
  bool all = false;
  std::vector<Column> columns;
  std::vector<Ordinals> sources;
};

struct Recursion {
  std::string name;
  bool all = false;
  std::vector<Column> columns;
  std::vector<Ordinals> sources;
};

struct WorkingScan {
  std::string name;
  Ordinals columns;
};

struct Write {
  std::vector<std::string> table;
  std::string mode;
  bool temporary = false;
  std::vector<Column> columns;  // For each column of the input, the one of the table that it goes to.
};

struct Custom {
  std::string name;
  std::vector<Expression> args;
  std::vector<Column> columns;  // Its own.
  bool passes_input = false;
  bool table_function = false;
  std::string payload;
};

struct Node;

struct ConnectorScan {
  std::string connector;
  std::string name;
  std::vector<Column> columns;
  std::vector<Node> pushed;  // It has one.
  std::optional<std::string> handle;
  std::optional<std::string> sql;
};

struct Option {
  std::string name;
  std::string value;
};

struct Node {
  std::variant<Scan, Values, Receive, Filter, Project, Aggregate, Window, Sort, Unnest, Join, SetOp> op;
  std::vector<Node> inputs;
  std::optional<std::vector<Option>> hints;  // Those that are for the engine to act on.
  // An operator that `op` does not list. That is then a Scan of no table, which fails in an engine that does not look
  // here. Unlike `op`, this gains alternatives from release to release, so give a std::visit of it a fallback.
  std::optional<std::variant<Recursion, WorkingScan, Write, Custom, ConnectorScan>> other_op = {};
  std::optional<bool> sorted_input = {};
};

struct Stage {
  struct Input {
    int64_t stage = 0;
    std::string name;
    std::string distribution;
    std::optional<Ordinals> keys;
  };
  int64_t id = 0;
  bool parallel = false;
  std::vector<Input> inputs;
  std::vector<Column> schema;
  Node root;
  std::optional<int64_t> estimated_rows;
  std::optional<std::string> sql;
  std::optional<std::string> accumulator_sql;
};

struct Approximation {
  std::string original;
  std::string function;
  std::string level;
  int64_t threshold = 0;
  double expected_error = 0;
  std::string error_kind;
};

struct Memory {
  struct Blame {
    std::string call;
    std::string remedy;
  };
  bool bounded = false;
  std::optional<int64_t> bytes;
  std::optional<std::vector<Blame>> unbounded;
  int64_t num_groups_limit = 0;
  bool error_on_num_groups_limit = true;
  int64_t max_value_bytes = 0;
  std::optional<int64_t> max_aggregation_bytes;
};

struct Plan {
  int64_t version = 1;
  std::vector<Column> result_schema;
  std::optional<std::vector<std::string>> parameters;
  bool approximate_function_applied = false;
  std::optional<std::vector<Approximation>> approximations;
  Memory memory;
  std::optional<std::vector<std::string>> warnings;
  std::optional<std::vector<Option>> options;
  std::vector<Stage> stages;  // Producers first.
  std::optional<std::vector<std::string>> parameter_names = {};

  // Ignores the fields that it does not know, which a later release may have added.
  TUFA_API static Result<Plan> from_json(std::string_view json);
  // The bytes that tufa wrote.
  TUFA_API Result<std::string> to_json() const;
};

}  // namespace tufa::physical
