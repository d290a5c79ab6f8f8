#include "plan/build.h"
#include "plan/properties.h"
#include "rules/builtin.h"

// x = SINGLE_ROW(value, count) must stay where it is, to fail for just the rows that the query as written evaluates.
// But a row that fails x = value OR count > 1 would neither pass it nor raise its error, and that condition can move.
namespace tufa::core {
namespace {

// Null unless it compares a value with one checked subquery.
const Expr* without_row_check(const Expr& conjunct, Query& query) {
  if (!conjunct.checks_rows || conjunct.redundancy != Redundancy::None || !is_comparison(conjunct.op)) return nullptr;
  const size_t side = conjunct.arg(0).op == Op::SingleRow ? 0 : 1;
  const Expr& checked = conjunct.arg(side);
  if (checked.op != Op::SingleRow) return nullptr;
  Vec<const Expr*> args(conjunct.args);
  args[side] = checked.args[0];
  const Expr* either = make_test(
      Op::Or, {with_args(conjunct, args.list()), make_test(Op::Greater, {checked.args[1], query.integer(1)})});
  return either->is_movable() && cannot_fail(*either) ? with_redundancy(*either, Redundancy::Relaxed) : nullptr;
}

}  // namespace

Rewrite filter_before_row_check(const Node& node, RuleContext& cx) {
  const Node& join = *node.input();
  if (join.kind != Kind::Join || join.to<Join>().type != JoinType::Inner || all_movable(conjuncts_in(node)))
    return no_match;
  if (!join.left()->contains(Kind::Join)) return cx.decline("there is no join for it to pass");
  Vec<const Expr*> weaker;
  const Exprs conjuncts = map_list(conjuncts_in(node), [&](const Expr* each) {
    const Expr* unchecked = without_row_check(*each, cx.query);
    if (unchecked == nullptr) return each;
    weaker.push_back(unchecked);
    return with_redundancy(*each, Redundancy::PushedDown);
  });
  if (weaker.empty()) return cx.decline("no conjunct compares a safe value with a scalar subquery");
  return make_filter(make_filter(&join, weaker.list()), conjuncts);
}

}  // namespace tufa::core
