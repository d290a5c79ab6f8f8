#pragma once

#include "physical/plan.h"

namespace tufa::core {

struct PassedOption {
  std::string_view key;
  std::string_view value;

  bool operator==(const PassedOption&) const = default;
};

// A lowered plan with one query's values and options. The plan may be shared between threads, so what an emitter
// allocates goes in a workspace of its own.
struct PlanInstance {
  const lowered::Plan* plan = nullptr;
  List<Value> values;
  List<PassedOption> options = {};  // For the engine; tufa does not know them.
  List<std::string_view> option_warnings = {};
  bool shows_estimates = false;

  List<std::string_view> warnings() const { return concat(option_warnings, plan->warnings); }
  std::string_view name_of(ColumnId column) const { return plan->columns[column].name; }
  Type type_of(ColumnId column) const { return plan->columns[column].type; }
};

}  // namespace tufa::core
