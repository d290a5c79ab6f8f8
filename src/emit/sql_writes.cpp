#include <algorithm>

#include "emit/sql_writer.h"

// INSERT and CREATE TABLE AS.
namespace tufa::core {
namespace {

// Whether a scan of the table may start when rows have already come out of the node.
bool scans_late(const lowered::Node& node, const Table& table, bool is_late = false) {
  Workspace::check_stack();
  if (const auto* scan = std::get_if<lowered::Scan>(&node.op))
    return is_late && std::ranges::equal(scan->table->path, table.path);
  is_late |= std::holds_alternative<lowered::SetOp>(node.op) || std::holds_alternative<lowered::Recursion>(node.op);
  return std::ranges::any_of(node.inputs,
                             [&](const lowered::Node* input) { return scans_late(*input, table, is_late); });
}

}  // namespace

std::string SqlWriter::write_head(const lowered::Stage& stage) const {
  const auto* write = std::get_if<lowered::Write>(&stage.root->op);
  if (write == nullptr) return "";
  const WriteTarget& target = *write->target;
  const Table& table = *target.table;
  if (!dialect_.has_writes) exprs_->cannot_say(target.mode == WriteMode::Insert ? "INSERT" : "CREATE TABLE AS");
  if (target.mode == WriteMode::Insert) {
    return format("INSERT INTO {} ({}) ", table_sql(table.path), join(target.ordinals, ", ", [&](uint32_t ordinal) {
                    return quoted_name(dialect_, stored_name(dialect_, table.columns[ordinal].name));
                  }));
  }
  const bool replaces = target.mode == WriteMode::CreateOrReplace;
  if (replaces && !dialect_.replaces_tables) exprs_->cannot_say("CREATE OR REPLACE TABLE", "drop the table first");
  if (target.temporary && !dialect_.has_temporary_tables) exprs_->cannot_say("a temporary table");
  return format("CREATE {}{}TABLE {}{} AS ", replaces ? "OR REPLACE " : "", target.temporary ? "TEMPORARY " : "",
                target.mode == WriteMode::CreateIfNotExists ? "IF NOT EXISTS " : "", table_sql(table.path));
}

// A new table takes its columns' names from the query, since not every engine can list them.
std::string SqlWriter::written_rows(const lowered::Write& write, const lowered::Node& input) {
  Vec<ColumnId> columns;
  for (const ResultColumn& column : write.values) columns.push_back(column.id);
  const ColumnSet needed = with_sort_columns(columns.list(), write.order);
  const Selected rows = select(input, needed);
  if (dialect_.insert_sees_own_rows && scans_late(input, *write.target->table)) {
    const Columns kept = needed.list();
    const std::string query = render(*rows, kept, [&](size_t i) { return label(kept[i]); });
    read_labelled(*rows, format("(WITH new_rows AS MATERIALIZED ({}) SELECT * FROM new_rows)", query), kept, kept);
  }
  state_order(*rows, write.order, needed);
  return render(*rows, columns.list(), [&](size_t i) {
    return stored_name(dialect_, write.target->table->columns[write.target->ordinals[i]].name);
  });
}

SqlWriter::Selected SqlWriter::select(const lowered::Write& /*write*/, const lowered::Node& /*node*/,
                                      const ColumnSet& /*needed*/) {
  fail(Code::Internal, {}, "a Write is not the root of its stage");
}

}  // namespace tufa::core
