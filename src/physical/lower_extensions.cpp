#include "physical/lower_operators.h"

// Policies, the operators of an engine's own, and what its connectors read.
namespace tufa::core {

// To an engine it is a projection. One that reorders operators itself needs the hint.
void OperatorLowering::lower_operator(const Barrier& barrier, lowered::Node& into) {
  Vec<const Expr*> values;
  for (const ColumnId id : barrier.columns) values.push_back(query_.reference(id));
  into.op = lowered::Project{values.list(), {}, false, barrier.table, barrier.hides_rows && fences_barriers};
  if (barrier.hides_rows)
    into.hints =
        keep({std::pair<std::string_view, std::string_view>("securityBarrier", keep(barrier.table->full_name()))});
  set_output(barrier, {}, barrier.columns, into);
  place_columns(ColumnSet(barrier.columns), into);
}

void OperatorLowering::lower_operator(const Custom& custom, lowered::Node& into) {
  const CustomTraits& traits = *custom.traits;
  into.op = lowered::Custom{&traits, custom.args, custom.columns.size()};
  into.reads = columns_of(custom.args);
  place_columns(into.reads, into);
  defined.append(custom.columns);
  set_output(custom, into.inputs.first(traits.passes_input ? 1 : 0), custom.columns, into);
  is_bounded &= traits.memory_bytes.has_value();
  if (!traits.memory_bytes) unbounded_operators.push_back(traits.name);
  if (__builtin_add_overflow(memory_bytes, traits.memory_bytes.value_or(0), &memory_bytes)) memory_bytes = INT64_MAX;
}

void OperatorLowering::lower_operator(const ConnectorScan& scan, lowered::Node& into) {
  is_in_connector_ = plan_.has_stages;
  const lowered::Node* pushed = in_order(lower(*scan.pushed), scan.sources);
  is_in_connector_ = false;
  const auto position = static_cast<uint32_t>(connector_scans.size());
  connector_scans.push_back(&into.op.emplace<lowered::ConnectorScan>(lowered::ConnectorScan{
      scan.connector, keep(format("{}source_{}", prefix_, position + 1)), pushed, scan.handle, position}));
  defined.append(scan.columns);
  set_output(scan, {}, scan.columns, into);
}

}  // namespace tufa::core
