#include "plan/barriers.h"

#include <ranges>
#include <unordered_set>

#include "plan/build.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

void mark_shared_read_by(const Node& root) {
  for_each_node(root, mask_of(Kind::SharedScan),
                [](const Node& scan) { scan.to<SharedScan>().shared->is_behind_barrier = true; });
}

bool casts_a_date(const Expr& expr) {
  Workspace::check_stack();
  return (expr.op == Op::Cast && expr.arg(0).type.is(TypeId::Date)) ||
         std::ranges::any_of(expr.args, [](const Expr* arg) { return casts_a_date(*arg); });
}

bool can_fail_on_data(const Expr& expr) { return expr.reads_data() && !is_leakproof(expr); }

// An engine evaluates a condition as early as it can, with the expressions of the columns that it reads. It computes
// anything else after the conditions below it, unless one of those is a join, which it may put off.
class EarlyEvaluation {
 public:
  void survey(const Node& node, bool is_under_condition) {
    Workspace::check_stack();
    if (node.kind == Kind::Barrier) {
      policy_has_join_ |= (node.kinds & mask_of(Kind::Join, Kind::Apply, Kind::SharedScan, Kind::ConnectorScan)) != 0;
      // A condition that reads a mask or a view's column takes that expression along.
      if (computes_what_can_fail(node)) (is_under_condition ? may_run_early_ : can_fail_) = true;
      // A view's own expressions are behind its barrier, and above those of its tables.
      if (!node.input()->contains(Kind::Barrier)) return;
    }
    is_under_condition |= !conjuncts_in(node).empty();
    for_each_expr(node, [&](const Expr& expr) {
      if (can_fail_on_data(expr)) (is_under_condition ? may_run_early_ : can_fail_) = true;
    });
    for (const Node* input : node.inputs) survey(*input, is_under_condition);
  }

  bool could_fail() const { return may_run_early_ || (can_fail_ && policy_has_join_); }

 private:
  bool may_run_early_ = false;
  bool can_fail_ = false;
  bool policy_has_join_ = false;
};

}  // namespace

bool is_leakproof(const Expr& expr) { return cannot_fail(expr) && !casts_a_date(expr); }

bool computes_what_can_fail(const Node& plan) {
  bool found = false;
  std::unordered_set<const Shared*> seen;
  Vec<const Node*> roots(1, &plan);
  for (size_t i = 0; i < roots.size(); ++i) {
    for_each_node(*roots[i], mask_of(Kind::Project, Kind::SharedScan), [&](const Node& node) {
      const auto* scan = node.as<SharedScan>();
      if (scan != nullptr && seen.insert(scan->shared).second) roots.push_back(scan->shared->root);
      for_each_expr(node, [&](const Expr& expr) { found |= can_fail_on_data(expr); });
    });
  }
  return found;
}

void mark_shared_behind_barriers(Query& query) {
  if (!query.has_barriers || !query.has_shared) return;
  const auto mark_in = [](const Node& root) {
    for_each_node(root, mask_of(Kind::Barrier), [](const Node& barrier) { mark_shared_read_by(barrier); });
  };
  mark_in(*query.root);
  // Readers come before the plans that they read.
  for (const Shared* shared : std::views::reverse(query.shared_plans()))
    shared->is_behind_barrier ? mark_shared_read_by(*shared->root) : mark_in(*shared->root);
}

const Node* transform_up_to_barriers(const Node* root, KindMask kinds, FunctionRef<const Node*(const Node*)> change) {
  if (!root->contains(Kind::Barrier)) return transform_up(root, kinds, change);
  Workspace::check_stack();
  const auto transform = [&](const Node* input) { return transform_up_to_barriers(input, kinds, change); };
  const Node* node = root->kind == Kind::Barrier ? root : with_inputs(*root, map_list(root->inputs, transform));
  return (mask_of(node->kind) & kinds) != 0 ? change(node) : node;
}

bool could_fail_on_hidden_rows(Nodes roots) {
  EarlyEvaluation evaluation;
  // An engine may put a shared plan in its reader's place, under any condition there.
  for (const Node* const& root : roots) evaluation.survey(*root, &root != &roots.back());
  return evaluation.could_fail();
}

}  // namespace tufa::core
