#include <algorithm>
#include <unordered_map>

#include "binder/bind.h"
#include "binder/built.h"
#include "binder/conversion.h"
#include "binder/hints.h"
#include "plan/build.h"

// Everything that is a query but SELECT itself: VALUES, set operations, and their ORDER BY.
namespace tufa::core {
namespace {

void check_width(size_t width, size_t expected, Span span, std::string_view what) {
  if (width == expected) return;
  fail(Code::InvalidQuery, span, format("this {} has {} columns, but the first has {}", what, width, expected));
}

struct Branch {
  const Node* plan;
  Vec<const Expr*> values;
};

// Converts each column to its common type, and returns new columns of those types.
Columns unify_branches(Vec<Branch>& branches, List<Name> names, std::string_view what, Span span, Query& query) {
  Vec<ColumnId> columns;
  Vec<const Expr*> values(branches.size(), nullptr);
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t k = 0; k < branches.size(); ++k) values[k] = branches[k].values[i];
    const Type type = unify(values, what, query, span);
    for (size_t k = 0; k < branches.size(); ++k) branches[k].values[i] = values[k];
    columns.push_back(query.add_column({names[i].text, type}));
  }
  return columns.list();
}

SetOp* combine(Vec<Branch>& branches, Columns columns, bool reuses_columns, Query& query) {
  Vec<const Node*> inputs;
  Vec<Columns> sources;
  for (const Branch& branch : branches) {
    Vec<Computed> computed;
    Vec<ColumnId> ids;
    for (const Expr* value : branch.values) {
      const bool is_ready = reuses_columns && value->is_column();
      ids.push_back(is_ready ? value->id : query.copy_column(columns[ids.size()]));
      if (!is_ready) computed.push_back({ids.back(), value});
    }
    inputs.push_back(make_project(branch.plan, computed.list()));
    sources.push_back(ids.list());
  }
  auto* set_op = make_node<SetOp>(inputs.list());
  set_op->columns = columns;
  set_op->sources = sources.list();
  return set_op;
}

List<OutputColumn> named(List<Name> names, Columns columns) {
  Vec<OutputColumn> output;
  for (size_t i = 0; i < names.size(); ++i) output.push_back({names[i], columns[i]});
  return output.list();
}

Bound bind_values(const ast::Query& syntax, Scope scope) {
  Block block(scope, Clause::Values);
  Vec<Branch> rows;
  const Node* one_row = make_one_row();
  bool is_constant = true;
  for (const ast::Expr* const& row : syntax.rows) {
    // In VALUES (ROW(1, 2)), the parentheses are the row, and it has one column.
    const bool is_row =
        !row->in_parentheses &&
        ((row->kind == ast::Expr::Kind::Operator && row->op == Op::Row) ||
         (row->kind == ast::Expr::Kind::Call && row->call->name.name.is("ROW") && row->call->schema.empty()));
    if (is_row && row->kind == ast::Expr::Kind::Call) check_plain(*row);
    const ast::Exprs items = is_row ? row->args : ast::Exprs(&row, 1);
    Vec<const Expr*> values =
        &syntax == scope.binding.inserted_values ? bind_inserted_row(items, block) : bind_all(items, block);
    if (values.empty()) fail(Code::Syntax, row->span, "a row needs a value");
    if (!rows.empty()) check_width(values.size(), rows[0].values.size(), row->span, "row");
    is_constant &= columns_of(values.list()).empty();
    rows.push_back({apply_steps(one_row, block.pending), std::move(values)});
  }
  Vec<Name> names;
  for (size_t i = 0; i < rows[0].values.size(); ++i) names.push_back(Name(unnamed_column(i)));
  const Columns columns = unify_branches(rows, names.list(), "the values of a column", syntax.span, block.query);
  // Their columns may be an outer query's, which a set operation cannot take as its own.
  if (!is_constant) return {combine(rows, columns, false, block.query), named(names.list(), columns)};
  auto* values = make_node<Values>();
  Vec<Exprs> lists;
  for (const Branch& row : rows) lists.push_back(row.values.list());
  values->columns = columns;
  values->rows = lists.list();
  return {values, named(names.list(), columns)};
}

Vec<Branch> match_by_position(const ast::Query& syntax, Vec<Name>& names, Scope scope) {
  Vec<Branch> branches;
  for (const ast::Query* operand : syntax.operands) {
    const Bound bound = bind_query(*operand, scope);
    if (!branches.empty()) check_width(bound.columns.size(), names.size(), operand->span, "query");
    Branch branch{bound.plan};
    for (const OutputColumn& column : bound.columns) {
      branch.values.push_back(scope.binding.query.reference(column.id));
      if (branches.empty()) names.push_back(column.name);
    }
    branches.push_back(std::move(branch));
  }
  return branches;
}

// The columns come in the order of their first appearance, and are NULL for a branch that lacks them.
Vec<Branch> match_by_name(const ast::Query& syntax, Vec<Name>& names, Scope scope) {
  const Expr* const absent = make_null({});
  const auto is_unnamed = [](const Name& name) { return name.text.starts_with("EXPR$"); };
  std::unordered_map<Name, size_t, NameHash> positions;
  Vec<Branch> branches;
  for (const ast::Query* operand : syntax.operands) {
    const Bound bound = bind_query(*operand, scope);
    const bool follows_unnamed = std::ranges::any_of(names, is_unnamed);
    Branch branch{bound.plan};
    for (const OutputColumn& column : bound.columns) {
      if (follows_unnamed && is_unnamed(column.name))
        refuse(operand->span, "UNION BY NAME of two queries with unnamed columns", "give each column an alias");
      const auto [entry, is_new] = positions.try_emplace(column.name, names.size());
      if (is_new) names.push_back(column.name);
      branch.values.resize(names.size(), absent);
      if (std::exchange(branch.values[entry->second], scope.binding.query.reference(column.id)) == absent) continue;
      fail(Code::DuplicateName, operand->span,
           format("this query has two columns named {}, so BY NAME cannot match them", excerpt(column.name.text)));
    }
    branches.push_back(std::move(branch));
  }
  for (Branch& branch : branches) branch.values.resize(names.size(), absent);
  return branches;
}

Bound bind_set_operation(const ast::Query& syntax, Scope scope) {
  Query& query = scope.binding.query;
  Vec<Name> names;
  Vec<Branch> branches = syntax.by_name ? match_by_name(syntax, names, scope) : match_by_position(syntax, names, scope);
  const Columns columns = unify_branches(branches, names.list(), "columns of this set operation", syntax.span, query);
  SetOp* set_op = combine(branches, columns, true, query);
  if (syntax.kind == ast::Query::Kind::Union) {
    return {syntax.all ? set_op : make_aggregate(set_op, columns), named(names.list(), columns)};
  }
  set_op->type = syntax.kind == ast::Query::Kind::Intersect ? SetOp::Type::Intersect : SetOp::Type::Except;
  set_op->all = syntax.all;
  // A hint for the operation is written in one of its branches.
  const Node* plan = set_op;
  for (const ast::Query* operand : syntax.operands) {
    const List<ast::Hint> hints =
        operand->kind == ast::Query::Kind::Select ? operand->select->hints : List<ast::Hint>();
    const auto is_for_it = [](const ast::Hint& hint) { return hint.name.is("setOpOptions"); };
    if (!hints.empty()) plan = with_hints(plan, filter_list(hints, is_for_it), {}, syntax.span, query);
  }
  return {plan, named(names.list(), columns)};
}

// Here ORDER BY sees the query's own columns, and nothing that they were made from.
void order_output(const ast::Query& syntax, Bound& bound, Scope scope) {
  Block block(scope, Clause::OrderBy);
  block.visible = keep({make<Relation>(bound.columns)});
  for (const OutputColumn& column : bound.columns) block.items.push_back({.name = column.name, .id = column.id});
  bound.order = bind_order(syntax.order, block);
  if (!block.aggregates.empty()) {
    fail(Code::Grouping, block.aggregates[0].span, "an aggregate cannot order a set operation or VALUES",
         "select it, and order by its name or position");
  }
  bound.plan = apply_steps(build_windows(bound.plan, block), block.pending);
}

Bound bind_body(const ast::Query& syntax, Scope scope) {
  if (syntax.kind == ast::Query::Kind::Select) return bind_select(syntax, scope);
  if (syntax.kind == ast::Query::Kind::Built) return bind_built_query(syntax, scope);
  Bound bound = syntax.kind == ast::Query::Kind::Values   ? bind_values(syntax, scope)
                : syntax.kind == ast::Query::Kind::Nested ? bind_query(*syntax.operands[0], scope)
                                                          : bind_set_operation(syntax, scope);
  if (!syntax.order.empty()) order_output(syntax, bound, scope);
  return bound;
}

}  // namespace

Bound bind_query(const ast::Query& syntax, Scope scope) {
  Workspace::check_stack();
  if (!syntax.with.empty()) scope.named = define_with_clauses(syntax.with, scope);
  Bound bound = bind_body(syntax, scope);
  bound.plan = bind_limit(syntax, bound.plan, bound.order, scope);
  check_depth(*bound.plan, syntax.span, scope.binding.query);
  scope.binding.query_plans.push_back(bound.plan);
  return bound;
}

void check_depth(const Node& plan, Span span, const Query& query) {
  if (plan.depth <= query.options.plan_depth) return;
  fail(Code::LimitExceeded, span, format("the plan is more than {} operators deep", query.options.plan_depth),
       "the setting query.max.plan.depth is the limit");
}

Relation* as_relation(Bound& bound, const ast::Alias& alias, Query& query) {
  // A grouping set may keep one of two equal columns and not the other.
  ColumnSet seen;
  Vec<Computed> copies;
  auto* relation = make<Relation>(bound.columns);
  relation->apply(alias);
  for (size_t i = 0; i < bound.columns.size(); ++i) {
    const ColumnId id = bound.columns[i].id;
    if (seen.contains(id)) {
      copies.push_back({query.copy_column(id), query.reference(id)});
      relation->replace_id(i, copies.back().id);
    }
    seen.add(id);
    if (query.column(id).source == nullptr)
      query.rename_column(relation->id(i), relation->column_name(i).text, relation->name.text);
  }
  bound.plan = make_project(bound.plan, copies.list());
  return relation;
}

std::string_view unnamed_column(size_t position) {
  constexpr std::string_view first[] = {"EXPR$0", "EXPR$1", "EXPR$2", "EXPR$3", "EXPR$4", "EXPR$5"};
  return position < std::size(first) ? first[position] : keep(format("EXPR${}", position));
}

}  // namespace tufa::core
