#include "binder/branches.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/guards.h"
#include "plan/properties.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// NULL in the place of each part that can fail, unless `guard` is true.
const Expr* only_where(const Expr* guard, const Expr* expr) {
  if (!expr->needs_guard) return expr;
  if (fails_for_some_values(*expr)) return make_expr(Op::Case, expr->type, {guard, expr, make_null(expr->type)});
  Workspace::check_stack();
  return with_args(*expr, map_list(expr->args, [&](const Expr* arg) { return only_where(guard, arg); }));
}

bool step_needs_guard(const Step& step) {
  if (step.value != nullptr) return step.value->needs_guard;
  // A subquery that reads no outer column runs once, whichever rows reach it.
  return any_needs_guard(step.conjuncts) ||
         (subtree_needs_guard(*step.subquery) && !outer_columns(*step.subquery).empty());
}

}  // namespace

const Expr* Branches::take_where(const Expr* condition, Bind bind) {
  const Expr* result = bind_part(condition, bind);
  taken_.push_back({condition, false});
  return result;
}

const Expr* Branches::bind_part(const Expr* condition, Bind bind) {
  const size_t first = block_.steps().size();
  const size_t unnested = block_.unnested.size();
  const Expr* part = bind();
  // An array is unnested for every row, whichever branch that takes. Guarding it would lose rows.
  if ((condition != nullptr || !taken_.empty()) && block_.unnested.size() == unnested &&
      std::ranges::any_of(block_.steps().list().subspan(first), step_needs_guard))
    guard_steps(first, condition);
  return part;
}

// The guard is a CASE, not an AND: a condition may be safe only where those before it are false.
const Expr* Branches::reaches(const Expr* condition) const {
  Vec<const Expr*> args;
  for (const auto& [value, where_not_null] : taken_)
    args.append({{where_not_null ? make_test(Op::IsNotNull, {value}) : value, make_truth(false)}});
  args.push_back(condition != nullptr ? condition : make_truth(true));
  return args.size() == 1 ? args[0] : make_expr(Op::Case, TypeId::Boolean, args.list());
}

[[gnu::noinline]] void Branches::guard_steps(size_t first, const Expr* condition) {
  // A volatile condition would choose other rows if it were evaluated a second time.
  if (reaches(condition)->is_volatile) return;
  Steps& steps = block_.steps();
  const Steps unguarded(steps.list().subspan(first));
  steps.truncate(first);
  const auto computed = [&](const Expr* value) {
    steps.push_back(
        {.column = block_.query.add_column({"reached", TypeId::Boolean}), .value = block_.over_groups(value)});
    return block_.query.reference(steps.back().column);
  };
  // Later branches start from here, and need not repeat the earlier conditions.
  if (taken_.size() > 1) {
    const Expr* taken = make_not(computed(reaches(nullptr)));
    taken_.truncate(0);
    taken_.push_back({taken, false});
  }
  const Expr* reached = computed(reaches(condition));
  const auto guarded = [&](const Expr* expr) { return only_where(reached, expr); };
  for (Step step : unguarded) {
    if (step_needs_guard(step)) step.search = nullptr;
    if (step.value != nullptr) {
      step.value = guarded(step.value);
    } else {
      step.conjuncts = map_list(step.conjuncts, guarded);
      if (!outer_columns(*step.subquery).empty())
        step.subquery = transform_up(step.subquery, step.subquery->kinds, [&](const Node* node) {
          return node->inputs.empty() ? node : map_exprs(*node, guarded);
        });
    }
    steps.push_back(step);
  }
}

}  // namespace tufa::core
