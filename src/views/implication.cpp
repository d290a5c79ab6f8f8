#include "views/implication.h"

#include <algorithm>

#include "rules/simplify/ranges.h"

namespace tufa::core {
namespace {

bool is_same_condition(const Expr& a, const Expr& b, Literals& literals) {
  if (same_expr(a, b, literals)) return true;
  return (is_comparison(a.op) || a.op == Op::Same) && mirrored(a.op) == b.op &&
         same_expr(a.arg(0), b.arg(1), literals) && same_expr(a.arg(1), b.arg(0), literals);
}

}  // namespace

Premises::Premises(Exprs conjuncts, Literals& literals) : conjuncts_(conjuncts), literals_(&literals) {
  const Exprs ranges = with_date_ranges(conjuncts, literals);
  if (!unchanged(conjuncts, ranges)) conjuncts_ = concat(conjuncts, ranges);
}

bool Premises::imply(const Expr* goal) const {
  // Nested ANDs and ORs can be tried against each other in very many ways.
  int steps_left = 2'000;
  if (follows(*goal, conjuncts_, steps_left)) return true;
  const Exprs ranges = with_date_ranges({&goal, 1}, *literals_);
  return ranges.data() != &goal && follows(*make_and(ranges), conjuncts_, steps_left);
}

bool Premises::follows(const Expr& goal, Exprs premises, int& steps_left) const {
  if (--steps_left < 0) return false;
  Workspace::check_stack();
  const std::optional<Restriction> range = as_restriction(goal);
  const auto says_it = [&](const Expr* premise) {
    const std::optional<Restriction> known = range ? as_restriction(*premise) : std::nullopt;
    return range && known ? implies(*known, *range, *literals_) : is_same_condition(*premise, goal, *literals_);
  };
  if (std::ranges::any_of(premises, says_it)) return true;
  if (goal.op == Op::IsNotNull && goal.arg(0).is_column()) return null_rejected_by(premises).contains(goal.arg(0).id);
  const auto part_follows = [&](const Expr* part) { return follows(*part, premises, steps_left); };
  if (goal.op == Op::And) return std::ranges::all_of(goal.args, part_follows);
  if (goal.op == Op::Or && std::ranges::any_of(goal.args, part_follows)) return true;
  const auto follows_in_case = [&](const Expr* disjunct) { return follows(goal, conjuncts_of(disjunct), steps_left); };
  return std::ranges::any_of(premises, [&](const Expr* premise) {
    return premise->op == Op::Or && premise->columns.intersects(goal.columns) &&
           std::ranges::all_of(premise->args, follows_in_case);
  });
}

}  // namespace tufa::core
