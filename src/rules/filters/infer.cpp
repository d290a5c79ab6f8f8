#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/filters/origins.h"
#include "rules/simplify/simplifier.h"

// Infers predicates through join equalities and from ORs, and adds them as filters below the join.
namespace tufa::core {
namespace {

// The test of one column against constants. Null for other conjuncts.
const Expr* column_test(const Expr& conjunct) {
  const Expr& test = conjunct.op == Op::Not ? conjunct.arg(0) : conjunct;
  const bool compares = is_comparison(test.op) || is_in_list(test.op) || is_like(test.op);
  const auto is_fixed = [](const Expr* arg) { return arg->is_constant() || arg->op == Op::Parameter; };
  return compares && test.arg(0).is_column() && std::ranges::all_of(test.args.subspan(1), is_fixed) &&
                 cannot_fail(test) && respects_equality(test, test.columns)
             ? &test
             : nullptr;
}

// `conjunct` tests one column. Rows that would fail the same test on `column` cannot affect the result.
struct ImpliedTest {
  ColumnId column;
  const Expr* conjunct;

  bool operator==(const ImpliedTest&) const = default;
};

struct ImpliedPredicates {
  Vec<ImpliedTest> tests;
  Vec<const Expr*> disjunctions;  // Rows that fail one of these cannot affect the result either.

  void add(ImpliedTest test) {
    constexpr size_t most = 64;
    if (tests.size() < most && std::ranges::find(tests, test) == tests.end()) tests.push_back(test);
  }
};

// The predicate on `columns` alone that the disjunction implies. Null if some disjunct says nothing about them.
const Expr* part_within(const Expr& disjunction, const ColumnSet& columns) {
  if (!disjunction.columns.intersects(columns)) return nullptr;
  Vec<const Expr*> disjuncts;
  for (const Expr* disjunct : disjunction.args) {
    const Exprs own = filter_list(conjuncts_of(disjunct), [&](const Expr* each) {
      return !each->columns.empty() && each->columns.subset_of(columns) && cannot_fail(*each);
    });
    if (own.empty()) return nullptr;
    disjuncts.push_back(make_and(own));
  }
  return make_or(disjuncts.list());
}

class Inference {
 public:
  explicit Inference(Query& query) : query_(query) {}

  const Node* rewrite(const Node* root) {
    tested_ = {};
    bool any_disjunction = false;
    // Most queries test no column that they join on, and are done after this walk.
    ColumnSet joined;
    for_each_node(*root, mask_of(Kind::Filter, Kind::Join), [&](const Node& node) {
      for (const Expr* conjunct : conjuncts_in(node)) {
        if (node.kind == Kind::Filter) {
          if (column_test(*conjunct) != nullptr) tested_ |= conjunct->columns;
        } else {
          any_disjunction |= conjunct->op == Op::Or;
          if (conjunct->op == Op::Equal) joined |= conjunct->columns;
        }
      }
    });
    tested_ &= joined;
    return any_disjunction || !tested_.empty() ? push(root, {}) : root;
  }

 private:
  const Node* push(const Node* node, const ImpliedPredicates& implied) {
    if (implied.tests.empty() && implied.disjunctions.empty() && !node->contains(Kind::Join)) return node;
    Workspace::check_stack();
    if (const auto* join = node->as<Join>()) return push_into_join(*join, implied);
    ImpliedPredicates below;
    Vec<const Expr*> here;
    const Exprs present = conjuncts_in(*node);
    for (const ImpliedTest& test : implied.tests) {
      if (test.conjunct->columns.contains(test.column) && std::ranges::find(present, test.conjunct) != present.end())
        continue;
      if (passes_column(*node, test.column)) {
        below.add(test);
      } else {
        here.push_back(as_conjunct(test));
      }
    }
    for (const Expr* disjunction : implied.disjunctions) {
      if (const Expr* part = part_within(*disjunction, output_of(*node))) {
        here.push_back(part);
        pushed_down_.push_back(disjunction);
      }
    }
    return make_filter(
        with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return push(input, below); })), here.list());
  }

  const Expr* as_conjunct(const ImpliedTest& test) {
    const Expr* renamed =
        substitute(test.conjunct, test.conjunct->columns, [&](ColumnId) { return query_.reference(test.column); });
    return with_redundancy(*simplify(renamed, query_.literals), Redundancy::Transitive);
  }

  // The join equates `column` of `side` with `equal`. So each test that `column` passes is added to `to`, for `equal`.
  void carry_across(ColumnId column, const Node& side, const ImpliedPredicates& above, ColumnId equal,
                    ImpliedPredicates& to) {
    for (const ImpliedTest& test : above.tests) {
      if (test.column == column) to.add({equal, test.conjunct});
    }
    if (tested_.empty()) return;
    origins_.for_each(column, side, [&](const Filter& filter, ColumnId there) {
      for (const Expr* conjunct : tested_.contains(there) ? filter.conjuncts : Exprs()) {
        if (conjunct->columns.contains(there) && column_test(*conjunct) != nullptr) to.add({equal, conjunct});
      }
    });
  }

  [[gnu::noinline]] std::pair<ImpliedPredicates, ImpliedPredicates> implied_for_sides(const Join& join,
                                                                                      const ImpliedPredicates& above) {
    constexpr uint32_t largest_disjunction = 2000;
    ImpliedPredicates left;
    ImpliedPredicates right;
    // Dropping a row of a padded side would change other rows, and not just drop some.
    if (join.type == JoinType::Full) return {};
    const bool drops_left = !keeps_unmatched_left_rows(join.type);
    for (const ImpliedTest& test : above.tests) {
      if (output_of(*join.left()).contains(test.column)) {
        left.add(test);
      } else if (join.type == JoinType::Inner) {
        right.add(test);
      }
    }
    for_each_equated(join, [&](ColumnId a, ColumnId b) {
      carry_across(a, *join.left(), above, b, right);
      if (drops_left) carry_across(b, *join.right(), above, a, left);
    });
    left.disjunctions.append(above.disjunctions.list());
    if (join.type == JoinType::Inner) right.disjunctions.append(above.disjunctions.list());
    for (const Expr* conjunct : join.conjuncts) {
      // PostgreSQL does this itself, and would count the selectivity twice.
      if (query_.options.sql_target == Target::Postgres) break;
      if (conjunct->op != Op::Or || !conjunct->is_movable() || conjunct->size > largest_disjunction) continue;
      right.disjunctions.push_back(conjunct);
      if (drops_left) left.disjunctions.push_back(conjunct);
    }
    return {std::move(left), std::move(right)};
  }

  const Node* push_into_join(const Join& join, const ImpliedPredicates& above) {
    const auto [left, right] = implied_for_sides(join, above);
    const Node* new_left = push(join.left(), left);
    const Node* new_right = push(join.right(), right);
    const Exprs conjuncts = map_list(join.conjuncts, [&](const Expr* each) {
      const bool is_pushed_down = each->op == Op::Or && std::ranges::find(pushed_down_, each) != pushed_down_.end();
      return is_pushed_down ? with_redundancy(*each, Redundancy::PushedDown) : each;
    });
    if (new_left == join.left() && new_right == join.right()) return &join;
    return rejoin(join, join.type, new_left, new_right, conjuncts);
  }

  Query& query_;
  OriginSearch origins_;
  ColumnSet tested_;
  Vec<const Expr*> pushed_down_;
};

}  // namespace

bool infer_predicates(RuleContext& cx) {
  Inference inference(cx.query);
  cx.decline("no join equates a column that is compared with a constant, or has a disjunction to split");
  return rewrite_roots(cx.query, [&](const Node* root) { return inference.rewrite(root); });
}

}  // namespace tufa::core
