#include <unordered_map>

#include "base/interrupt.h"
#include "binder/bind.h"
#include "cubes/catalog_views.h"
#include "extensions/workbench.h"
#include "plan/build.h"
#include "plan/properties.h"
#include "plan/recursion.h"
#include "plan/traits.h"
#include "plan/traverse.h"
#include "planner/api/access.h"
#include "planner/explain.h"

// Starting a builder, and planning what it has made.
namespace tufa::core {
namespace {

// Planning leaves marks on nodes and shared plans, so it gets a copy, and the relation can be planned again.
class RelationCopy {
 public:
  explicit RelationCopy(Query& query) : query_(query), first_read_(query.column_count(), UINT32_MAX) {}

  Bound copy(const Bound& bound) {
    note_reads(*bound.plan);
    for (const OutputColumn& column : bound.columns) note_read(column.id);
    return {copy_tree(bound.plan), bound.columns, bound.order};
  }

  uint32_t parameters = 0;  // The highest that it reads.

 private:
  void note_read(ColumnId column) { first_read_[column] = std::min(first_read_[column], reads_++); }

  void note_reads(const Expr& expr) {
    Workspace::check_stack();
    if (expr.is_column()) note_read(expr.id);
    if (expr.op == Op::Parameter) parameters = std::max(parameters, expr.id);
    for (const Expr* arg : expr.args) note_reads(*arg);
  }

  void note_reads(const Node& root) {
    for_each_node(root, all_kinds, [&](const Node& node) {
      for (const ColumnId key : node.kind == Kind::Aggregate ? node.to<Aggregate>().keys : Columns()) note_read(key);
      for_each_expr(node, [&](const Expr& expr) { note_reads(expr); });
    });
  }

  // A builder's scan has all columns of its table. SQL's has them in the order in which the query reads them.
  const Node* copy_scan(const Scan& scan) {
    Vec<ColumnId> columns(scan.columns);
    std::ranges::stable_sort(columns, {}, [&](ColumnId id) { return first_read_[id]; });
    Scan* copy = copy_node(scan);
    copy->columns = columns.list();
    copy->ordinals = map_list(copy->columns, [&](ColumnId id) { return scan.ordinals[position_in(scan.columns, id)]; });
    query_.tables.push_back(scan.table);
    return copy;
  }

  const Node* copy_shared_scan(const SharedScan& scan) {
    Shared*& own = shared_[scan.shared];
    if (own == nullptr) {
      note_reads(*scan.shared->root);
      own = query_.share(copy_tree(scan.shared->root), scan.shared->columns, scan.shared->name);
    }
    SharedScan* copy = copy_node(scan);
    copy->shared = own;
    return copy;
  }

  const Node* copy_tree(const Node* root) {
    return transform_up(root, all_kinds, [&](const Node* node) {
      if (const auto* scan = node->as<Scan>()) return copy_scan(*scan);
      if (const auto* scan = node->as<SharedScan>()) return copy_shared_scan(*scan);
      if (node->kind == Kind::Barrier) query_.has_barriers = true;
      return visit(*node, [](const auto& typed) -> const Node* { return copy_node(typed); });
    });
  }

  Query& query_;
  Vec<uint32_t> first_read_;  // By column.
  uint32_t reads_ = 0;
  std::unordered_map<const Shared*, Shared*> shared_;
};

// Until now, a column that no input has could have been an outer query's.
void check_complete(const Bound& bound, const Query& query) {
  if (const ColumnSet& missing = outer_columns(*bound.plan); !missing.empty()) {
    fail(Code::UnknownColumn, {},
         format("column {} is read where no input has it", excerpt(query.column(missing.first()).name)),
         "above an aggregate, a set operation or a copy, take columns from that operator");
  }
  require_of_caller(working_tables_read_by(*bound.plan).empty(),
                    "the last rows of a recursion are read outside its step");
  require_of_caller(!bound.columns.empty(), "the relation has no column");
}

// It has the catalog and settings of its builder, and the rules of `current`.
std::shared_ptr<const CompiledPlan> compile_relation(const Operator& relation, const Snapshot& current,
                                                     const CompileMode& mode) {
  const Handles handles = Handles::of(relation);
  const Workbench::FrontEnd* built = handles.bench->front_end.get();
  require_of_caller(built != nullptr, "only what a planner's builder has made can be planned");
  if (built->snapshot->policies != current.policies ||
      (built->requester != nullptr && !built->requester->has_same_policies()))
    fail(Code::BadPolicy, {}, "the relation was built under other policies", "build it again");
  const Options& options = handles.query().options;
  auto plan = std::make_shared<CompiledPlan>(static_cast<size_t>(options.planning_bytes));
  const Workspace workspace(plan->arena, static_cast<size_t>(options.stack_bytes));
  plan->catalog = built->snapshot->catalog;
  plan->builder = handles.bench;
  if (built->requester != nullptr) plan->requester = std::make_shared<ContextRequester>(*built->requester);
  Query& query = *handles.query().without_plan();
  query.requester = plan->requester.get();
  const BuiltRelation whole = handles.relation_of(relation);
  RelationCopy copy(query);
  const Bound bound = copy.copy(whole.bound);
  check_complete(bound, query);
  query.parameter_types.truncate(copy.parameters);
  query.write = whole.write;
  set_result(bound, {}, query);
  offer_stored_views(*plan->catalog, built->snapshot->options, query);
  optimize_and_lower(query, *current.rules, mode, {}, *plan);
  return plan;
}

const QueryContext& context_of(const Operator& relation) {
  const Workbench::FrontEnd* built = Handles::of(relation).bench->front_end.get();
  return built != nullptr ? built->context : no_context;
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Result<Builder> Planner::make_builder(const QueryContext& context, const Settings& options,
                                      void (*raise)(const Error&)) const {
  return core::guarded({}, [&] {
    using namespace core;
    const std::shared_ptr<const Snapshot> snapshot = engine_->snapshot();
    const auto bench = std::make_shared<Workbench>();
    bench->front_end = std::make_unique<Workbench::FrontEnd>(static_cast<size_t>(snapshot->options.planning_bytes));
    Workbench::FrontEnd& own = *bench->front_end;
    own.snapshot = snapshot;
    own.context = context;
    own.requester = snapshot->requester_for(context);
    own.raise = raise;
    const Workspace workspace(own.arena);
    Vec<QueryOption> asked;
    for (const auto& [key, value] : Access::values(options)) asked.push_back({key, value});
    bench->query = make<Query>(apply_options({.options = asked.list()}, snapshot->options).options);
    keep_texts(bench->query->options);
    bench->query->requester = own.requester.get();
    use_catalog(*snapshot->catalog, *bench->query);
    return Handles{bench}.builder();
  });
}

Result<Plan> Planner::plan(const Operator& relation) const {
  const QueryContext& context = core::context_of(relation);
  return engine_->answer({}, context, context.cancellation, [&](const core::Engine::Call& call) {
    return std::make_shared<core::BoundPlan>(
        core::BoundPlan::fresh(core::compile_relation(relation, *call.snapshot, {})));
  });
}

Result<Explanation> Planner::explain(const Operator& relation, const ExplainOptions& options) const {
  const auto snapshot = engine_->snapshot();
  return core::guarded({}, [&] {
    const core::Interrupt interrupt(core::context_of(relation).cancellation);
    return core::explain(
        "", options, [&](const core::CompileMode& mode) { return core::compile_relation(relation, *snapshot, mode); });
  });
}

}  // namespace tufa
