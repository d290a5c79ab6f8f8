#pragma once

#include "emit/plan_instance.h"
#include "substrait/calls.h"

namespace tufa::core::substrait {

// Writes one Substrait plan, of a stage or of a plan without stages.
class Writer : private Relations {
 public:
  Writer(const PlanInstance& plan, const Target& consumer, StencilNotes* notes = nullptr)
      : Relations(consumer, plan.values, plan.plan->columns.size(), notes),
        plan_(plan),
        shared_(plan.plan->stages.size(), nullptr) {}

  std::string write(const lowered::Stage& stage);

 private:
  Rel lower(const lowered::Node& node);
  Rel lower(const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Scan& scan, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Values& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Receive& receive, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::SharedScan& scan, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Filter& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Project& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Sort& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Aggregate& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Window& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::Join& op, const lowered::Node& node, List<Rel> inputs);
  Rel lower(const lowered::SetOp& op, const lowered::Node& node, List<Rel> inputs);

  bool is_at_top(const lowered::Node& node) const { return std::ranges::find(top_, &node) != top_.end(); }
  List<RelColumn> columns_of(const lowered::Node& node) const;
  Rel scan_by_name(const lowered::Scan& scan, const lowered::Node& node, List<std::string_view> path);
  Rel scan_by_position(const lowered::Scan& scan, const lowered::Node& node, List<std::string_view> path);
  Rel filtered(const Rel& input, Exprs conjuncts);
  // With a fence, where the consumer could otherwise evaluate these on rows that the input drops.
  Rel guarded(const Rel& input, const lowered::Node& node, Exprs exprs);
  Rel sorted(const Rel& input, List<SortKey> keys);
  Rel limited(const Rel& input, const Expr* count, const Expr* offset);
  Message root(const Rel& rows, List<std::string_view> names);

  // In write_aggregates.cpp.
  Rel grouped(const Rel& input, List<Term> keys, List<Ordinals> sets, const Calls& calls, Columns key_ids);
  Rel grouped_without_nans(const Rel& input, List<Term> keys, const Calls& calls, Columns key_ids);
  Rel aggregate_rel(const Rel& input, List<Term> keys, List<Ordinals> sets, const Calls& calls, Columns key_ids);
  Rel repeated_for_sets(const Rel& input, List<Term> keys, List<Ordinals> sets);
  Term grouping_of(const core::Call& call, const lowered::Aggregate& op, const lowered::Node& node, const Term& set);
  Rel distinct(const Rel& input);

  // In write_windows.cpp.
  Message frame_of(const lowered::Call& call);
  Message bound_of(FrameEdge edge, const Expr* offset);
  Rel with_windows(Calls& calls);
  // Adds ROW_NUMBER() as its last column.
  Rel numbered(const Rel& input, Columns partition, List<SortKey> order);
  Rel limited_by_window(const Rel& input, List<SortKey> order, const Expr* count, const Expr* offset);
  // Nothing above it is evaluated on the rows that are dropped below.
  Rel fence(const Rel& input);

  // In write_joins.cpp.
  struct KeyPair;
  Term join_condition(const Expr& conjunct, const ColumnSet& left);
  Term same_value(const Term& a, const Term& b);
  Rel join_by_one_key(const Rel& left, const Rel& right, pb::JoinType type, Exprs conjuncts);
  Rel join_on_keys(const Rel& left, const Rel& right, pb::JoinType type, List<KeyPair> keys);
  Rel with_packed_key(const Rel& input, List<KeyPair> keys, bool is_left);

  // In write_set_operations.cpp.
  Rel by_grouping(const Rel& first, const Rel& second, const lowered::SetOp& op, Columns ids);

  const PlanInstance& plan_;
  Vec<const Rel*> shared_;  // By position among the plan's stages, once it is written.
  Vec<Message> references_;
  Vec<const lowered::Node*> top_;  // The root, and the projections down to the first other operator.
};

}  // namespace tufa::core::substrait
