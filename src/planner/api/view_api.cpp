#include <tufa/plan.h>

#include "planner/api/view_access.h"

// Stages and operators of the typed view.
namespace tufa::core {

view::FrameUnit view_enum(FrameUnit it) {
  switch (it) {
    case FrameUnit::Rows: return view::FrameUnit::Rows;
    case FrameUnit::Range: return view::FrameUnit::Range;
    case FrameUnit::Groups: break;
  }
  return view::FrameUnit::Groups;
}

view::FrameEdge view_enum(FrameEdge it) {
  switch (it) {
    case FrameEdge::UnboundedPreceding: return view::FrameEdge::UnboundedPreceding;
    case FrameEdge::Preceding: return view::FrameEdge::Preceding;
    case FrameEdge::CurrentRow: return view::FrameEdge::CurrentRow;
    case FrameEdge::Following: return view::FrameEdge::Following;
    case FrameEdge::UnboundedFollowing: break;
  }
  return view::FrameEdge::UnboundedFollowing;
}

view::FrameExclusion view_enum(FrameExclusion it) {
  switch (it) {
    case FrameExclusion::None: return view::FrameExclusion::NoOthers;
    case FrameExclusion::CurrentRow: return view::FrameExclusion::CurrentRow;
    case FrameExclusion::Group: return view::FrameExclusion::Group;
    case FrameExclusion::Ties: break;
  }
  return view::FrameExclusion::Ties;
}

view::WriteMode view_enum(WriteMode it) {
  switch (it) {
    case WriteMode::Insert: return view::WriteMode::Insert;
    case WriteMode::Create: return view::WriteMode::Create;
    case WriteMode::CreateOrReplace: return view::WriteMode::CreateOrReplace;
    case WriteMode::CreateIfNotExists: break;
  }
  return view::WriteMode::CreateIfNotExists;
}

namespace {

using view::Position;

view::Distribution view_of(Distribution it) {
  switch (it) {
    case Distribution::Hash: return view::Distribution::Hash;
    case Distribution::Broadcast: return view::Distribution::Broadcast;
    case Distribution::Random: return view::Distribution::Random;
    case Distribution::Local: return view::Distribution::Local;
    case Distribution::Singleton: break;
  }
  return view::Distribution::Singleton;
}

view::AggregateMode view_of(Aggregate::Mode it) {
  switch (it) {
    case Aggregate::Mode::Direct: return view::AggregateMode::Direct;
    case Aggregate::Mode::Leaf: return view::AggregateMode::Leaf;
    case Aggregate::Mode::Final: break;
  }
  return view::AggregateMode::Final;
}

view::SetOpType view_of(SetOp::Type it) {
  switch (it) {
    case SetOp::Type::Union: return view::SetOpType::Union;
    case SetOp::Type::Intersect: return view::SetOpType::Intersect;
    case SetOp::Type::Except: break;
  }
  return view::SetOpType::Except;
}

view::JoinType view_of(lowered::JoinKind it) {
  switch (it) {
    case lowered::JoinKind::Inner: return view::JoinType::Inner;
    case lowered::JoinKind::Left: return view::JoinType::Left;
    case lowered::JoinKind::Right: return view::JoinType::Right;
    case lowered::JoinKind::Full: return view::JoinType::Full;
    case lowered::JoinKind::Semi: return view::JoinType::Semi;
    case lowered::JoinKind::Anti: return view::JoinType::Anti;
    case lowered::JoinKind::RightSemi: return view::JoinType::RightSemi;
    case lowered::JoinKind::RightAnti: break;
  }
  return view::JoinType::RightAnti;
}

std::optional<int64_t> if_positive(int64_t number) { return number > 0 ? std::optional(number) : std::nullopt; }

std::optional<view::Expr> view_of_optional(const Position& at, const Expr* expr) {
  return expr != nullptr ? std::optional(view_of_expr(at, expr)) : std::nullopt;
}

view::SortKey view_of_key(const Position& at, const SortKey& key) {
  return {view_of_expr(at, key.value), key.descending, key.nulls_first};
}

view::Ordinals view_of_ordinals(const Position& /*at*/, const lowered::Ordinals& ordinals) { return ordinals; }

view::Call view_of_call(const Position& at, const lowered::Call& call) {
  const Call& applied = *call.applied;
  const Type result = ViewAccess::plan_at(at).compiled->lowered->columns[call.whole->output].type;
  view::Call shown{.function = view_of_signature(*applied.function, call.whole->args, result),
                   .type = ViewAccess::wrap(call.type),
                   .args = view_of_exprs(at, applied.args),
                   .distinct = applied.distinct,
                   .filter = view_of_optional(at, applied.filter),
                   .within_group = ViewAccess::items<view_of_key>(at, applied.order),
                   .params = applied.params,
                   .intermediate = call.intermediate,
                   .max_value_bytes = if_positive(call.max_value_bytes)};
  if (const Sketch* sketch = applied.function->intermediate.sketch)
    shown.sketch = {applied.tuning.size, applied.tuning.threshold, sketch->error(applied.tuning.size),
                    sketch->error_kind};
  return shown;
}

view::WindowCall view_of_window_call(const Position& at, const lowered::Call& call) {
  const Call& applied = *call.applied;
  view::WindowCall shown{view_of_call(at, call), applied.ignore_nulls,
                         ViewAccess::items<view_of_key>(at, applied.window_order)};
  if (const std::optional<Frame> frame = call.frame()) {
    shown.frame = {view_enum(frame->unit),
                   view_enum(frame->start),
                   view_of_optional(at, applied.frame_start),
                   view_enum(frame->end),
                   view_of_optional(at, applied.frame_end),
                   view_enum(frame->exclusion)};
  }
  return shown;
}

std::string_view view_of_name(const Position& /*at*/, const Name& name) { return name.text; }

std::string_view view_of_stored_name(const Position& at, const uint32_t& place) {
  return std::get<lowered::Scan>(ViewAccess::node_at(at).op).table->columns[place].name.text;
}

view::Join::Key view_of_join_key(const Position& /*at*/, const lowered::Join::Key& key) {
  return {key.left, key.right, key.nulls_match};
}

std::string_view view_of_field_name(const Position& /*at*/, const std::string_view& name) { return name; }

view::Scan::FieldPath view_of_field_path(const Position& at, const FieldPath& read) {
  return {read.column, ViewAccess::items<view_of_field_name>(at, read.names)};
}

view::Scan view_of(const view::Position& at, const lowered::Scan& it) {
  return {ViewAccess::items<view_of_name>(at, it.path()),
          it.stored,
          ViewAccess::items<view_of_stored_name>(at, it.stored),
          view_of_exprs(at, it.conjuncts),
          view_of_optional(at, it.limit),
          ViewAccess::items<view_of_field_path>(at, it.fields),
          it.remote != nullptr && it.remote->partitions
              ? std::optional(ViewAccess::items<view_of_field_name>(at, *it.remote->partitions))
              : std::nullopt};
}

view::Values view_of(const view::Position& at, const lowered::Values& it) {
  return {ViewAccess::items<view_of_exprs>(at, it.rows)};
}

view::Receive view_of(const view::Position& at, const lowered::Receive& it) {
  return {it.from->id, view_of(it.distribution), it.keys, ViewAccess::items<view_of_key>(at, it.merge_keys)};
}

view::Filter view_of(const view::Position& at, const lowered::Filter& it) { return {view_of_exprs(at, it.conjuncts)}; }

view::Project view_of(const view::Position& at, const lowered::Project& it) { return {view_of_exprs(at, it.values)}; }

view::Aggregate view_of(const view::Position& at, const lowered::Aggregate& it) {
  return {view_of(it.mode),
          it.keys,
          ViewAccess::items<view_of_ordinals>(at, it.sets),
          ViewAccess::items<view_of_call>(at, it.calls),
          it.memory.groups,
          it.memory.is_bounded ? std::optional(it.memory.bytes) : std::nullopt,
          if_positive(it.memory.max_key_bytes)};
}

view::Window view_of(const view::Position& at, const lowered::Window& it) {
  return {it.partition, ViewAccess::items<view_of_window_call>(at, it.calls)};
}

view::Sort view_of(const view::Position& at, const lowered::Sort& it) {
  return {ViewAccess::items<view_of_key>(at, it.keys), view_of_optional(at, it.limit), view_of_optional(at, it.offset)};
}

view::Unnest view_of(const view::Position& at, const lowered::Unnest& it) {
  return {view_of_exprs(at, it.arrays), it.has_ordinality};
}

view::Join view_of(const view::Position& at, const lowered::Join& it) {
  return {view_of(it.kind), it.builds_left ? view::Side::Left : view::Side::Right,
          ViewAccess::items<view_of_join_key>(at, it.keys), view_of_exprs(at, it.rest),
          if_positive(it.bloom_filter_bytes)};
}

view::SetOp view_of(const view::Position& at, const lowered::SetOp& it) {
  return {view_of(it.type), it.all, ViewAccess::items<view_of_ordinals>(at, it.sources)};
}

view::Recursion view_of(const view::Position& at, const lowered::Recursion& it) {
  return {it.name, it.all, ViewAccess::items<view_of_ordinals>(at, it.sources)};
}

view::WorkingScan view_of(const view::Position& /*at*/, const lowered::WorkingScan& it) {
  return {it.name, it.columns};
}

view::Column view_of_written_column(const Position& at, const uint32_t& place) {
  const TableColumn& column = std::get<lowered::Write>(ViewAccess::node_at(at).op).target->table->columns[place];
  return {column.name.text, ViewAccess::wrap(column.type), !column.not_null};
}

view::Write view_of(const view::Position& at, const lowered::Write& it) {
  const WriteTarget& target = *it.target;
  return {ViewAccess::items<view_of_name>(at, target.table->path), view_enum(target.mode), target.temporary,
          target.ordinals, ViewAccess::items<view_of_written_column>(at, target.ordinals)};
}

struct OpOf {
  view::Op operator()(const lowered::Scan& /*it*/) const { return view::Op::Scan; }
  view::Op operator()(const lowered::Values& /*it*/) const { return view::Op::Values; }
  view::Op operator()(const lowered::Receive& /*it*/) const { return view::Op::Receive; }
  view::Op operator()(const lowered::Filter& /*it*/) const { return view::Op::Filter; }
  view::Op operator()(const lowered::Project& /*it*/) const { return view::Op::Project; }
  view::Op operator()(const lowered::Aggregate& /*it*/) const { return view::Op::Aggregate; }
  view::Op operator()(const lowered::Window& /*it*/) const { return view::Op::Window; }
  view::Op operator()(const lowered::Sort& /*it*/) const { return view::Op::Sort; }
  view::Op operator()(const lowered::Unnest& /*it*/) const { return view::Op::Unnest; }
  view::Op operator()(const lowered::Join& /*it*/) const { return view::Op::Join; }
  view::Op operator()(const lowered::SetOp& /*it*/) const { return view::Op::SetOp; }
  view::Op operator()(const lowered::Recursion& /*it*/) const { return view::Op::Recursion; }
  view::Op operator()(const lowered::WorkingScan& /*it*/) const { return view::Op::WorkingScan; }
  view::Op operator()(const lowered::Write& /*it*/) const { return view::Op::Write; }
  view::Op operator()(const lowered::Custom& /*it*/) const { return view::Op::Custom; }
  view::Op operator()(const lowered::ConnectorScan& /*it*/) const { return view::Op::ConnectorScan; }
  // Lowering refuses a stage that has one of these.
  view::Op operator()(const lowered::LogicalOnly auto& /*it*/) const { throw std::bad_variant_access(); }
};

view::Column view_of_column(const Position& at, const lowered::Column& column) {
  const lowered::Declared& declared = ViewAccess::plan_at(at).compiled->lowered->columns[column.id];
  return {declared.name, ViewAccess::wrap(declared.type), column.nullable};
}

template <class Pair>
view::Option view_of_option(const Position& /*at*/, const Pair& pair) {
  const auto& [name, value] = pair;
  return {name, value};
}

view::Node view_of_node(const Position& above, const lowered::Node* const& node) {
  const Position at{above.plan, node};
  view::Node shown;
  shown.op = std::visit(OpOf(), node->op);
  shown.inputs = ViewAccess::items<view_of_node>(at, node->inputs);
  shown.output = ViewAccess::items<view_of_column>(at, node->output);
  shown.hints = ViewAccess::items<view_of_option<std::pair<std::string_view, std::string_view>>>(at, node->hints);
  shown.sorted_input = node->has_sorted_input;
  ViewAccess::position_of(shown) = at;
  return shown;
}

view::Custom view_of(const view::Position& at, const lowered::Custom& it) {
  return {it.traits->name, view_of_exprs(at, it.args), it.traits->payload, it.traits->passes_input,
          it.traits->is_table_function};
}

view::ConnectorScan view_of(const view::Position& at, const lowered::ConnectorScan& it) {
  return {it.connector->name, it.name, view_of_node(at, it.pushed), it.handle,
          ViewAccess::plan_at(at).pushed_queries[it.position]};
}

view::Receive view_of_input(const Position& at, const lowered::Receive* const& input) { return view_of(at, *input); }

view::Stage view_of_stage(const Position& at, const lowered::Stage& stage) {
  const bool has_estimate = ViewAccess::plan_at(at).compiled->lowered->options->states_estimates;
  return {stage.id, stage.parallel, ViewAccess::items<view_of_input>(at, stage.inputs), view_of_node(at, stage.root),
          has_estimate ? std::optional(stage.estimated_rows) : std::nullopt};
}

view::Column view_of_result(const Position& /*at*/, const ResultColumn& column) {
  return {column.name, ViewAccess::wrap(column.type), column.nullable};
}

view::Type view_of_parameter(const Position& /*at*/, const Type& type) { return ViewAccess::wrap(type); }

}  // namespace
}  // namespace tufa::core

namespace tufa {

#define TUFA_VIEW_OPERATOR(Name)                                                                 \
  template <>                                                                                    \
  view::Name view::Node::as<view::Name>() const {                                                \
    return core::view_of(at_, std::get<core::lowered::Name>(core::ViewAccess::node_at(at_).op)); \
  }
TUFA_VIEW_OPERATOR(Scan)
TUFA_VIEW_OPERATOR(Values)
TUFA_VIEW_OPERATOR(Receive)
TUFA_VIEW_OPERATOR(Filter)
TUFA_VIEW_OPERATOR(Project)
TUFA_VIEW_OPERATOR(Aggregate)
TUFA_VIEW_OPERATOR(Window)
TUFA_VIEW_OPERATOR(Sort)
TUFA_VIEW_OPERATOR(Unnest)
TUFA_VIEW_OPERATOR(Join)
TUFA_VIEW_OPERATOR(SetOp)
TUFA_VIEW_OPERATOR(Recursion)
TUFA_VIEW_OPERATOR(WorkingScan)
TUFA_VIEW_OPERATOR(Write)
TUFA_VIEW_OPERATOR(Custom)
TUFA_VIEW_OPERATOR(ConnectorScan)
#undef TUFA_VIEW_OPERATOR

view::Plan Plan::view() const& {
  using core::ViewAccess;
  const view::Position at{plan_.get()};
  const core::lowered::Plan& plan = *plan_->compiled->lowered;
  const core::Options& options = *plan.options;
  return {ViewAccess::items<core::view_of_stage>(at, plan.stages),
          ViewAccess::items<core::view_of_result>(at, plan.result),
          ViewAccess::items<core::view_of_parameter>(at, plan.parameters),
          ViewAccess::items<core::view_of_option<core::PassedOption>>(at, plan_->passed),
          {options.groups_limit, options.error_on_groups_limit, options.value_bytes,
           core::if_positive(options.aggregation_bytes)},
          ViewAccess::items<core::view_of_name>(at, plan.parameter_names)};
}

}  // namespace tufa
