#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/build.h"
#include "plan/guards.h"
#include "plan/keys.h"

namespace tufa::core {
namespace {

using Syntax = ast::Expr::Kind;

bool is_operator(const ast::Expr& syntax, Op op) { return syntax.kind == Syntax::Operator && syntax.op == op; }

int64_t probe_at_most_one(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].exact <= 1 ? 1 : 0;
}

// Only whether there are rows matters, not what is in them.
const Node* bind_rows(const ast::Query& syntax, Block& block) {
  const Node* plan = bind_query(syntax, block.inner_scope()).plan;
  while (plan->kind == Kind::Project) plan = plan->input();
  return plan;
}

const Expr* any_row(const Node* plan, Block& block) {
  const Call count = block.query.call("COUNT", TypeId::BigInt);
  block.add_subquery(JoinType::Inner, make_aggregate(plan, {}, keep({count})));
  return make_test(Op::Greater, {block.query.reference(count.output), block.query.integer(0)});
}

// x op ALL q is NOT (x opposite ANY q), so both come down to whether `test` holds for any row.
struct Search {
  const Node* plan;
  const Expr* test;
};

Search bind_search(const ast::Expr& syntax, Block& block) {
  const Expr* value = block.evaluated_once(bind_expr(*syntax.args[0], block));
  // A STRUCT is one value, where (a, b) is a list of operands.
  const bool is_list = value->op == Op::Row && !value->type.is_struct();
  // A scalar subquery on the left must check its row count for each outer row, even if the right side is empty.
  if (value->checks_rows && !is_list) value = block.query.reference(block.as_column(value, "value", syntax.span));
  value = block.over_groups(value);
  const Bound bound = bind_query(*syntax.query, block.inner_scope());
  Vec<const Expr*> columns;
  for (const OutputColumn& column : bound.columns) columns.push_back(block.query.reference(column.id));
  if (ClauseObserver* observer = clause_observer_of(block)) observer->search(syntax, bound);
  const size_t width = is_list ? value->args.size() : 1;
  if (columns.size() != width && !(columns.size() == 1 && columns[0]->type.is(TypeId::Row)) &&
      !(value->type.is(TypeId::Row) && width == 1)) {
    fail(Code::InvalidQuery, syntax.query->span,
         format("this subquery has {} columns, where {} are compared", columns.size(), width));
  }
  const bool is_one_value = columns.size() == 1 && (!is_list || width > 1 || columns[0]->type.is(TypeId::Row));
  const Expr* other = is_one_value ? columns[0] : make_row(columns.list(), syntax.span);
  // As in DuckDB, the two sides take the type that a UNION would give them.
  return {bound.plan,
          comparison(syntax.all ? negated(syntax.op) : syntax.op, value, other, syntax.span, block, Purpose::Hold)};
}

bool is_search(const ast::Expr& syntax) { return syntax.kind == Syntax::Quantified && syntax.query != nullptr; }

// Where only TRUE keeps a row, NULL may pass for FALSE, and IN needs no count of NULLs.
const Expr* bind_predicate(const ast::Expr& syntax, Block& block) {
  Workspace::check_stack();
  if (is_search(syntax) && !syntax.all && syntax.op == Op::Equal) {
    const Search search = bind_search(syntax, block);
    return any_row(make_filter(search.plan, conjuncts_of(search.test)), block);
  }
  if (!is_operator(syntax, Op::And) && !is_operator(syntax, Op::Or)) {
    return coerce_to_boolean(bind_expr(syntax, block), block.query, syntax.span);
  }
  Vec<const Expr*> args;
  args.reserve(syntax.args.size());
  for (const ast::Expr* arg : syntax.args) args.push_back(bind_predicate(*arg, block));
  return make_expr(syntax.op, TypeId::Boolean, args.list());
}

// True where the conjunct became a semi-join or an anti-join.
bool bind_as_join(const ast::Expr* syntax, Block& block) {
  bool is_negated = false;
  for (; is_operator(*syntax, Op::Not); syntax = syntax->args[0]) is_negated = !is_negated;
  if (syntax->kind == Syntax::Exists) {
    block.add_subquery(is_negated ? JoinType::Anti : JoinType::Semi, bind_rows(*syntax->query, block));
  } else if (is_search(*syntax)) {
    const Search search = bind_search(*syntax, block);
    if (is_negated == syntax->all) {
      block.add_subquery(JoinType::Semi, search.plan, conjuncts_of(search.test));
    } else {
      // NOT IN is true only if every comparison is false: an unknown one drops the row as a true one does.
      const auto is_not_false = [](const Expr* test) { return make_not(make_test(Op::IsFalse, {test})); };
      block.add_subquery(JoinType::Anti, search.plan, map_list(conjuncts_of(search.test), is_not_false));
    }
  }
  return syntax->kind == Syntax::Exists || is_search(*syntax);
}

void bind_conjuncts(const ast::Expr& syntax, Vec<const Expr*>& plain, Vec<const Expr*>& rest, Block& block) {
  Workspace::check_stack();
  if (is_operator(syntax, Op::And)) {
    for (const ast::Expr* arg : syntax.args) bind_conjuncts(*arg, plain, rest, block);
    return;
  }
  const size_t steps = block.pending.size();
  if (bind_as_join(&syntax, block)) return;
  const Expr* conjunct = block.over_groups(bind_predicate(syntax, block));
  // A conjunct that can fail is evaluated after the subqueries written before it, unless it may be the key of a join.
  const bool waits =
      block.pending.size() != steps || (steps > 0 && conjunct->needs_guard && !may_be_join_key(*conjunct));
  add_conjuncts(waits ? rest : plain, conjunct);
}

}  // namespace

bool has_at_most_one_row(const Node* plan, Query& query) {
  if (is_unique_on(*plan, {})) return true;
  while (plan->kind == Kind::Project || plan->kind == Kind::Filter) plan = plan->input();
  const Expr* limit = plan->kind == Kind::Sort ? plan->to<Sort>().limit : nullptr;
  return limit != nullptr && limit->op == Op::Literal &&
         query.literals.observe(probe_at_most_one, {&limit->id, 1}, "whether it is above one") != 0;
}

const Expr* bind_scalar_subquery(const ast::Expr& syntax, Block& block, bool may_be_row) {
  Query& query = block.query;
  const Bound bound = bind_query(*syntax.query, block.inner_scope());
  if (bound.columns.size() > 1 && !may_be_row) {
    fail(Code::InvalidQuery, syntax.span,
         format("this subquery has {} columns, where one value is needed", bound.columns.size()));
  }
  Vec<const Expr*> values;
  for (const OutputColumn& column : bound.columns) values.push_back(query.reference(column.id));
  if (has_exactly_one_row(*bound.plan)) {
    block.add_subquery(JoinType::Inner, bound.plan);
  } else if (has_at_most_one_row(bound.plan, query)) {
    block.add_subquery(JoinType::Left, bound.plan);
  } else {
    Vec<Call> calls;
    calls.push_back(query.call("COUNT", TypeId::BigInt));
    for (const Expr*& value : values) {
      calls.push_back(query.call("ANY_VALUE", value->type, {value}));
      value = make_expr(Op::SingleRow, value->type,
                        {query.reference(calls.back().output), query.reference(calls[0].output)});
    }
    block.add_subquery(JoinType::Inner, make_aggregate(bound.plan, {}, calls.list()));
  }
  return values.size() == 1 ? values[0] : make_row(values.list(), syntax.span);
}

const Expr* bind_exists(const ast::Expr& syntax, Block& block) {
  return any_row(bind_rows(*syntax.query, block), block);
}

const Expr* mark_any(const Node* plan, const Expr* test, Block& block) {
  const ColumnId mark = block.query.add_column({"found", TypeId::Boolean});
  block.add_subquery(JoinType::Mark, plan, conjuncts_of(test), mark);
  return block.query.reference(mark);
}

const Expr* bind_quantified(const ast::Expr& syntax, Block& block) {
  const Search search = bind_search(syntax, block);
  const Expr* any = mark_any(search.plan, search.test, block);
  return syntax.all ? make_not(any) : any;
}

Condition bind_condition(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> plain;
  Vec<const Expr*> rest;
  bind_conjuncts(syntax, plain, rest, block);
  if (ClauseObserver* observer = clause_observer_of(block))
    observer->condition(syntax, concat(plain.list(), rest.list()), block.pending.list());
  return {plain.list(), std::exchange(block.pending, {}), rest.list()};
}

const Node* apply_condition(const Node* plan, Condition& condition) {
  return make_filter(apply_steps(make_filter(plan, condition.plain), condition.steps), condition.rest);
}

}  // namespace tufa::core
