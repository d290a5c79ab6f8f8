#include <algorithm>

#include "plan/build.h"
#include "plan/equality.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "rules/builtin.h"
#include "rules/filters/origins.h"
#include "rules/simplify/simplifier.h"

// Adds filters that drop, early, rows that a join further up would not match.
namespace tufa::core {
namespace {

// The test of one column against constants. Null for other conjuncts.
const Expr* column_test(const Expr& conjunct) {
  const Expr& test = conjunct.op == Op::Not ? conjunct.arg(0) : conjunct;
  const bool compares = is_comparison(test.op) || (test.op >= Op::In && test.op <= Op::ILike);
  const auto is_fixed = [](const Expr* arg) { return arg->op > Op::Column; };
  return compares && test.arg(0).is_column() && std::ranges::all_of(test.args.subspan(1), is_fixed) &&
                 cannot_fail(test) && respects_equality(test, test.columns)
             ? &test
             : nullptr;
}

// Rows whose `column` would not pass in the place of the conjunct's own have no effect on the result.
struct Demand {
  ColumnId column;
  const Expr* conjunct;

  bool operator==(const Demand&) const = default;
};

struct Demands {
  Vec<Demand> tests;
  Vec<const Expr*> disjunctions;  // Likewise for rows that pass none of the disjuncts.

  void add(Demand demand) {
    constexpr size_t most = 64;
    if (tests.size() < most && std::ranges::find(tests, demand) == tests.end()) tests.push_back(demand);
  }
};

// What the disjunction asks of `columns` alone. Null where one of its disjuncts asks nothing.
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
  const Node* push(const Node* node, const Demands& demands) {
    if (demands.tests.empty() && demands.disjunctions.empty() && !node->contains(Kind::Join)) return node;
    Workspace::check_stack();
    if (const auto* join = node->as<Join>()) return push_into_join(*join, demands);
    Demands below;
    Vec<const Expr*> here;
    const Exprs present = conjuncts_in(*node);
    for (const Demand& demand : demands.tests) {
      if (demand.conjunct->columns.contains(demand.column) &&
          std::ranges::find(present, demand.conjunct) != present.end())
        continue;
      passes_column(*node, demand.column) ? below.add(demand) : here.push_back(as_conjunct(demand));
    }
    for (const Expr* disjunction : demands.disjunctions) {
      if (const Expr* part = part_within(*disjunction, output_of(*node))) {
        here.push_back(part);
        anticipated_.push_back(disjunction);
      }
    }
    return make_filter(
        with_inputs(*node, map_list(node->inputs, [&](const Node* input) { return push(input, below); })), here.list());
  }

  const Expr* as_conjunct(const Demand& demand) {
    const Expr* renamed = substitute(demand.conjunct, demand.conjunct->columns,
                                     [&](ColumnId) { return query_.reference(demand.column); });
    return with_echo(*simplify(renamed, query_.literals), Echo::OfEqualColumn);
  }

  // A row of `to` matches only rows of the other side whose `column` equals its own, and those pass these tests.
  void carry_across(ColumnId column, const Node& side, const Demands& above, ColumnId equal, Demands& to) {
    for (const Demand& demand : above.tests) {
      if (demand.column == column) to.add({equal, demand.conjunct});
    }
    if (tested_.empty()) return;
    origins_.for_each(column, side, [&](const Filter& filter, ColumnId there) {
      for (const Expr* conjunct : tested_.contains(there) ? filter.conjuncts : Exprs()) {
        if (conjunct->columns.contains(there) && column_test(*conjunct) != nullptr) to.add({equal, conjunct});
      }
    });
  }

  [[gnu::noinline]] std::pair<Demands, Demands> demands_on_sides(const Join& join, const Demands& above) {
    constexpr uint32_t largest_disjunction = 2000;
    Demands left;
    Demands right;
    // Dropping a row of a padded side would change other rows, and not just drop some.
    if (join.type == JoinType::Full) return {};
    const bool drops_left = join.type == JoinType::Inner || join.type == JoinType::Semi;
    for (const Demand& demand : above.tests) {
      if (output_of(*join.left()).contains(demand.column)) {
        left.add(demand);
      } else if (join.type == JoinType::Inner) {
        right.add(demand);
      }
    }
    for_each_equated(join, [&](ColumnId a, ColumnId b) {
      carry_across(a, *join.left(), above, b, right);
      if (drops_left) carry_across(b, *join.right(), above, a, left);
    });
    left.disjunctions.append(above.disjunctions.list());
    if (join.type == JoinType::Inner) right.disjunctions.append(above.disjunctions.list());
    for (const Expr* conjunct : join.conjuncts) {
      if (conjunct->op != Op::Or || !conjunct->is_movable() || conjunct->size > largest_disjunction) continue;
      right.disjunctions.push_back(conjunct);
      if (drops_left) left.disjunctions.push_back(conjunct);
    }
    return {std::move(left), std::move(right)};
  }

  const Node* push_into_join(const Join& join, const Demands& above) {
    const auto [left, right] = demands_on_sides(join, above);
    const Node* new_left = push(join.left(), left);
    const Node* new_right = push(join.right(), right);
    const Exprs conjuncts = map_list(join.conjuncts, [&](const Expr* each) {
      const bool is_anticipated = each->op == Op::Or && std::ranges::find(anticipated_, each) != anticipated_.end();
      return is_anticipated ? with_echo(*each, Echo::Anticipated) : each;
    });
    if (new_left == join.left() && new_right == join.right()) return &join;
    return rejoin(join, join.type, new_left, new_right, conjuncts);
  }

  Query& query_;
  OriginSearch origins_;
  ColumnSet tested_;
  Vec<const Expr*> anticipated_;
};

}  // namespace

bool infer_predicates(RuleContext& cx) {
  Inference inference(cx.query);
  cx.decline("no join equates a column that is compared with a constant, or has a disjunction to split");
  return rewrite_roots(cx.query, [&](const Node* root) { return inference.rewrite(root); });
}

}  // namespace tufa::core
