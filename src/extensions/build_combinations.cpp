#include "binder/bind.h"
#include "extensions/workbench.h"
#include "plan/build.h"
#include "plan/properties.h"
#include "plan/rename.h"
#include "planner/api/definitions.h"

// A builder's operators over several inputs. A column is made in only one place of a plan, so these must not share a
// part.
namespace tufa::core {
namespace {

// Adds the columns that the plan makes to `defined`. False, and no change, if it has some already.
bool add_if_apart(const Node& plan, ColumnSet& defined) {
  const ColumnSet own(columns_defined_in(plan));
  if (own.intersects(defined)) return false;
  defined |= own;
  return true;
}

void require_apart(Nodes inputs) {
  ColumnSet defined;
  for (const Node* input : inputs) {
    if (!add_if_apart(*input, defined))
      fail(Code::DuplicateName, {}, "two inputs have a part in common, so its columns would be ambiguous",
           "make one from a copy()");
  }
}

// A right-sided join is a left-sided one with its inputs exchanged.
std::pair<JoinType, bool> left_sided(view::JoinType type) {
  switch (type) {
    case view::JoinType::Inner: return {JoinType::Inner, false};
    case view::JoinType::Left: return {JoinType::Left, false};
    case view::JoinType::Full: return {JoinType::Full, false};
    case view::JoinType::Semi: return {JoinType::Semi, false};
    case view::JoinType::Anti: return {JoinType::Anti, false};
    case view::JoinType::Right: return {JoinType::Left, true};
    case view::JoinType::RightSemi: return {JoinType::Semi, true};
    case view::JoinType::RightAnti: break;
  }
  return {JoinType::Anti, true};
}

Columns input_columns(const std::vector<Expression>& columns, const Node& input, std::string_view what,
                      const Handles& handles) {
  Vec<ColumnId> ids;
  for (const Expression& column : columns) ids.push_back(handles.column_of(column));
  require_of_caller(ColumnSet(ids.list()).subset_of(output_of(input)), format("{} must be columns of its input", what));
  return ids.list();
}

List<Columns> hash_keys(const CustomOperator& definition, Nodes inputs, const Handles& handles) {
  const bool is_hashed = definition.needs == CustomOperator::Needs::Hashed;
  require_of_caller(definition.keys.size() == (is_hashed ? inputs.size() : 0) && (!is_hashed || !inputs.empty()),
                    "an operator has keys for each input if it needs them hashed, and otherwise none");
  const auto type_of = [&](ColumnId id) { return handles.query().column(id).type; };
  Vec<Columns> keys;
  for (const std::vector<Expression>& own : definition.keys) {
    keys.push_back(input_columns(own, *inputs[keys.size()], "an operator's keys", handles));
    if (own.empty() || !std::ranges::equal(keys.back(), keys[0], same_representation, type_of, type_of) ||
        !std::ranges::all_of(keys.back(), is_hashable, type_of))
      fail(Code::TypeMismatch, {}, "the inputs need keys of the same types, which can be hashed");
  }
  return keys.list();
}

CustomTraits* declared_traits(const CustomOperator& definition) {
  using Needs = CustomOperator::Needs;
  check_plain_word(definition.name, Code::InvalidQuery);
  check_utf8(definition.payload);
  require_of_caller(!definition.passes_input || !definition.inputs.empty(),
                    "an operator without inputs cannot pass one on");
  require_of_caller(definition.passes_input || (definition.filters_pass.empty() && !definition.limits_pass),
                    "filters and limits can pass only an operator that passes its input");
  require_of_caller(definition.rows.value_or(0) >= 0 && definition.rows_per_input_row >= 0 &&
                        definition.memory_bytes.value_or(0) >= 0,
                    "an operator's rows and memory cannot be negative");
  return make<CustomTraits>(CustomTraits{.name = keep(definition.name),
                                         .payload = keep(definition.payload),
                                         .passes_input = definition.passes_input,
                                         .passes_limits = definition.limits_pass,
                                         .needs = definition.needs == Needs::Hashed     ? CustomTraits::Needs::Hashed
                                                  : definition.needs == Needs::Anywhere ? CustomTraits::Needs::Anywhere
                                                                                        : CustomTraits::Needs::OnePlace,
                                         .rows = definition.rows,
                                         .rows_per_input_row = definition.rows_per_input_row,
                                         .memory_bytes = definition.memory_bytes});
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Operator Builder::join(const Operator& left, const Operator& right, const std::vector<Expression>& conjuncts,
                       view::JoinType type) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    const auto [kind, is_mirrored] = left_sided(type);
    const Bound first = handles.bound_of(is_mirrored ? right : left);
    const Bound second = handles.bound_of(is_mirrored ? left : right);
    require_apart({{first.plan, second.plan}});
    const bool is_lateral = outer_columns(*second.plan).intersects(output_of(*first.plan));
    require_of_caller(
        !outer_columns(*first.plan).intersects(output_of(*second.plan)) && !(is_lateral && kind == JoinType::Full),
        "only an input whose unmatched rows are dropped can read the other's columns");
    Building building(handles.query());
    const ast::Expr all{.kind = ast::Expr::Kind::Operator, .op = Op::And, .args = handles.syntax_of(conjuncts)};
    Condition on = bind_condition(all, building.block(Clause::On, {first, second}));
    if (!on.steps.empty() && kind == JoinType::Full) refuse({}, "a subquery in the condition of a built FULL join");
    const Node* plan = !on.steps.empty() ? join_laterally(kind, first.plan, second.plan, on)
                       : is_lateral      ? make_apply(kind, first.plan, second.plan, concat(on.plain, on.rest))
                                         : make_join(kind, first.plan, second.plan, concat(on.plain, on.rest));
    if (!yields_right_columns(kind)) return handles.wrap(Bound{plan, first.columns});
    return handles.wrap(
        Bound{plan, is_mirrored ? concat(second.columns, first.columns) : concat(first.columns, second.columns)});
  });
}

Operator Builder::set_operation(view::SetOpType type, const std::vector<Operator>& inputs, bool all) {
  return bench_->run([&] {
    using namespace core;
    using Syntax = ast::Query::Kind;
    const Handles handles{bench_};
    require_of_caller(inputs.size() >= 2, "a set operation needs two inputs");
    const Syntax kind = type == view::SetOpType::Union       ? Syntax::Union
                        : type == view::SetOpType::Intersect ? Syntax::Intersect
                                                             : Syntax::Except;
    ast::Query syntax{.kind = kind, .all = all};
    ColumnSet defined;
    for (const Operator& input : inputs) {
      const Bound bound = handles.bound_of(input);
      require_of_caller(!bound.columns.empty(), "an input of a set operation needs a column");
      // Its columns go by their places, so a copy does as well.
      syntax.operands.push_back(as_syntax(bound, !add_if_apart(*bound.plan, defined)));
    }
    Building building(handles.query());
    return handles.wrap(bind_query(syntax, building.scope()));
  });
}

Operator Builder::recursion(const Operator& first, const std::function<Operator(const Operator& last)>& step,
                            bool all) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    const Bound start = handles.bound_of(first);
    require_of_caller(step && !start.columns.empty(), "a recursion needs a column and a step");
    const auto build_step = [&](Scope scope) {
      return handles.bound_of(step(handles.wrap(read_working_table(*scope.named, handles.query()))));
    };
    const auto apart = [&](Scope scope) {
      const Bound bound = build_step(scope);
      ColumnSet defined(columns_defined_in(*start.plan));
      return add_if_apart(*bound.plan, defined) ? bound : copy_of(bound, handles.query());
    };
    const FunctionRef<Bound(Scope)> make_step = apart;
    ast::Query syntax{.kind = ast::Query::Kind::Union, .all = all};
    syntax.operands.push_back(make<BuiltQuery>(BuiltQuery{{.kind = ast::Query::Kind::Built}, &make_step}));
    // The step may scan a view.
    Building building(handles.query(), Building::Meaning::OfTheDialect);
    return handles.wrap(bind_rounds(syntax, *as_syntax(start, false), {}, building.scope()));
  });
}

Operator Builder::custom(const CustomOperator& definition) {
  return bench_->run([&] {
    using namespace core;
    const Handles handles{bench_};
    CustomTraits* traits = declared_traits(definition);
    Vec<const Node*> inputs;
    for (const Operator& input : definition.inputs) inputs.push_back(handles.node_of(input));
    require_apart(inputs.list());
    auto* node = make_node<Custom>(inputs.list());
    node->traits = traits;
    node->args = handles.plain(definition.args);
    node->keys = hash_keys(definition, inputs.list(), handles);
    Vec<OutputColumn> shown;
    if (traits->passes_input) {
      node->filterable = ColumnSet(input_columns(definition.filters_pass, *inputs[0], "filters_pass", handles));
      shown.append(handles.bound_of(definition.inputs[0]).columns);
    }
    Vec<ColumnId> own;
    for (const TableColumn& column : typed_columns(definition.columns)) {
      if (column.not_null) traits->not_null.add(static_cast<uint32_t>(own.size()));
      own.push_back(handles.query().add_column({column.name.text, column.type}));
      shown.push_back({column.name, own.back()});
    }
    node->columns = own.list();
    return handles.wrap(Bound{node, shown.list()});
  });
}

}  // namespace tufa
