#include "emit/sql_writer.h"

// A Recursion is a subquery with a WITH RECURSIVE of its own.
namespace tufa::core {
namespace {

constexpr auto working_column = [](size_t ordinal) { return keep(format("c{}", ordinal + 1)); };

}  // namespace

SqlWriter::Selected SqlWriter::select(const lowered::Recursion& recursion, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  if (dialect_.recursion == RecursionSupport::None) exprs_->cannot_say("a recursive WITH");
  if (dialect_.recursion == RecursionSupport::Linear && !recursion.is_linear)
    exprs_->cannot_say("a recursive WITH that does more than filter and join its own rows");
  const auto branch = [&](size_t input) {
    const Columns sources = node.input_columns(recursion.sources[input], input);
    const Selected rows = select(*node.inputs[input], ColumnSet(sources));
    // The first branch decides the types, and an engine may give an expression a narrower one than the plan does.
    ColumnSet(sources).for_each([&](ColumnId id) {
      const Type type = instance_.type_of(node.output[position_in(sources, id)].id);
      if (!type.innermost().is_primitive()) return;
      column_text_.text[id] = format("CAST({} AS {})", column_text_(id), exprs_->type_name(type));
      rows->computed.add(id);
    });
    return render(*rows, sources, working_column);
  };
  const std::string first = branch(0);
  const std::string step = branch(1);
  auto fresh = std::make_unique<Select>();
  read(*fresh,
       format("(WITH RECURSIVE {0} AS (({1}) UNION{2} ({3})) SELECT * FROM {0})", recursion.name, first,
              recursion.all ? " ALL" : "", step),
       node.output_columns(), working_column);
  return fresh;
}

SqlWriter::Selected SqlWriter::select(const lowered::WorkingScan& scan, const lowered::Node& node,
                                      const ColumnSet& /*needed*/) {
  auto fresh = std::make_unique<Select>();
  read(*fresh, std::string(scan.name), node.output_columns(),
       [&](size_t i) { return working_column(scan.columns[i]); });
  return fresh;
}

}  // namespace tufa::core
