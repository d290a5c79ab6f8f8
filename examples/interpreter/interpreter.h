#pragma once

#include <map>

#include "value.h"

// An engine that runs tufa's typed view row by row. It is written to be read: start at cluster.cpp, and go down.
namespace interpreter {

// cluster.cpp: tables, stages, and the exchanges between them.

struct Table {
  Rows rows;
  std::vector<uint32_t> partitioned_by;
  bool replicated = false;
};

struct Cluster {
  size_t workers = 1;
  std::map<std::string, Table> tables;

  Rows run(const view::Plan& plan) const;
};

// One run of one stage.
struct Task {
  const Cluster& cluster;
  const std::map<uint32_t, std::vector<Rows>>& outputs;  // Of earlier stages, by id and worker.
  bool parallel;
  size_t worker;
  std::map<std::string_view, const Rows*> working_tables = {};  // Of the recursions that are under way.

  Rows scan(const std::string& table) const;
  Rows receive(const view::Receive& input) const;
};

// operators.cpp, aggregates.cpp and windows.cpp

Rows run_node(const view::Node& node, const Task& task);
Rows run_aggregate(const view::Aggregate& aggregate, const Rows& input);
Rows run_window(const view::Window& window, const Rows& input);
Value aggregate_directly(const view::Call& call, const Rows& group);

// features.cpp: what an engine may do beyond version 1 of the plan.

Rows merge_senders(const view::Items<view::SortKey>& keys, const std::vector<Rows>& sent);
Rows run_streaming_aggregate(const view::Aggregate& aggregate, const Rows& input);
Rows run_streaming_window(const view::Window& window, const Rows& input);
Rows run_merge_join(const view::Node& node, const Rows& left, const Rows& right);
Rows run_bloom_join(const view::Node& node, const Rows& left, const Task& task);

// expressions.cpp

Value evaluate(const view::Expr& expr, const Row& row);
Row evaluate_all(const view::Items<view::Expr>& exprs, const Row& row);
bool satisfies(const Row& row, const view::Items<view::Expr>& conjuncts);
std::weak_ordering compare_by(const view::Items<view::SortKey>& keys, const Row& a, const Row& b);
Rows sorted_by(const view::Items<view::SortKey>& keys, Rows rows);

// arithmetic.cpp and functions.cpp

Value arithmetic(view::ExprKind kind, const Value& a, const Value& b);
Value negate(const Value& value);
Value cast(const Value& value, const view::Type& type);
Decimal rescale(Decimal number, int scale);
double to_double(const Value& number);
const std::string& ascii(const Value& text);
Value call_function(const view::Signature& function, const Row& args);

}  // namespace interpreter
