#include "emit/sql.h"

#include <algorithm>

#include "emit/sql_writer.h"

namespace tufa::core {
namespace {

bool has_exact_accumulators(const lowered::Node& node) {
  Workspace::check_stack();
  const auto* aggregate = std::get_if<lowered::Aggregate>(&node.op);
  return (aggregate != nullptr && std::ranges::any_of(aggregate->calls, has_exact_accumulator)) ||
         std::ranges::any_of(node.inputs, [](const lowered::Node* input) { return has_exact_accumulators(*input); });
}

std::string stage_statement(const PlanInstance& plan, const lowered::Stage& stage, DuckDbWriter::Sketches sketches) {
  SqlWriter writer(plan, Target::DuckDb, sketches);
  return writer.write_head(stage) + writer.stage(stage);
}

}  // namespace

std::string query_sql(const PlanInstance& plan, Target target, std::string_view lead) {
  const List<lowered::Stage> parts = plan.plan->stages;
  SqlWriter writer(plan, target);
  const std::string head = writer.write_head(parts.back());
  std::string sql;
  for (const lowered::Stage& shared : parts.first(parts.size() - 1))
    sql += format("{} {} AS {}", sql.empty() ? "WITH" : ",", shared.table_name, writer.shared_query(shared));
  sql.append(sql.empty() ? "" : " ").append(writer.stage(parts.back()));
  const std::string note =
      writer.replaced_a_sketch()
          ? format("/* {} lacks this query's sketches: their exact answers stand in. */ ", name_of(target))
          : "";
  return format("{}{}{}{}{}", note, dialect_of(target).preamble, lead, head, sql);
}

std::string pushed_sql(const PlanInstance& plan, const lowered::Node& root, Target target) {
  return format("{}{}", dialect_of(target).preamble, SqlWriter(plan, target).rows_of(root));
}

std::string stage_sql(const PlanInstance& plan, const lowered::Stage& stage) {
  return stage_statement(plan, stage, DuckDbWriter::Sketches::ByName);
}

std::optional<std::string> accumulator_sql(const PlanInstance& plan, const lowered::Stage& stage) {
  if (!has_exact_accumulators(*stage.root)) return std::nullopt;
  return stage_statement(plan, stage, DuckDbWriter::Sketches::ByNameWithExact);
}

}  // namespace tufa::core
