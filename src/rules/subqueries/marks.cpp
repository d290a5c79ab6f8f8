#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "rules/builtin.h"

// Computes the three-valued results of IN, ANY and ALL with plain joins and aggregates, in place of a mark join.
namespace tufa::core {
namespace {

const Expr* is_positive(const Call& count, Query& query) {
  return make_test(Op::Greater, {query.reference(count.output), query.integer(0)});
}

// `outer` op `inner`, where only `inner` reads the subquery.
struct Comparison {
  Op op;
  const Expr* outer;
  const Expr* inner;
};

std::optional<Comparison> as_comparison(const Expr& test, const ColumnSet& inner_columns) {
  if (!is_comparison(test.op) || !test.is_movable() || test.arg(0).type.is_nested()) return std::nullopt;
  for (const size_t outer : {0, 1}) {
    const Expr* inner = test.args[1 - outer];
    if (!test.arg(outer).columns.intersects(inner_columns) && inner->columns.subset_of(inner_columns)) {
      return Comparison{outer == 0 ? test.op : mirrored(test.op), test.args[outer], inner};
    }
  }
  return std::nullopt;
}

// The comparison is NULL for some row where there are rows and `outer` is NULL, or one of their values is.
struct NullCheck {
  List<Call> counts;
  const Expr* some_unknown;
};

NullCheck check_nulls(const Expr* outer, const Expr* inner, Query& query) {
  const Call rows = query.call("COUNT", TypeId::BigInt);
  const Call values = query.call("COUNT", TypeId::BigInt, {inner});
  const Expr* has_null = make_test(Op::Greater, {query.reference(rows.output), query.reference(values.output)});
  return {
      keep({rows, values}),
      make_test(Op::Or, {has_null, make_test(Op::And, {is_positive(rows, query), make_test(Op::IsNull, {outer})})})};
}

// Two readers of `plan`, and `value` as the second sees it.
struct ReadTwice {
  const Node* first;
  const Node* second;
  const Expr* value;
};

ReadTwice read_twice(const Node* plan, const Expr* value, Query& query) {
  Shared* shared = query.share(plan, output_of(*plan).list(), "subquery");
  const SharedScan* again = query.read_shared(shared, value->columns.list());
  const auto renamed = [&](ColumnId id) {
    return query.reference(again->columns[std::ranges::find(again->sources, id) - again->sources.begin()]);
  };
  return {Query::read_shared(shared), again, substitute(value, value->columns, renamed)};
}

const Node* join_scalar_aggregate(const Node* left, const Node* rows, List<Call> calls) {
  return make_apply(JoinType::Inner, left, make_aggregate(rows, {}, calls));
}

const Node* with_mark(const Node* input, const Apply& apply, const Expr* found, const Expr* unknown) {
  const Expr* mark = make_expr(Op::Case, TypeId::Boolean,
                               {found, make_truth(true), unknown, make_null(TypeId::Boolean), make_truth(false)});
  return make_project(input, keep({Computed{apply.marks[0], mark}}));
}

// x < ANY q holds just where x < MAX(q), and x <> ANY q where x differs from either end.
const Node* mark_by_extremes(const Apply& apply, const Comparison& test, Query& query) {
  Vec<Call> calls;
  Vec<const Expr*> found;
  for (const int order : {-1, 1}) {
    if (!holds(test.op, order)) continue;
    calls.push_back(query.call(order < 0 ? "MAX" : "MIN", test.inner->type, {test.inner}));
    found.push_back(make_test(test.op, {test.outer, query.reference(calls.back().output)}));
  }
  const NullCheck nulls = check_nulls(test.outer, test.inner, query);
  calls.append(nulls.counts);
  return with_mark(join_scalar_aggregate(apply.left(), apply.right(), calls.list()), apply, make_or(found.list()),
                   nulls.some_unknown);
}

// Counting the matches is a join on equality. NULLs are counted apart, once.
const Node* mark_by_lookup(const Apply& apply, const Comparison& test, Query& query) {
  const ReadTwice rows = read_twice(apply.right(), test.inner, query);
  const Call matches = query.call("COUNT", TypeId::BigInt);
  const NullCheck nulls = check_nulls(test.outer, rows.value, query);
  const Node* counted = join_scalar_aggregate(apply.left(), make_filter(rows.first, apply.conjuncts), keep({matches}));
  return with_mark(join_scalar_aggregate(counted, rows.second, nulls.counts), apply, is_positive(matches, query),
                   nulls.some_unknown);
}

}  // namespace

Rewrite lower_mark(const Node& node, RuleContext& cx) {
  const auto& apply = node.to<Apply>();
  if (apply.type != JoinType::Mark) return no_match;
  Query& query = cx.query;
  const Expr* test = make_and(apply.conjuncts);
  const std::optional<Comparison> comparison = as_comparison(*test, output_of(*apply.right()));
  if (comparison && comparison->op != Op::Equal) return mark_by_extremes(apply, *comparison, query);
  if (!may_be_null(*test, not_null_columns(*apply.left()) | not_null_columns(*apply.right()))) {
    const Call matches = query.call("COUNT", TypeId::BigInt);
    const Node* counted =
        join_scalar_aggregate(apply.left(), make_filter(apply.right(), apply.conjuncts), keep({matches}));
    return make_project(counted, keep({Computed{apply.marks[0], is_positive(matches, query)}}));
  }
  if (comparison && outer_columns(*apply.right()).empty()) return mark_by_lookup(apply, *comparison, query);
  // In general, count the rows for which the test is not FALSE, and those for which it is TRUE.
  const Call possible = query.call("COUNT", TypeId::BigInt);
  Call certain = query.call("COUNT", TypeId::BigInt);
  certain.filter = test;
  const Node* candidates = make_filter(apply.right(), keep({make_not(make_test(Op::IsFalse, {test}))}));
  return with_mark(join_scalar_aggregate(apply.left(), candidates, keep({possible, certain})), apply,
                   is_positive(certain, query), is_positive(possible, query));
}

// A row survives if no comparison is TRUE and none is NULL. The first is an anti-join that can be hashed, and
// the second needs only two counts.
Rewrite split_null_aware_anti_join(const Node& node, RuleContext& cx) {
  const auto& join = node.to<Join>();
  const auto is_not_false = [](const Expr* each) { return each->op == Op::Not && each->arg(0).op == Op::IsFalse; };
  if (join.type != JoinType::Anti || std::ranges::none_of(join.conjuncts, is_not_false)) return no_match;
  if (join.conjuncts.size() > 1) return cx.decline("other conjuncts decide which NULLs count");
  const Expr* equality = join.conjuncts[0]->arg(0).args[0];
  const std::optional<Comparison> test = as_comparison(*equality, output_of(*join.right()));
  if (!test || test->op != Op::Equal) return cx.decline("the condition is not an equality between the sides");
  const ReadTwice rows = read_twice(join.right(), test->inner, cx.query);
  const NullCheck nulls = check_nulls(test->outer, rows.value, cx.query);
  const Node* unmatched = rejoin(join, JoinType::Anti, join.left(), rows.first, keep({equality}));
  return make_join(JoinType::Anti, unmatched, make_aggregate(rows.second, {}, nulls.counts),
                   keep({nulls.some_unknown}));
}

}  // namespace tufa::core
