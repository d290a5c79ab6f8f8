#include "binder/bind.h"
#include "binder/conversion.h"
#include "extensions/calls.h"
#include "plan/build.h"
#include "plan/properties.h"
#include "plan/rename.h"
#include "plan/traverse.h"

// What a rule can do beyond building.
namespace tufa::core {
namespace {

using Replace = std::function<std::optional<Expression>(const Expression&)>;

const Expr* replace_parts(const Expr* expr, const Replace& replace, const Handles& handles) {
  Workspace::check_stack();
  const Expr* inner =
      with_args(*expr, map_list(expr->args, [&](const Expr* arg) { return replace_parts(arg, replace, handles); }));
  const std::optional<Expression> replacement = replace(handles.wrap(inner));
  if (!replacement) return inner;
  const Expr* result = handles.plain(*replacement);
  if (result->op == Op::Null) result = make_null(expr->type);
  require_of_caller(same_representation(result->type, expr->type), "a replacement has another type");
  return result;
}

std::string item_text(const Value& item, Type type) {
  const std::string text = to_string(item, type);
  return text.find(',') != std::string::npos || text.starts_with('\'') ? quote(text, '\'') : text;
}

// A constant after the first argument may tune the call, so only other changes keep what is known about it.
bool is_same_function(const FunctionCall& call, const Call& original, const Handles& handles) {
  if (!equal_ignoring_case(call.function, original.function->name) || original.function->is_ordered_set ||
      call.args.size() != original.args.size() || call.distinct != original.distinct || !call.order.empty() ||
      !original.order.empty())
    return false;
  const Exprs args = handles.plain(call.args);
  return args.empty() || (same_representation(args[0]->type, original.args[0]->type) &&
                          std::ranges::equal(args.subspan(1), original.args.subspan(1)));
}

Call bind_rule_call(const FunctionCall& call, const Node& node, const Handles& handles) {
  Query& query = handles.query();
  const List<Call> known = calls_of(node);
  const auto original =
      call.column ? std::ranges::find(known, handles.column_of(*call.column), &Call::output) : known.end();
  require_of_caller(!call.column || original != known.end(),
                    "a call has a column that none of this operator's calls has");
  Building building(query);
  Block& block = building.block_over(Clause::Select, output_of(*node.input()));
  if (call.column && node.kind == Kind::Aggregate && is_same_function(call, *original, handles)) {
    Call changed = *original;
    if (const Exprs args = handles.plain(call.args); !std::ranges::equal(args, original->args)) changed.args = args;
    changed.filter = call.filter ? coerce_to_boolean(handles.plain(*call.filter), query, {}) : nullptr;
    changed.stands_for_key &= changed == *original;
    return changed;
  }
  const bool is_window = node.kind == Kind::Window;
  const ast::Expr& syntax = *syntax_of_call(call, is_window ? std::optional(ast::Exprs()) : std::nullopt, handles);
  const Expr* result = bind_expr(syntax, block);
  require_of_caller(result->is_column() && block.windows.size() + block.aggregates.size() == 1 &&
                        block.before_grouping.empty() && block.before_windows.empty(),
                    "this call needs other operators around it: make it with aggregate or window");
  Call bound = is_window ? block.windows[0].call : block.aggregates[0];
  if (!call.column) {
    if (!call.name.empty()) query.rename_column(bound.output, checked_name(call.name, query).text);
    return bound;
  }
  require_of_caller(result->type == query.column(original->output).type, "the new call has another type");
  require_of_caller(
      is_window || bound.function == original->function || handles.bench->rule->rule->changes_aggregate_functions,
      "it changes an aggregate function, and did not declare that");
  bound.output = original->output;
  if (bound.function == original->function) bound.approximation = original->approximation;
  return bound;
}

template <class AggregateOrWindow>
const Node* with_new_calls(const AggregateOrWindow& node, List<Call> calls) {
  AggregateOrWindow* copy = copy_node(node);
  copy->calls = calls;
  return copy;
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

std::string Rewriter::value_of(const Expression& literal) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    const core::Expr& expr = *handles.expr_of(literal);
    core::require_of_caller(expr.op == core::Op::Literal, "value_of takes a LITERAL");
    const core::Value value = handles.query().literals.pin(expr.id, "its value, which a rule read");
    if (!value.is_nested()) return to_string(value, expr.type);
    return core::join(value.items, ", ",
                      [&](const core::Value& item) { return core::item_text(item, expr.type.element()); });
  });
}

std::string Rewriter::name_of(const Expression& column) const {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    core::require_of_caller(handles.expr_of(column)->is_column(), "name_of takes a COLUMN");
    return std::string(handles.query().column(handles.expr_of(column)->id).name);
  });
}

Operator Rewriter::define(const Operator& input, const std::vector<ColumnValue>& columns) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    using namespace core;
    Query& query = handles.query();
    const Node* below = handles.node_of(input);
    const ColumnSet taken(columns_defined_in(*below));
    Building building(query);
    Block& block = building.block_over(Clause::Scalar, output_of(*below));
    Vec<Computed> computed;
    Vec<Renaming> renamings;
    for (const auto& [column, value] : columns) {
      const ColumnId id = handles.column_of(column);
      if (value == column) continue;
      const Type type = query.column(id).type;
      const Expr* bound = bind_beside(*handles.syntax_of(value), type, block);
      const std::optional<Type> common = is_string_literal(*bound) ? type : common_type(bound->type, type);
      if (!common || !same_representation(*common, type))
        fail(Code::TypeMismatch, {},
             format("{} is {}, and cannot be {}", excerpt(query.column(id).name), to_string(type),
                    to_string(bound->type)),
             "convert it with cast()");
      computed.push_back({id, coerce(bound, type, query, {})});
      if (!taken.contains(id)) continue;
      renamings.push_back({id, query.copy_column(id)});
      handles.bench->rule->may_add_nulls |=
          not_null_columns(*below).contains(id) && may_be_null(*computed.back().value, not_null_columns(*below));
    }
    const Node* plan = make_project(apply_steps(below, block.pending), computed.list());
    if (renamings.empty()) return handles.wrap(*plan);
    // The old columns get new ids everywhere, and then those that are defined here get theirs back.
    Project* renamed = copy_node(rename_everywhere(*plan, renamings.list(), query)->to<Project>());
    Vec<Computed> restored(renamed->computed);
    for (size_t i = 0; i < restored.size(); ++i) restored[i].id = computed[i].id;
    renamed->computed = restored.list();
    return handles.wrap(*renamed);
  });
}

Operator Rewriter::with_inputs(const Operator& node, const std::vector<Operator>& inputs) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    const core::Node& original = *handles.node_of(node);
    core::require_of_caller(inputs.size() == node.inputs().size(), "with_inputs cannot change the number of inputs");
    core::Vec<const core::Node*> nodes;
    for (const Operator& input : inputs) nodes.push_back(handles.node_of(input));
    return handles.wrap(std::ranges::equal(nodes, original.inputs) || inputs.empty()
                            ? original
                            : *core::with_inputs(original, nodes.list()));
  });
}

Operator Rewriter::with_conjuncts(const Operator& node, const std::vector<Expression>& conjuncts) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    const core::Node& original = *handles.node_of(node);
    core::require_of_caller(original.kind == core::Kind::Filter || original.kind == core::Kind::Join,
                            "with_conjuncts takes a Filter or a Join");
    return handles.wrap(*core::with_conjuncts(original, handles.plain(conjuncts)));
  });
}

Operator Rewriter::with_calls(const Operator& node, const std::vector<FunctionCall>& calls) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    using namespace core;
    const Node& original = *handles.node_of(node);
    require_of_caller(original.kind == Kind::Aggregate || original.kind == Kind::Window,
                      "with_calls takes an Aggregate or a Window");
    Vec<Call> bound;
    for (const FunctionCall& call : calls) bound.push_back(bind_rule_call(call, original, handles));
    return handles.wrap(original.kind == Kind::Window ? *with_new_calls(original.to<Window>(), bound.list())
                                                      : *with_new_calls(original.to<Aggregate>(), bound.list()));
  });
}

Operator Rewriter::with_function(const Operator& aggregate, size_t call, const std::string& function) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    using namespace core;
    Query& query = handles.query();
    require_of_caller(handles.bench->rule->rule->changes_aggregate_functions,
                      "it changes an aggregate function, and did not declare that");
    const auto* node = handles.node_of(aggregate)->as<Aggregate>();
    require_of_caller(node != nullptr && call < node->calls.size(), "with_function takes a call of an Aggregate");
    const List<const Function*> found = query.catalog->functions_named(function);
    require_of_caller(!found.empty() && found[0]->kind == Function::Kind::Aggregate,
                      format("there is no aggregate {}", function));
    Vec<Call> calls(node->calls);
    const ResolvedCall resolved = resolve_call(found, calls[call].args, {}, query);
    require_of_caller(resolved.type == query.column(calls[call].output).type, "the new function has another type");
    require_of_caller(query.workers_support(*resolved.function), "the workers do not support the new function");
    calls[call].function = resolved.function;
    calls[call].args = resolved.args;
    calls[call].approximation = nullptr;
    bind_tuning(calls[call], resolved.arguments);
    return handles.wrap(*with_new_calls(*node, calls.list()));
  });
}

Expression Rewriter::replace(const Expression& expression, const core::Replace& replace) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run(
      [&] { return handles.wrap(core::replace_parts(handles.plain(expression), replace, handles)); });
}

std::optional<Operator> Rewriter::replace_expressions(const Operator& node, const core::Replace& replace) {
  const core::Handles handles = core::Handles::of(*this);
  return handles.bench->run([&] {
    const core::Node* original = handles.node_of(node);
    const core::Node* result =
        map_exprs(*original, [&](const core::Expr* expr) { return core::replace_parts(expr, replace, handles); });
    return result == original ? std::nullopt : std::optional(handles.wrap(*result));
  });
}

std::optional<Operator> Rewriter::decline(const std::string& reason) {
  core::Handles::of(*this).bench->rule->decline(core::keep(reason));
  return std::nullopt;
}

}  // namespace tufa
