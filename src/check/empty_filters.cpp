#include "check/empty_filters.h"

#include <algorithm>

#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/simplify/simplifier.h"

namespace tufa::core {
namespace {

bool has_false(Exprs conjuncts) { return std::ranges::find(conjuncts, Op::False, &Expr::op) != conjuncts.end(); }

bool becomes_false(Exprs conjuncts, const Node* input, Rewrite (*rule)(const Node&, RuleContext&), Query& query) {
  if (conjuncts.empty() || has_false(conjuncts)) return !conjuncts.empty();
  RuleContext context{query};
  const Rewrite result = rule(*make_filter(input, conjuncts), context);
  return result != no_match && result != input && has_false(conjuncts_in(*result));
}

// Adds conjuncts on these columns that every row of `plan` has passed.
void add_passed_conjuncts(const Node* plan, const ColumnSet& columns, Vec<const Expr*>& passed) {
  Workspace::check_stack();
  if (const auto* scan = plan->as<SharedScan>(); scan != nullptr && std::ranges::equal(scan->columns, scan->sources))
    plan = scan->shared->root;
  if (!output_of(*plan).intersects(columns)) return;
  const bool is_join = plan->kind == Kind::Join || plan->kind == Kind::Apply;
  const JoinType type = plan->kind == Kind::Join ? plan->to<Join>().type
                        : is_join                ? plan->to<Apply>().type
                                                 : JoinType::Inner;
  if (type == JoinType::Full) return;
  for (const Expr* conjunct : type == JoinType::Inner ? conjuncts_in(*plan) : Exprs()) {
    if (conjunct->columns.subset_of(columns) && !conjunct->columns.empty()) passed.push_back(conjunct);
  }
  if (const auto* aggregate = plan->as<Aggregate>())
    return add_passed_conjuncts(plan->input(), columns & aggregate->common_keys(), passed);
  for (const Node* input : type == JoinType::Inner ? passed_inputs(*plan) : plan->inputs.first(1))
    add_passed_conjuncts(input, columns, passed);
}

}  // namespace

Contradiction find_contradiction(Exprs conjuncts, Nodes inputs, Query& query) {
  conjuncts = simplify_conjuncts(conjuncts, query.literals);
  const Node* input = inputs.size() == 1 ? inputs[0] : make_join(JoinType::Inner, inputs[0], inputs[1]);
  if (becomes_false(conjuncts, input, merge_ranges, query)) return Contradiction::InItself;

  Vec<const Expr*> passed;
  add_passed_conjuncts(input, columns_of(conjuncts), passed);
  const Exprs earlier = simplify_conjuncts(passed.list(), query.literals);
  // An earlier filter that contradicts itself has a warning of its own.
  if (becomes_false(earlier, input, merge_ranges, query)) return Contradiction::None;
  if (!earlier.empty() && becomes_false(concat(earlier, conjuncts), input, merge_ranges, query))
    return Contradiction::WithEarlierFilter;
  return becomes_false(conjuncts, input, drop_needless_null_tests, query) ? Contradiction::WithNotNull
                                                                          : Contradiction::None;
}

}  // namespace tufa::core
