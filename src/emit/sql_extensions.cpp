#include "emit/sql_writer.h"

// Policies, table functions, and what connectors read.
namespace tufa::core {

std::string SqlWriter::rows_of(const lowered::Node& root) {
  const Columns columns = root.output_columns();
  return render(*select(root, ColumnSet(columns)), columns, [&](size_t i) { return label(columns[i]); });
}

void SqlWriter::fence_barrier(const lowered::Project& barrier, Select& select, const ColumnSet& needed) {
  if (!dialect_.offset_is_a_fence) {
    exprs_->cannot_say(
        format("an expression that can fail over the policy of {}", excerpt(barrier.policy_of->full_name())),
        "the engine might evaluate it on a hidden row");
  }
  if (select.limit.empty()) select.limit = " OFFSET 0";
  wrap(select, needed);
}

SqlWriter::Selected SqlWriter::select(const lowered::Custom& custom, const lowered::Node& node,
                                      const ColumnSet& needed) {
  const CustomTraits& traits = *custom.traits;
  if (!traits.is_table_function) exprs_->cannot_say(format("the operator {}", traits.name));
  if (!dialect_.has_table_functions) exprs_->cannot_say(format("the table function {}", traits.name));
  const Columns own = node.output_columns().last(custom.own_columns);
  Selected rows = std::make_unique<Select>();
  if (!node.inputs.empty()) {
    const ColumnSet& below = needed_below(node, needed);
    rows = select(*node.inputs[0], below);
    fence(*rows, *node.inputs[0], custom.args, below);
    if (!rows->is_plain() || !rows->where.empty() || rows->from.empty()) wrap(*rows, below);
    rows->from += " CROSS JOIN LATERAL ";
    rows->joins = true;
  }
  Select call;
  read_labelled(call, format("{}({})", traits.name, exprs_->list(custom.args)), own, own);
  rows->from +=
      format("{}({})", call.from, join(own, ", ", [&](ColumnId id) { return quoted_name(dialect_, label(id)); }));
  rows->columns.insert(rows->columns.end(), own.begin(), own.end());
  return rows;
}

// A stage reads what the connector has computed. A whole query is for one engine, which has all the tables.
SqlWriter::Selected SqlWriter::select(const lowered::ConnectorScan& scan, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  return select_from(plan_.has_stages ? std::string(scan.name)
                                      : "(" + SqlWriter(instance_, dialect_.target).rows_of(*scan.pushed) + ")",
                     node, scan.pushed->output_columns());
}

}  // namespace tufa::core
