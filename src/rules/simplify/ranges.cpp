#include "rules/simplify/ranges.h"

#include <algorithm>
#include <array>

#include "plan/build.h"
#include "rules/builtin.h"
#include "rules/simplify/simplifier.h"

// Conjuncts that compare one value with constants. If the value is NULL they all are, so only other values matter.
namespace tufa::core {
namespace {

enum class Overlap : uint8_t { Partial, None, OnePoint, FirstSuffices, SecondSuffices, SomeOfFirst };

List<Value> items_of(const Value& value) {
  return value.kind == Value::Kind::Array ? value.items : List<Value>(&value, 1);
}

List<Value> items_that_pass(const Value& candidates, Op op, const Value& operand) {
  if (operand.kind != Value::Kind::Array)
    return filter_list(items_of(candidates), [&](const Value& item) { return holds(op, compare(item, operand)); });
  const auto below = [](const Value& a, const Value& b) { return compare(a, b) < 0; };
  Vec<Value> sorted(operand.items);
  std::ranges::sort(sorted, below);
  return filter_list(items_of(candidates), [&](const Value& item) {
    return std::ranges::binary_search(sorted, item, below) == (op == Op::Equal);
  });
}

// Two restrictions are put in this order, which halves the cases below.
int64_t rank_of(Op comparison) {
  constexpr std::array order{Op::Equal, Op::NotEqual, Op::Less, Op::LessOrEqual, Op::Greater, Op::GreaterOrEqual};
  return std::ranges::find(order, comparison) - order.begin();
}

// `first` does not rank above `second`, so an equality comes first, and an upper bound before a lower.
Overlap overlap_of(Op first, const Value& a, Op second, const Value& b) {
  if (first == Op::Equal) {
    const size_t passing = items_that_pass(a, second, b).size();
    return passing == 0 ? Overlap::None : passing == items_of(a).size() ? Overlap::FirstSuffices : Overlap::SomeOfFirst;
  }
  if (first == Op::NotEqual) return items_that_pass(a, second, b).empty() ? Overlap::SecondSuffices : Overlap::Partial;
  const int order = compare(a, b);
  // Of two bounds on one side the strict one comes first, and wins a tie.
  if (is_upper_bound(second)) return order <= 0 ? Overlap::FirstSuffices : Overlap::SecondSuffices;
  if (is_lower_bound(first)) return order >= 0 ? Overlap::FirstSuffices : Overlap::SecondSuffices;
  if (order != 0) return order > 0 ? Overlap::Partial : Overlap::None;
  return first == Op::LessOrEqual && second == Op::GreaterOrEqual ? Overlap::OnePoint : Overlap::None;
}

int64_t probe_overlap(List<Value> values, Type /*type*/, const void* subject) {
  const auto& [first, second] = *static_cast<const std::pair<Op, Op>*>(subject);
  return static_cast<int64_t>(overlap_of(first, values[0], second, values[1]));
}

bool admits_only_what_passes(Op first, const Value& a, Op second, const Value& b) {
  if (first == Op::Equal) return items_that_pass(a, second, b).size() == items_of(a).size();
  if (second == Op::NotEqual) return items_that_pass(b, first, a).empty();
  if (!is_range_comparison(first) || !is_range_comparison(second) || is_upper_bound(first) != is_upper_bound(second))
    return false;
  // A strict bound is within any other at the same value.
  const int order = compare(a, b);
  return holds(second, order) || (order == 0 && first == second);
}

int64_t probe_implies(List<Value> values, Type /*type*/, const void* subject) {
  const auto& [first, second] = *static_cast<const std::pair<Op, Op>*>(subject);
  return admits_only_what_passes(first, values[0], second, values[1]) ? 1 : 0;
}

std::optional<Value> fold_passing(List<Value> arguments, Type /*result*/) {
  return Value::of_array(items_that_pass(arguments[0], static_cast<Op>(arguments[1].exact), arguments[2]));
}

// One conjunct that says what both do, or null.
const Expr* merged_restrictions(const Expr* a, const Expr* b, Literals& literals) {
  std::optional<Restriction> first = as_restriction(*a);
  std::optional<Restriction> second = as_restriction(*b);
  if (!first || !second || !same_expr(*first->subject, *second->subject, literals)) return nullptr;
  if (rank_of(second->op) < rank_of(first->op)) {
    std::swap(a, b);
    std::swap(first, second);
  }
  constexpr std::string_view why = "how its range overlaps another";
  const auto* ops = make<std::pair<Op, Op>>(first->op, second->op);
  switch (static_cast<Overlap>(
      literals.observe(probe_overlap, {{first->literal->id, second->literal->id}}, why, {}, ops))) {
    case Overlap::Partial: return nullptr;
    case Overlap::None: return make_truth(false);
    case Overlap::OnePoint: return make_test(Op::Equal, {first->subject, first->literal});
    case Overlap::FirstSuffices: return a;
    case Overlap::SecondSuffices: return b;
    case Overlap::SomeOfFirst: break;
  }
  const Slot op = literals.constant(Value::of_integer(static_cast<int>(second->op)));
  const Type type = first->literal->type;
  const Slot list =
      literals.derive(fold_passing, type, {{first->literal->id, op, second->literal->id}}, why).value_or(0);
  return make_test(Op::InSet, {first->subject, make_leaf(Op::Literal, type, list)});
}

bool tests_column_for_null(const Expr& test) {
  return (test.op == Op::IsNull || test.op == Op::IsNotNull) && test.arg(0).is_column();
}

const Expr* merged_pair(const Expr* a, const Expr* b, Literals& literals) {
  if (!a->columns.intersects(b->columns) || !a->is_movable() || !b->is_movable()) return nullptr;
  for (const auto& [test, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (tests_column_for_null(*test) && !other->needs_guard && null_rejected_by(*other).contains(test->arg(0).id))
      return test->op == Op::IsNull ? make_truth(false) : other;
  }
  if (const Expr* both = merged_restrictions(a, b, literals)) return both;
  return !as_restriction(*a) && same_expr(*a, *b, literals) ? a : nullptr;
}

Exprs merged_conjuncts(Exprs conjuncts, Literals& literals);

const Expr* merged_within(const Expr* condition, Literals& literals) {
  Workspace::check_stack();
  if (condition->op == Op::And) {
    const Exprs conjuncts = merged_conjuncts(condition->args, literals);
    return unchanged(condition->args, conjuncts) ? condition : make_and(conjuncts);
  }
  if (condition->op != Op::Or) return condition;
  return with_args(*condition,
                   map_list(condition->args, [&](const Expr* arg) { return merged_within(arg, literals); }));
}

Exprs merged_conjuncts(Exprs conjuncts, Literals& literals) {
  constexpr size_t most_compared = 64;
  conjuncts = map_list(conjuncts, [&](const Expr* each) { return merged_within(each, literals); });
  if (conjuncts.size() == 1 || conjuncts.size() > most_compared) return conjuncts;
  Vec<const Expr*> kept;
  kept.reserve(conjuncts.size());
  for (const Expr* conjunct : conjuncts) {
    const auto absorbs = [&](const Expr*& earlier) {
      const Expr* both = merged_pair(earlier, conjunct, literals);
      if (both != nullptr) earlier = both;
      return both != nullptr;
    };
    if (std::ranges::none_of(kept, absorbs)) kept.push_back(conjunct);
  }
  return kept.size() == conjuncts.size() ? conjuncts : kept.list();
}

}  // namespace

std::optional<Restriction> as_restriction(const Expr& conjunct) {
  const bool is_negated = conjunct.op == Op::Not && conjunct.arg(0).op == Op::InSet;
  const Expr& test = is_negated ? conjunct.arg(0) : conjunct;
  if ((!is_comparison(test.op) && test.op != Op::InSet) || !is_ordered_literal(test.arg(1), test.arg(0).type))
    return std::nullopt;
  // People mean the declared order by such a range, and it goes by text. An empty plan would hide why no row comes.
  if (test.arg(0).op == Op::Cast && test.arg(0).arg(0).type.is(TypeId::Enum) && is_range_comparison(test.op))
    return std::nullopt;
  return Restriction{test.args[0],
                     is_negated             ? Op::NotEqual
                     : test.op == Op::InSet ? Op::Equal
                                            : test.op,
                     test.args[1]};
}

bool implies(const Restriction& premise, const Restriction& goal, Literals& literals) {
  return same_expr(*premise.subject, *goal.subject, literals) &&
         literals.observe(probe_implies, {{premise.literal->id, goal.literal->id}}, "whether one range holds another",
                          {}, make<std::pair<Op, Op>>(premise.op, goal.op)) != 0;
}

Rewrite merge_ranges(const Node& node, RuleContext& cx) {
  const Exprs before = conjuncts_in(node);
  const Exprs after = merged_conjuncts(before, cx.query.literals);
  if (unchanged(before, after)) return cx.decline("no conjunct implies or contradicts another");
  return with_conjuncts(node, simplify_conjuncts(after, cx.query.literals));
}

}  // namespace tufa::core
