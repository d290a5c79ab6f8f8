#include "physical/lower.h"

#include "physical/labels.h"
#include "physical/lower_operators.h"
#include "plan/barriers.h"
#include "plan/memory.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// A provider's tables and a cube's are not among the catalog's.
std::string_view prefix_for(const Query& query, std::string_view prefix) {
  const auto avoid = [&](const Table& table) {
    while (equal_ignoring_case(table.name().substr(0, prefix.size()), prefix)) prefix = keep(format("{}_", prefix));
  };
  for (const Table* table : query.tables) avoid(*table);
  if (query.stored_views != nullptr) {
    for (const Table* table : query.stored_views->tables_read) avoid(*table);
  }
  if (query.write != nullptr) avoid(*query.write->table);
  return prefix;
}

// A statement that writes yields the number of rows.
List<ResultColumn> result_of(const Query& query, bool has_stages) {
  if (query.write == nullptr) return query.result;
  const ColumnId count = has_stages ? query.stages().back()->columns[0] : query.write->count;
  return keep({ResultColumn{"count", count, TypeId::BigInt, false}});
}

lowered::Plan* start_plan(const Query& query, List<lowered::Stage> stages, bool has_stages) {
  return make<lowered::Plan>(lowered::Plan{.has_stages = has_stages,
                                           .stages = stages,
                                           .result = result_of(query, has_stages),
                                           .order = query.write != nullptr ? List<SortKey>() : query.order,
                                           .parameters = query.parameter_types.list(),
                                           .parameter_names = query.parameter_names,
                                           .warnings = query.warnings.list(),
                                           .view_notes = query.view_notes.list(),
                                           .options = &query.options});
}

}  // namespace

const lowered::Plan* lower_stages(const Query& query, std::string_view unused_prefix) {
  Vec<lowered::Stage> stages(query.stages().size(), {});
  lowered::Plan* plan = start_plan(query, stages.list(), true);
  OperatorLowering operators(query, *plan, {}, prefix_for(query, unused_prefix));
  lowered::Stage* next = stages.begin();
  for (const Stage* stage : query.stages()) {
    operators.fences_barriers = query.has_barriers && could_fail_on_hidden_rows({&stage->root, 1});
    const int64_t earlier_bytes = operators.memory_bytes;
    operators.is_bounded = true;
    const lowered::Node* root = operators.lower(*stage->root);
    // A join whose inputs are exchanged has its columns in another order.
    if (query.engine.right_joins) root = operators.in_order(root, stage->writes ? result_ids(query) : stage->columns);
    if (stage->writes) root = operators.write(root);
    *next++ = {
        .id = stage->id,
        .parallel = stage->parallel,
        .root = root,
        .columns = stage->columns,
        .inputs = std::exchange(operators.receives, {}).list(),
        .shared_name = stage->shared_name,
        .estimated_rows = stage->estimated_rows,
        .memory_bytes = operators.is_bounded ? std::optional(operators.memory_bytes - earlier_bytes) : std::nullopt};
  }
  Vec<lowered::Unbounded> unbounded;
  for (const Call* call : operators.unbounded) unbounded.push_back({call, keep(remedy_for(*call, query))});
  for (const std::string_view name : operators.unbounded_operators)
    unbounded.push_back({nullptr, remedy_for_operators, name});
  plan->connector_scans = operators.connector_scans.list();
  plan->columns = label_columns(query, operators.defined.list());
  plan->approximated = operators.approximated.list();
  plan->memory_bytes = operators.memory_bytes;
  plan->unbounded = unbounded.list();
  return plan;
}

const lowered::Plan* lower_subtree(const Query& query, const Node& root) {
  Vec<lowered::Stage> stages(1, {});
  lowered::Plan* plan = start_plan(query, stages.list(), false);
  OperatorLowering operators(query, *plan, {}, {});
  stages[0].root = operators.lower(root);
  plan->columns = label_columns(query, operators.defined.list());
  return plan;
}

const lowered::Plan* lower_logical(const Query& query, List<Shared*> shared, std::string_view unused_prefix,
                                   Labels labels) {
  Vec<lowered::Stage> stages(shared.size() + 1, {});
  lowered::Plan* plan = start_plan(query, stages.list(), false);
  const std::string_view prefix = prefix_for(query, unused_prefix);
  OperatorLowering operators(query, *plan, shared, prefix);
  if (query.has_barriers) {
    Vec<const Node*> roots;
    for (const Shared* each : shared) roots.push_back(each->root);
    roots.push_back(query.root);
    operators.fences_barriers = could_fail_on_hidden_rows(roots.list());
  }
  for (uint32_t i = 0; i < shared.size(); ++i) {
    stages[i] = {.id = i + 1,
                 .root = operators.lower(*shared[i]->root),
                 .columns = shared[i]->columns,
                 .shared_name = shared[i]->name,
                 .table_name = keep(format("{}{}", prefix, i + 1)),
                 .must_run_once = shared[i]->readers > 1 && may_differ_between_runs(*shared[i]->root)};
  }
  stages.back().root = operators.lower(*query.root);
  if (query.write != nullptr) stages.back().root = operators.write(stages.back().root);
  plan->columns = label_columns(query, labels == Labels::Unique ? operators.defined.list() : Columns());
  return plan;
}

}  // namespace tufa::core
