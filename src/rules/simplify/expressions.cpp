#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/simplify/simplifier.h"

namespace tufa::core {
namespace {

bool is_not_false(const Expr& expr) { return expr.op == Op::Not && expr.arg(0).op == Op::IsFalse; }

bool asks_about_null(const Expr* conjunct) {
  return conjunct->op == Op::IsNull || conjunct->op == Op::IsNotNull || conjunct->op == Op::Same ||
         is_not_false(*conjunct);
}

const Expr* decide_null_test(const Expr* conjunct, const ColumnSet& not_null) {
  if (!asks_about_null(conjunct) || !conjunct->is_movable()) return conjunct;
  const Expr* tested = is_not_false(*conjunct) ? conjunct->arg(0).args[0] : conjunct->args[0];
  // With one side never NULL, = differs from IS NOT DISTINCT FROM only in giving NULL for FALSE.
  if (conjunct->op == Op::Same) {
    const bool both = may_be_null(*tested, not_null) && may_be_null(conjunct->arg(1), not_null);
    return both || tested->type.is_nested() ? conjunct : make_expr(Op::Equal, conjunct->type, conjunct->args);
  }
  if (may_be_null(*tested, not_null)) return conjunct;
  return is_not_false(*conjunct) ? tested : make_truth(conjunct->op == Op::IsNotNull);
}

}  // namespace

Rewrite simplify_expressions(const Node& node, RuleContext& cx) {
  Literals& literals = cx.query.literals;
  // In a condition, NULL may be simplified to FALSE. A mark join tells the two apart.
  const bool has_condition = node.kind == Kind::Filter || node.kind == Kind::Join ||
                             (node.kind == Kind::Apply && node.to<Apply>().type != JoinType::Mark);
  const Node* result = has_condition ? with_conjuncts(node, simplify_conjuncts(conjuncts_in(node), literals))
                                     : map_exprs(node, [&](const Expr* expr) { return simplify(expr, literals); });
  return result != &node ? result : no_match;
}

// A condition sees the rows of its inputs before any are padded, so their non-null columns hold in it.
Rewrite drop_needless_null_tests(const Node& node, RuleContext& cx) {
  const Exprs conjuncts = conjuncts_in(node);
  if (std::ranges::none_of(conjuncts, asks_about_null)) return no_match;
  ColumnSet not_null;
  for (const Node* input : node.inputs) not_null |= not_null_columns(*input);
  const Node* result =
      with_conjuncts(node, map_list(conjuncts, [&](const Expr* each) { return decide_null_test(each, not_null); }));
  return result != &node ? result : cx.decline("the value may be NULL");
}

}  // namespace tufa::core
