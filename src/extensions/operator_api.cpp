#include "extensions/workbench.h"
#include "physical/names.h"
#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "planner/api/view_access.h"

// Reading an operator.
namespace tufa::core {
namespace {

// Gives `read` the handles of the operator's workbench.
template <class Read>
auto reading(const Operator& handle, Read&& read) {
  const Handles handles = Handles::of(handle);
  return handles.bench->run([&] { return read(handles); });
}

template <class Lists>
std::vector<std::vector<Expression>> wrap_lists(const Lists& lists, const Handles& handles) {
  std::vector<std::vector<Expression>> all;
  for (const auto& list : lists) {
    if constexpr (std::is_same_v<decltype(list), const ColumnSet&>) {
      all.push_back(handles.wrap(list.list()));
    } else {
      all.push_back(handles.wrap(list));
    }
  }
  return all;
}

std::vector<Ordering> wrap_order(List<SortKey> keys, const Handles& handles) {
  std::vector<Ordering> order;
  for (const SortKey& key : keys) order.push_back({handles.wrap(key.value), key.descending, key.nulls_first});
  return order;
}

FunctionCall wrap_call(const Call& call, const Handles& handles) {
  // The value of an ordered set is its key, as in SQL.
  FunctionCall shown{.function = std::string(call.function->name),
                     .args = handles.wrap(call.args.subspan(call.function->is_ordered_set ? 1 : 0)),
                     .name = std::string(handles.query().column(call.output).name),
                     .distinct = call.distinct,
                     .filter = handles.wrap_optional(call.filter),
                     .order = wrap_order(call.order, handles),
                     .window_order = wrap_order(call.window_order, handles),
                     .ignore_nulls = call.ignore_nulls,
                     .column = handles.wrap(handles.query().reference(call.output))};
  if (const Frame* frame = call.frame) {
    shown.frame = {view_enum(frame->unit),
                   view_enum(frame->start),
                   handles.wrap_optional(call.frame_start),
                   view_enum(frame->end),
                   handles.wrap_optional(call.frame_end),
                   view_enum(frame->exclusion)};
  }
  return shown;
}

const CustomTraits* custom_traits(const Node& node) {
  return node.kind == Kind::Custom ? node.to<Custom>().traits : nullptr;
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

using core::Handles;

std::string Operator::name() const { return std::string(name_of(node_->kind)); }

std::vector<Operator> Operator::inputs() const {
  std::vector<Operator> all;
  for (const core::Node* input : node_->kind == core::Kind::Barrier ? core::Nodes() : node_->inputs)
    all.push_back(Handles::of(*this).wrap(*input));
  return all;
}

std::vector<Expression> Operator::columns() const {
  return core::reading(*this, [&](const Handles& handles) {
    std::vector<Expression> all;
    for (const core::OutputColumn& column : handles.bound_of(*this).columns)
      all.push_back(handles.wrap(handles.query().reference(column.id)));
    return all;
  });
}

std::vector<std::string> Operator::column_names() const {
  return core::reading(*this, [&](const Handles& handles) {
    std::vector<std::string> all;
    for (const core::OutputColumn& column : handles.bound_of(*this).columns) all.emplace_back(column.name.text);
    return all;
  });
}

Expression Operator::column(const std::string& name) const {
  return core::reading(*this, [&](const Handles& handles) {
    const core::Name wanted = checked_name(name, handles.query());
    core::NearestName nearest(name);
    std::optional<core::ColumnId> found;
    const core::List<core::OutputColumn> columns = handles.bound_of(*this).columns;
    for (const core::OutputColumn& column : columns) {
      if (!(column.name == wanted)) continue;
      if (found.value_or(column.id) != column.id)
        fail(core::Code::AmbiguousName, {}, core::format("column {} is ambiguous", core::excerpt(name)),
             "take it from one of the inputs");
      found = column.id;
    }
    if (found) return handles.wrap(handles.query().reference(*found));
    for (const core::OutputColumn& column : columns) nearest.consider(column.name.text);
    fail(core::Code::UnknownColumn, {}, core::format("unknown column {}", core::excerpt(name)), nearest.hint());
  });
}

bool Operator::provides(const Expression& expression) const {
  return core::reading(
      *this, [&](const Handles& handles) { return handles.expr_of(expression)->columns.subset_of(output_of(*node_)); });
}

std::string Operator::table() const {
  return node_->kind == core::Kind::Scan ? node_->to<core::Scan>().table->full_name() : "";
}

std::vector<std::vector<Expression>> Operator::rows() const {
  const auto* values = node_->as<core::Values>();
  return core::wrap_lists(values != nullptr ? values->rows : core::List<core::Exprs>(), Handles::of(*this));
}

std::string Operator::join_type() const {
  return std::string(node_->kind == core::Kind::Join ? name_of(node_->to<core::Join>().type) : "");
}

std::vector<Expression> Operator::conjuncts() const { return Handles::of(*this).wrap(conjuncts_in(*node_)); }

std::vector<ColumnValue> Operator::computed() const {
  const Handles handles = Handles::of(*this);
  core::List<core::Computed> columns;
  if (const auto* project = node_->as<core::Project>()) columns = project->computed;
  if (const auto* unnest = node_->as<core::Unnest>()) columns = unnest->items;
  std::vector<ColumnValue> all;
  for (const core::Computed& column : columns)
    all.push_back({handles.wrap(handles.query().reference(column.id)), handles.wrap(column.value)});
  return all;
}

std::vector<Expression> Operator::keys() const {
  if (const auto* window = node_->as<core::Window>()) return Handles::of(*this).wrap(window->partition);
  const auto* aggregate = node_->as<core::Aggregate>();
  return Handles::of(*this).wrap(aggregate != nullptr ? aggregate->keys : core::Columns());
}

std::vector<std::vector<Expression>> Operator::grouping_sets() const {
  const auto* aggregate = node_->as<core::Aggregate>();
  return core::reading(*this, [&](const Handles& handles) {
    return core::wrap_lists(aggregate != nullptr ? aggregate->sets : core::List<core::ColumnSet>(), handles);
  });
}

std::vector<FunctionCall> Operator::calls() const {
  std::vector<FunctionCall> all;
  for (const core::Call& call : calls_of(*node_)) all.push_back(core::wrap_call(call, Handles::of(*this)));
  return all;
}

std::vector<std::string> Operator::functions() const {
  std::vector<std::string> all;
  for (const core::Call& call : calls_of(*node_)) all.emplace_back(call.function->name);
  return all;
}

std::vector<Ordering> Operator::order() const {
  if (relation_ != nullptr) return core::wrap_order(relation_->bound.order, Handles::of(*this));
  const auto* sort = node_->as<core::Sort>();
  return core::wrap_order(sort != nullptr ? sort->keys : core::List<core::SortKey>(), Handles::of(*this));
}

std::optional<Expression> Operator::limit() const {
  return Handles::of(*this).wrap_optional(node_->kind == core::Kind::Sort ? node_->to<core::Sort>().limit : nullptr);
}

std::optional<Expression> Operator::offset() const {
  return Handles::of(*this).wrap_optional(node_->kind == core::Kind::Sort ? node_->to<core::Sort>().offset : nullptr);
}

bool Operator::is_partial() const {
  if (const auto* sort = node_->as<core::Sort>()) return sort->partial;
  return node_->kind == core::Kind::Aggregate && node_->to<core::Aggregate>().partial;
}

std::string Operator::set_operation() const {
  if (const auto* recursion = node_->as<core::Recursion>()) return recursion->all ? "UNION ALL" : "UNION";
  const auto* set_op = node_->as<core::SetOp>();
  return set_op != nullptr ? core::format("{}{}", name_of(set_op->type), set_op->all ? " ALL" : "") : "";
}

std::vector<std::vector<Expression>> Operator::sources() const {
  core::List<core::Columns> sources;
  if (const auto* recursion = node_->as<core::Recursion>()) sources = recursion->sources;
  if (const auto* set_op = node_->as<core::SetOp>()) sources = set_op->sources;
  return core::wrap_lists(sources, Handles::of(*this));
}

std::string Operator::custom_name() const {
  const core::CustomTraits* traits = core::custom_traits(*node_);
  return std::string(traits != nullptr ? traits->name : "");
}

std::string Operator::payload() const {
  const core::CustomTraits* traits = core::custom_traits(*node_);
  return std::string(traits != nullptr ? traits->payload : "");
}

std::vector<Expression> Operator::args() const {
  return Handles::of(*this).wrap(node_->kind == core::Kind::Custom ? node_->to<core::Custom>().args : core::Exprs());
}

std::vector<std::vector<Expression>> Operator::unique_keys() const {
  return core::reading(*this, [&](const Handles& handles) {
    const auto is_shown = [&](const core::ColumnSet& key) { return key.subset_of(output_of(*node_)); };
    return core::wrap_lists(filter_list(keys_of(*node_), is_shown), handles);
  });
}

bool Operator::may_be_null(const Expression& expression) const {
  return core::reading(*this, [&](const Handles& handles) {
    return core::may_be_null(*handles.expr_of(expression), not_null_columns(*node_));
  });
}

double Operator::estimated_rows() const {
  return core::reading(*this, [&](const Handles& handles) { return estimate_rows(*node_, handles.query()); });
}

double Operator::estimated_distinct(const Expression& expression) const {
  return core::reading(*this, [&](const Handles& handles) {
    const core::Expr* value = handles.plain(expression);
    core::require_of_caller(value->columns.subset_of(output_of(*node_)),
                            "the operator lacks a column that the expression reads");
    return estimate_distinct(*value, *node_, handles.query()).present;
  });
}

}  // namespace tufa
