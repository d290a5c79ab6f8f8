#include "emit/sql.h"

#include <algorithm>

#include "emit/sql_writer.h"

namespace tufa::core {
namespace {

using AggregateTest = bool (*)(const lowered::Aggregate&);

bool has_aggregate(const lowered::Node& node, AggregateTest test) {
  Workspace::check_stack();
  const auto* aggregate = std::get_if<lowered::Aggregate>(&node.op);
  return (aggregate != nullptr && test(*aggregate)) ||
         std::ranges::any_of(node.inputs, [&](const lowered::Node* input) { return has_aggregate(*input, test); });
}

bool has_exact_accumulators(const lowered::Aggregate& aggregate) {
  return std::ranges::any_of(aggregate.calls, has_exact_accumulator);
}

bool has_group_keys(const lowered::Aggregate& aggregate) { return !aggregate.keys.empty(); }

bool has_two_distinct_counts(const lowered::Aggregate& aggregate) {
  return std::ranges::count_if(aggregate.calls, [](const lowered::Call& call) {
           return call.applied->distinct || call.applied->function->measures == Estimate::DistinctCount;
         }) > 1;
}

std::string stage_statement(const PlanInstance& plan, const lowered::Stage& stage, DuckDbWriter::Sketches sketches) {
  SqlWriter writer(plan, Target::DuckDb, sketches);
  return writer.write_head(stage) + writer.stage(stage);
}

bool is_word(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z'); });
}

std::string preamble_of(const PlanInstance& plan, List<const lowered::Node*> roots, const SqlDialect& dialect) {
  const auto has = [&](AggregateTest test) {
    return std::ranges::any_of(roots, [&](const lowered::Node* root) { return has_aggregate(*root, test); });
  };
  std::string sql(dialect.preamble);
  if (!dialect.allows_distinct_counts.empty() && has(has_two_distinct_counts)) sql += dialect.allows_distinct_counts;
  if (!dialect.takes_options_and_hints) return sql;
  const Options& options = *plan.plan->options;
  // A limit that nobody has set must not take the place of the cluster's own.
  if (options.groups_limit != Options().groups_limit) sql += format("SET numGroupsLimit = {}; ", options.groups_limit);
  if (has(has_group_keys)) sql += format("SET errorOnNumGroupsLimit = {}; ", options.error_on_groups_limit);
  for (const PassedOption& option : plan.options) {
    // The rows depend on those that the preamble has set.
    if (lower(sql).find(format("set {} =", lower(option.key))) < dialect.preamble.size()) continue;
    sql += format("SET {} = {}; ", is_word(option.key) ? std::string(option.key) : quoted_name(dialect, option.key),
                  quote(option.value, '\''));
  }
  return sql;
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
  const SqlDialect& dialect = dialect_of(target);
  Vec<const lowered::Node*> roots;
  for (const lowered::Stage& part : parts) roots.push_back(part.root);
  return format("{}{}{}{}{}{}", note, preamble_of(plan, roots.list(), dialect), lead, head, sql, dialect.settings);
}

std::string pushed_sql(const PlanInstance& plan, const lowered::Node& root, Target target) {
  const SqlDialect& dialect = dialect_of(target);
  return format("{}{}{}", preamble_of(plan, keep({&root}), dialect), SqlWriter(plan, target).rows_of(root),
                dialect.settings);
}

std::string stage_sql(const PlanInstance& plan, const lowered::Stage& stage) {
  return stage_statement(plan, stage, DuckDbWriter::Sketches::ByName);
}

std::optional<std::string> accumulator_sql(const PlanInstance& plan, const lowered::Stage& stage) {
  if (!has_aggregate(*stage.root, has_exact_accumulators)) return std::nullopt;
  return stage_statement(plan, stage, DuckDbWriter::Sketches::ByNameWithExact);
}

}  // namespace tufa::core
