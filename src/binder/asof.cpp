#include <algorithm>

#include "binder/bind.h"
#include "plan/build.h"
#include "plan/traverse.h"

// ASOF JOIN: of the right rows that satisfy the whole condition, a left row matches the one that is nearest by the
// condition's inequality. Of several that are equally near, it matches any one.
namespace tufa::core {
namespace {

// left `op` right.
struct SidedComparison {
  Op op;
  const Expr* left;
  const Expr* right;

  bool is_inequality() const { return is_comparison(op) && op != Op::Equal && op != Op::NotEqual; }
  // Whether the nearest match is the one with the greatest value.
  bool looks_back() const { return op == Op::Greater || op == Op::GreaterOrEqual; }
};

class AsofBinder {
 public:
  // Scans are still gaining columns, so the inputs' properties must not be derived and kept yet.
  AsofBinder(const Node* left, const Node* right, Query& query)
      : right_(right), left_columns_(ordered_output(*left)), right_columns_(ordered_output(*right)), query_(query) {}

  // `candidates` are the conjuncts that may be the inequality.
  SidedComparison find_inequality(Exprs candidates, Span span) {
    std::optional<SidedComparison> found;
    for (const Expr* conjunct : candidates) {
      const std::optional<SidedComparison> test = as_sided(*conjunct);
      if (!test || !test->is_inequality()) continue;
      if (found)
        fail(Code::InvalidQuery, span, "an ASOF JOIN has two inequalities", "write one as MATCH_CONDITION (...)");
      found = test;
      inequality_ = conjunct;
    }
    if (!found) fail(Code::InvalidQuery, span, "an ASOF JOIN needs one of <, <=, > and >= between its two sides");
    return *found;
  }

  // Whether the right rows fall into groups, such that a left row can match those of one group or none.
  bool has_groups(Exprs conjuncts) const {
    return std::ranges::all_of(conjuncts, [&](const Expr* conjunct) {
      if (conjunct == inequality_ || !reads_left(*conjunct) || !reads_right(*conjunct)) return true;
      const std::optional<SidedComparison> test = as_sided(*conjunct);
      return test && (test->op == Op::Equal || test->op == Op::Same);
    });
  }

  // In the order of its group, a right row is the nearest if it passes the inequality and the next row does not.
  NearestMatch by_next_row(const SidedComparison& inequality, Exprs conjuncts) {
    Vec<const Expr*> condition;
    ColumnSet partition;
    for (const Expr* conjunct : conjuncts) {
      if (conjunct == inequality_) continue;
      if (const std::optional<SidedComparison> key = as_sided(*conjunct)) {
        const Expr* column = right_column(key->right);
        partition.add(column->id);
        conjunct = make_test(key->op, {key->left, column});
      } else if (reads_right(*conjunct)) {
        // The rows that fail it are a group of their own, since an outer join may keep them.
        conjunct = right_column(conjunct);
        partition.add(conjunct->id);
      }
      condition.push_back(conjunct);
    }
    const Expr* value = right_column(inequality.right);
    Call next = query_.call("LEAD", value->type, {value});
    next.window_order = keep({SortKey{value, !inequality.looks_back()}});
    auto* window = make_node<Window>(make_project(right_, computed_.list()));
    window->partition = partition.list();
    window->calls = keep({next});
    const Expr* next_passes = make_test(inequality.op, {inequality.left, query_.reference(next.output)});
    condition.push_back(make_test(inequality.op, {inequality.left, value}));
    condition.push_back(make_not(make_test(Op::IsTrue, {next_passes})));
    return {window, condition.list()};
  }

  // In general: sort each left row's candidates, and take the first.
  NearestMatch by_first_candidate(const SidedComparison& inequality, Exprs conjuncts) {
    const Expr* value = right_column(inequality.right);
    auto* first = make_node<Sort>(make_project(make_filter(right_, conjuncts), computed_.list()));
    first->keys = keep({SortKey{value, inequality.looks_back()}});
    first->limit = query_.integer(1);
    return {first, {}, true};
  }

 private:
  bool reads_left(const Expr& expr) const { return expr.columns.intersects(left_columns_); }
  bool reads_right(const Expr& expr) const { return expr.columns.intersects(right_columns_); }

  std::optional<SidedComparison> as_sided(const Expr& test) const {
    if (!is_comparison(test.op) && test.op != Op::Same) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const Expr* left = test.args[side];
      const Expr* right = test.args[1 - side];
      if (reads_left(*left) && !reads_right(*left) && reads_right(*right) && !reads_left(*right))
        return SidedComparison{side == 0 || test.op == Op::Same ? test.op : mirrored(test.op), left, right};
    }
    return std::nullopt;
  }

  const Expr* right_column(const Expr* value) {
    if (value->is_column()) return value;
    computed_.push_back({query_.add_column({"asof_key", value->type}), value});
    return query_.reference(computed_.back().id);
  }

  const Node* right_;
  ColumnSet left_columns_;
  ColumnSet right_columns_;
  Query& query_;
  const Expr* inequality_ = nullptr;
  Vec<Computed> computed_;
};

}  // namespace

NearestMatch bind_asof(const ast::Source& syntax, const Node* left, const Node* right, Exprs conjuncts, Block& block) {
  Exprs candidates = conjuncts;
  if (syntax.match_condition != nullptr) {
    const Condition match = bind_condition(*syntax.match_condition, block);
    if (!match.steps.empty()) refuse(syntax.match_condition->span, "a subquery in MATCH_CONDITION");
    candidates = concat(match.plain, match.rest);
    conjuncts = concat(conjuncts, candidates);
  }
  if (!all_movable(conjuncts)) refuse(syntax.span, "a volatile call in the condition of an ASOF JOIN");
  AsofBinder binder(left, right, block.query);
  const SidedComparison inequality = binder.find_inequality(candidates, syntax.span);
  // A row has a nearest match if it has any.
  if (syntax.join == ast::JoinType::Semi || syntax.join == ast::JoinType::Anti) return {right, conjuncts};
  if (binder.has_groups(conjuncts)) return binder.by_next_row(inequality, conjuncts);
  if (syntax.join == ast::JoinType::Right || syntax.join == ast::JoinType::Full)
    refuse(syntax.span, "a RIGHT or FULL ASOF JOIN that compares its sides by more than equalities and one inequality");
  return binder.by_first_candidate(inequality, conjuncts);
}

}  // namespace tufa::core
