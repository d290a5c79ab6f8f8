#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/keys.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/subqueries/decorrelate.h"

// The driver works from the top, so the left input of the Apply at hand is never correlated itself.
namespace tufa::core {
namespace {

// The left input as a shared plan, from which the distinct values of the `outer` columns are read.
struct Domain {
  Shared* left;
  ColumnSet outer;
};

bool tells_equal_values_apart(const Node& subquery, ColumnId outer) {
  ColumnSet merged{outer};
  bool tells_apart = false;
  for_each_node(subquery, subquery.kinds, [&](const Node& node) {
    // The items of equal arrays are equal, so it depends on what is done with them. A set operation would rename them.
    if (const auto* unnest = node.as<Unnest>(); unnest != nullptr && !subquery.contains(Kind::SetOp)) {
      for (const Computed& item : unnest->items) {
        const Equivalence equivalence = equivalence_of(*item.value, merged);
        if (equivalence == Equivalence::Equal) merged.add(item.id);
        tells_apart |= equivalence == Equivalence::Unknown;
      }
      return;
    }
    for_each_expr(node,
                  [&](const Expr& expr) { tells_apart |= equivalence_of(expr, merged) != Equivalence::Identical; });
  });
  return tells_apart || output_of(subquery).intersects(merged);
}

// Rows whose values are equal share one evaluation of the subquery. If that can tell such values apart, so must the
// domain, by one more column.
Domain share_left(const Apply& apply, const ColumnSet& outer, Query& query) {
  ColumnSet columns = outer;
  Vec<Computed> discriminators;
  outer.for_each([&](ColumnId id) {
    if (equal_means_identical(query.column(id).type) || !tells_equal_values_apart(*apply.right(), id)) return;
    const Expr* value = make_discriminator(query.reference(id), query.literals);
    discriminators.push_back({query.add_column({"variant", value->type}), value});
    columns.add(discriminators.back().id);
  });
  const Node* left = make_project(apply.left(), discriminators.list());
  return {query.share(left, output_of(*left).list(), "outer"), columns};
}

// A scalar aggregate has one row for every left row. Once grouped, it has none where nothing matches. A left join
// brings that row back with NULLs, which is right for every aggregate but a count (the "COUNT bug").
const Node* unnest_scalar_aggregate(const Apply& apply, const ColumnSet& outer, Query& query) {
  Aggregate* scalar = copy_node(apply.right()->to<Aggregate>());
  Vec<Computed> counts;
  scalar->calls = map_list(scalar->calls, [&](Call call) {
    if (call.function->nulls != Nulls::Never) return call;
    const ColumnId count = std::exchange(call.output, query.copy_column(call.output));
    counts.push_back(
        {count, make_expr(Op::Coalesce, TypeId::BigInt, {query.reference(call.output), query.integer(0)})});
    return call;
  });
  const Node* left = apply.left();
  std::optional<Decorrelated> grouped = pull_up_conditions(*scalar, outer, query);
  if (!grouped) {
    const Domain domain = share_left(apply, outer, query);
    left = Query::read_shared(domain.left);
    grouped = push_down_domain(*scalar, domain.outer, domain.left, query);
  }
  return make_filter(make_project(make_join(JoinType::Left, left, grouped->plan, grouped->conjuncts), counts.list()),
                     apply.conjuncts);
}

// Operators that treat each row by itself can as well come after an inner Apply.
const Node* hoist(const Apply& apply) {
  const Node& top = *apply.right();
  const bool is_lateral_function =
      top.kind == Kind::Custom && top.to<Custom>().traits->is_table_function && !top.inputs.empty();
  if (top.kind != Kind::Project && top.kind != Kind::Filter && top.kind != Kind::Unnest && top.kind != Kind::Apply &&
      !is_lateral_function)
    return nullptr;
  Vec<const Node*> inputs(top.inputs);
  inputs[0] = make_apply(JoinType::Inner, apply.left(), top.input());
  return make_filter(with_inputs(top, inputs.list()), apply.conjuncts);
}

bool is_scalar_aggregate(const Node& node) {
  if (node.kind != Kind::Aggregate || !node.to<Aggregate>().keys.empty()) return false;
  // A RAW form gives an empty sketch for no rows, which is neither NULL nor 0.
  return std::ranges::none_of(calls_of(node), [](const Call& call) { return call.function->returns_sketch; });
}

}  // namespace

Rewrite unnest_subquery(const Node& node, RuleContext& cx) {
  const auto& apply = node.to<Apply>();
  if (apply.type == JoinType::Mark) return no_match;
  Query& query = cx.query;
  const ColumnSet& outer = outer_columns(*apply.right());
  const std::optional<Decorrelated> pulled = pull_up_conditions(apply.right(), outer, query);
  // The pulled conjuncts may guard the Apply's own, and would no longer if all were in one join condition.
  const auto fails_on_right = [&](const Expr* each) {
    const auto is_safe = [&](const Expr* side) {
      return !side->needs_guard || !side->columns.intersects(output_of(*apply.right()));
    };
    return each->needs_guard && !std::ranges::all_of(each->args, is_safe);
  };
  if (pulled && (pulled->conjuncts.empty() || std::ranges::none_of(apply.conjuncts, fails_on_right))) {
    return rejoin(apply, apply.type, apply.left(), pulled->plan, concat(pulled->conjuncts, apply.conjuncts));
  }
  if (apply.type == JoinType::Inner) {
    if (is_scalar_aggregate(*apply.right())) return unnest_scalar_aggregate(apply, outer, query);
    if (const Node* hoisted = hoist(apply)) return hoisted;
  } else if (has_exactly_one_row(*apply.right()) && (apply.type != JoinType::Left || apply.conjuncts.empty())) {
    // With one row to match, these joins only test it.
    const Node* both = make_apply(JoinType::Inner, apply.left(), apply.right());
    return make_filter(both, apply.type == JoinType::Anti
                                 ? keep({make_not(make_test(Op::IsTrue, {make_and(apply.conjuncts)}))})
                                 : apply.conjuncts);
  }
  const Domain domain = share_left(apply, outer, query);
  const Decorrelated general = push_down_domain(apply.right(), domain.outer, domain.left, query);
  return rejoin(apply, apply.type, Query::read_shared(domain.left), general.plan,
                concat(general.conjuncts, apply.conjuncts));
}

}  // namespace tufa::core
