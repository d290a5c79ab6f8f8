#pragma once

#include "physical/plan.h"

namespace tufa::core {

// Lowers trees of operators, and gathers what the plan as a whole says of them.
class OperatorLowering {
 public:
  // `stages` are those of `plan`, whose later ones need not be filled in yet.
  OperatorLowering(const Query& query, const lowered::Plan& plan, List<Shared*> shared, std::string_view prefix);

  const lowered::Node* lower(const Node& node);
  // `root` with just these columns, in this order.
  const lowered::Node* in_order(const lowered::Node* root, Columns columns);
  // The query's Write, over the rows of its result.
  const lowered::Node* write(const lowered::Node* rows);

  Vec<const lowered::Receive*> receives;  // Of the stage at hand.
  Vec<ColumnId> defined;
  Vec<const Call*> approximated;
  Vec<const Call*> unbounded;
  Vec<std::string_view> unbounded_operators;
  Vec<const lowered::ConnectorScan*> connector_scans;
  int64_t memory_bytes = 0;
  bool is_bounded = true;        // The stage at hand.
  bool fences_barriers = false;  // For the trees to come.

 private:
  void fill(const Node& node, lowered::Node& into);
  void number_columns(List<lowered::Column> columns, size_t first = 0);
  lowered::Ordinals ordinals_of(Columns columns) const;
  void place_columns(const ColumnSet& columns, lowered::Node& into) const;
  void set_output(const Node& node, List<const lowered::Node*> passed, Columns added, lowered::Node& into);
  void add_calls(const Node& node, List<Call> calls, List<Call> whole, AggregateStep step, List<lowered::Call>& list,
                 lowered::Node& into);
  lowered::AggregateMemory add_memory(const Node& node);
  List<lowered::Ordinals> ordinals_of_sources(List<Columns> sources, const lowered::Node& node);
  std::string_view working_table_name(uint32_t number) const;

  // Each sets the node's operator, what it reads, and its output.
  void lower_operator(const Scan& scan, lowered::Node& into);
  void lower_operator(const Values& values, lowered::Node& into);
  void lower_operator(const SharedScan& scan, lowered::Node& into);
  void lower_operator(const Receive& receive, lowered::Node& into);
  void lower_operator(const Filter& filter, lowered::Node& into);
  void lower_operator(const Project& project, lowered::Node& into);
  void lower_operator(const Aggregate& aggregate, lowered::Node& into);
  void lower_operator(const Window& window, lowered::Node& into);
  void lower_operator(const Sort& sort, lowered::Node& into);
  void lower_operator(const Unnest& unnest, lowered::Node& into);
  void lower_operator(const Join& join, lowered::Node& into);
  void lower_operator(const Apply& apply, lowered::Node& into);
  void lower_operator(const SetOp& set_op, lowered::Node& into);
  void lower_operator(const Recursion& recursion, lowered::Node& into);
  void lower_operator(const WorkingScan& scan, lowered::Node& into);
  // lower_extensions.cpp
  void lower_operator(const Barrier& barrier, lowered::Node& into);
  void lower_operator(const Custom& custom, lowered::Node& into);
  void lower_operator(const ConnectorScan& scan, lowered::Node& into);

  const Query& query_;
  const lowered::Plan& plan_;
  Vec<std::pair<const Shared*, uint32_t>> shared_;  // With their positions, sorted.
  std::string_view prefix_;
  bool is_in_connector_ = false;
  // By column, for the node at hand.
  Vec<uint32_t> ordinal_of_;
  Vec<const Expr*> value_of_;
};

}  // namespace tufa::core
