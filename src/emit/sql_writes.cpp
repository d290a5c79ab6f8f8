#include "emit/sql_writer.h"

// INSERT and CREATE TABLE AS.
namespace tufa::core {

std::string SqlWriter::write_head(const lowered::Stage& stage) const {
  const auto* write = std::get_if<lowered::Write>(&stage.root->op);
  if (write == nullptr) return "";
  const WriteTarget& target = *write->target;
  const Table& table = *target.table;
  if (!dialect_.has_writes) exprs_->cannot_say(target.mode == WriteMode::Insert ? "INSERT" : "CREATE TABLE AS");
  if (target.mode == WriteMode::Insert) {
    return format("INSERT INTO {} ({}) ", table_sql(table), join(target.ordinals, ", ", [&](uint32_t ordinal) {
                    return quoted_name(dialect_, stored_name(dialect_, table.columns[ordinal].name));
                  }));
  }
  const bool replaces = target.mode == WriteMode::CreateOrReplace;
  if (replaces && !dialect_.replaces_tables) exprs_->cannot_say("CREATE OR REPLACE TABLE", "drop the table first");
  if (target.temporary && !dialect_.has_temporary_tables) exprs_->cannot_say("a temporary table");
  return format("CREATE {}{}TABLE {}{} AS ", replaces ? "OR REPLACE " : "", target.temporary ? "TEMPORARY " : "",
                target.mode == WriteMode::CreateIfNotExists ? "IF NOT EXISTS " : "", table_sql(table));
}

// A new table takes its columns' names from the query, since not every engine can list them.
std::string SqlWriter::written_rows(const lowered::Write& write, const lowered::Node& input) {
  Vec<ColumnId> columns;
  for (const ResultColumn& column : write.values) columns.push_back(column.id);
  return render(*select_in_order(input, columns.list(), write.order), columns.list(), [&](size_t i) {
    return stored_name(dialect_, write.target->table->columns[write.target->ordinals[i]].name);
  });
}

SqlWriter::Selected SqlWriter::select(const lowered::Write& /*write*/, const lowered::Node& /*node*/,
                                      const ColumnSet& /*needed*/) {
  fail(Code::Internal, {}, "a Write is not the root of its stage");
}

}  // namespace tufa::core
