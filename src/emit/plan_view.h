#pragma once

#include <string>
#include <vector>

#include "plan/query.h"

namespace tufa::core {

struct PassedOption {
  std::string_view key;
  std::string_view value;
};

// A finished plan with one query's values. The plan may be shared between threads, so emitters only read it:
// they derive no property, and what they allocate goes in a workspace of their own.
struct PlanView {
  const Query& query;
  List<Value> values;
  List<PassedOption> options = {};  // For the engine; tufa does not know them.
  List<std::string_view> option_warnings = {};
  bool shows_estimates = false;  // Those that were derived while planning.

  List<std::string_view> warnings() const { return concat(option_warnings, query.warnings.list()); }
};

// A name for each column of a plan, all different in more than letter case.
class Labels {
 public:
  enum class Of : uint8_t { LogicalPlan, Stages };

  Labels(const Query& query, Of which);
  std::string_view operator[](ColumnId id) const { return labels_[id]; }

 private:
  Vec<std::string_view> labels_;
};

// The exchanges into a stage, each with the table name that the stage's SQL reads it by.
struct Edge {
  const Receive* receive;
  std::string_view name;
};

List<Edge> edges_into(const Stage& stage, const Query& query);

List<std::string_view> tables_in(const Stage& stage);

// The calls that the approximate rewrite changed, once each.
List<const Call*> approximated_calls(const Query& query);

std::string_view name_of(Distribution distribution);
std::string_view name_of(JoinType type);
std::string_view name_of(Aggregate::Mode mode);
std::string_view name_of(SetOp::Type type);
std::string_view name_of(SettingLevel level);
std::string_view name_of(FrameUnit unit);
std::string_view name_of(FrameEdge edge);
std::string_view name_of(FrameExclusion exclusion);

}  // namespace tufa::core
