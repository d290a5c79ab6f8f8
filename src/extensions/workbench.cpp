#include "extensions/workbench.h"

#include "binder/bind.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "types/time_zone.h"

namespace tufa::core {
namespace {

void check_same_query(const std::shared_ptr<Workbench>& own, const std::shared_ptr<Workbench>& other) {
  require_of_caller(own == other, "this expression or operator belongs to another builder, or to an earlier call");
}

}  // namespace

void require_of_caller(bool holds, std::string_view message) {
  if (!holds) fail(Code::InvalidQuery, {}, message);
}

Name checked_name(const std::string& name, const Query& query) {
  check_utf8(name);
  require_of_caller(!name.empty(), "a name cannot be empty");
  Name kept(keep(name));
  kept.is_exact = query.options.exact_quoted_names;
  return kept;
}

Expression Handles::wrap(const Expr* expr, const ast::Expr* syntax) const {
  Expression handle;
  handle.bench_ = bench;
  handle.expr_ = expr->is_column() ? query().reference(expr->id) : expr;
  handle.syntax_ = syntax;
  return handle;
}

std::optional<Expression> Handles::wrap_optional(const Expr* expr) const {
  return expr != nullptr ? std::optional(wrap(expr)) : std::nullopt;
}

std::vector<Expression> Handles::wrap(Exprs exprs) const {
  std::vector<Expression> handles;
  handles.reserve(exprs.size());
  for (const Expr* expr : exprs) handles.push_back(wrap(expr));
  return handles;
}

std::vector<Expression> Handles::wrap(Columns columns) const {
  std::vector<Expression> handles;
  handles.reserve(columns.size());
  for (const ColumnId id : columns) handles.push_back(wrap(query().reference(id)));
  return handles;
}

Operator Handles::wrap(const Node& node) const {
  Operator handle;
  handle.bench_ = bench;
  handle.node_ = &node;
  return handle;
}

Operator Handles::wrap(const Bound& bound, const WriteTarget* write) const {
  if (bench->rule == nullptr) check_depth(*bound.plan, {}, query());
  Operator handle = wrap(*bound.plan);
  handle.relation_ = make<BuiltRelation>(BuiltRelation{bound, write});
  return handle;
}

const Expr* Handles::expr_of(const Expression& handle) const {
  check_same_query(bench, handle.bench_);
  return handle.expr_;
}

const Expr* Handles::plain(const Expression& handle) const {
  const Expr* expr = expr_of(handle);
  require_of_caller(
      handle.syntax_ == nullptr || handle.syntax_->kind == ast::Expr::Kind::Literal,
      "an expression that has a subquery, or repeats a volatile value, cannot stand here: project it first");
  return expr;
}

Exprs Handles::plain(const std::vector<Expression>& handles) const {
  Vec<const Expr*> exprs;
  for (const Expression& handle : handles) exprs.push_back(plain(handle));
  return exprs.list();
}

ColumnId Handles::column_of(const Expression& handle) const {
  require_of_caller(plain(handle)->is_column(), format("a column is needed here, not {}", name_of(*handle.expr_)));
  return handle.expr_->id;
}

const ast::Expr* Handles::syntax_of(const Expression& handle) const {
  const Expr* expr = expr_of(handle);
  if (handle.syntax_ != nullptr) return handle.syntax_;
  require_of_caller(expr->op != Op::Literal || !expr->type.is_nested(), "the list of an IN_SET can stand only in one");
  return as_syntax(expr, {});
}

ast::Exprs Handles::syntax_of(const std::vector<Expression>& handles) const {
  Vec<const ast::Expr*> all;
  for (const Expression& handle : handles) all.push_back(syntax_of(handle));
  return all.list();
}

BuiltRelation Handles::relation_of(const Operator& handle) const {
  check_same_query(bench, handle.bench_);
  if (handle.relation_ != nullptr) return *handle.relation_;
  const Node& node = *handle.node_;
  Vec<OutputColumn> columns;
  for (const ColumnId id : ordered_output(node)) columns.push_back({Name(query().column(id).name), id});
  return {{&node, columns.list(), node.kind == Kind::Sort ? node.to<Sort>().keys : List<SortKey>()}};
}

Bound Handles::bound_of(const Operator& handle) const {
  node_of(handle);
  return relation_of(handle).bound;
}

const Node* Handles::node_of(const Operator& handle) const {
  check_same_query(bench, handle.bench_);
  require_of_caller(handle.relation_ == nullptr || handle.relation_->write == nullptr, "a write can only be planned");
  return handle.node_;
}

Building::Building(Query& query, Meaning meaning)
    : binding{.query = query,
              .catalog = *query.catalog,
              .clock_has_zone = !is_utc(query.options.time_zone),
              .is_building = true},
      options_(query.options) {
  if (meaning == Meaning::Standard) query.options.dialect = InputDialect::Standard;
}

Block& Building::block_over(Clause clause, const ColumnSet& columns) {
  Block& block = *make<Block>(scope(), clause);
  block.built_input = make<ColumnSet>(columns);
  return block;
}

Block& Building::block(Clause clause, std::initializer_list<Bound> inputs) {
  ColumnSet all;
  ColumnSet shown;
  for (const Bound& input : inputs) {
    all |= output_of(*input.plan);
    for (const OutputColumn& column : input.columns) shown.add(column.id);
    for (const SortKey& key : input.order) shown |= key.value->columns;
  }
  Block& block = block_over(clause, all);
  block.built_hidden = make<ColumnSet>(all - shown);
  return block;
}

}  // namespace tufa::core
