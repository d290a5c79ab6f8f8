#include "rules/simplify/simplifier.h"

#include <algorithm>

#include "plan/guards.h"
#include "types/calendar.h"

namespace tufa::core {
namespace {

bool is(const Expr* expr, Op op) { return expr->op == op; }

// Bytes are held as their hexadecimal digits and an enum as its label, which fold and compare differently. So does text
// under a collation.
bool is_foldable(const Expr* expr) {
  const Type type = expr->type.element();
  return is(expr, Op::Literal) && !type.is(TypeId::Varbinary) && !type.is(TypeId::Enum) && !type.is_collated();
}

Exprs operands_of(const Expr* const& expr, Op op) { return is(expr, op) ? expr->args : Exprs(&expr, 1); }

const Expr* fold(Fold function, Type type, Exprs args, Literals& literals) {
  if (function == nullptr || !std::ranges::all_of(args, is_foldable)) return nullptr;
  Vec<Slot> slots;
  for (const Expr* arg : args) slots.push_back(arg->id);
  const std::optional<Slot> slot =
      literals.derive(function, type, slots.list(), "whether its expression can be computed");
  return slot ? make_constant(type, *slot, literals) : nullptr;
}

// Whether it is a constant, or an array or a row of such.
bool has_known_value(const Expr* expr) {
  if (!is(expr, Op::Array) && !is(expr, Op::Row))
    return is(expr, Op::Literal) ? is_foldable(expr) : expr->is_constant();
  Workspace::check_stack();
  return std::ranges::all_of(expr->args, has_known_value);
}

// `function` of operands that have known values. An array, a row or a NULL gets a slot too, though in a plan it is
// never a literal.
std::optional<Slot> derive_from(Fold function, const Expr& expr, Literals& literals) {
  Workspace::check_stack();
  Vec<Slot> slots;
  for (const Expr* arg : expr.args) {
    std::optional<Slot> slot = arg->id;
    if (is(arg, Op::Null)) slot = literals.constant(Value::null());
    if (is_truth_value(arg->op)) slot = literals.constant(Value::of_boolean(is(arg, Op::True)));
    if (!is_leaf(arg->op)) slot = derive_from(is(arg, Op::Row) ? fold_row : fold_array, *arg, literals);
    if (!slot) return std::nullopt;
    slots.push_back(*slot);
  }
  return literals.derive(function, expr.type, slots.list(), "whether its expression can be computed");
}

const Expr* fold_call(const Expr& call, Literals& literals) {
  if (call.function->fold == nullptr || !std::ranges::all_of(call.args, has_known_value)) return nullptr;
  const std::optional<Slot> slot = derive_from(call.function->fold, call, literals);
  return slot ? make_constant(call.type, *slot, literals) : nullptr;
}

// (a AND b) OR (a AND c) is a AND (b OR c) in three-valued logic too. It frees join conditions from an OR.
const Expr* factor(const Expr& disjunction, Literals& literals) {
  constexpr size_t most_tried = 32;
  const auto has = [&](Exprs conjuncts, const Expr* wanted) {
    return std::ranges::any_of(conjuncts, [&](const Expr* each) { return same_expr(*each, *wanted, literals); });
  };
  const Exprs first = operands_of(disjunction.args[0], Op::And);
  const Exprs common = filter_list(first.first(std::min(first.size(), most_tried)), [&](const Expr* candidate) {
    // It would come before the conjuncts that may guard it. A join needs its key all the same.
    if (candidate->needs_guard && candidate != first[0] && !may_be_join_key(*candidate)) return false;
    return std::ranges::all_of(disjunction.args.subspan(1),
                               [&](const Expr* const& other) { return has(operands_of(other, Op::And), candidate); });
  });
  if (common.empty()) return &disjunction;
  const Exprs rest = map_list(disjunction.args, [&](const Expr* const& disjunct) {
    return make_and(
        keep(filter_list(operands_of(disjunct, Op::And), [&](const Expr* each) { return !has(common, each); })));
  });
  return simplify(make_and(concat(common, keep({make_or(rest)}))), literals);
}

// x = 1 OR x IN (2, 3) is x IN (1, 2, 3).
const Expr* gather_lists(const Expr& disjunction, Literals& literals) {
  Vec<std::pair<ColumnId, uint32_t>> tests;
  for (uint32_t i = 0; i < disjunction.args.size(); ++i) {
    const Expr& test = disjunction.arg(i);
    if ((test.op == Op::Equal || test.op == Op::InSet) && test.arg(0).is_column() &&
        is_ordered_literal(test.arg(1), test.arg(0).type)) {
      tests.push_back({test.arg(0).id, i});
    }
  }
  if (tests.size() < 2) return &disjunction;
  std::ranges::sort(tests);
  Vec<const Expr*> disjuncts(disjunction.args);
  for (const auto* next = tests.begin(); next != tests.end();) {
    const auto [column, position] = *next;
    Vec<const Expr*> candidates;
    for (; next != tests.end() && next->first == column; ++next)
      candidates.push_back(std::exchange(disjuncts[next->second], nullptr)->args[1]);
    const Expr* first = disjunction.args[position];
    Type item = first->arg(0).type;
    item.length = 0;
    disjuncts[position] =
        candidates.size() == 1
            ? first
            : make_test(Op::InSet, {first->args[0], fold(fold_list, item.array(), candidates.list(), literals)});
  }
  const Exprs kept = filter_list(disjuncts.list(), [](const Expr* each) { return each != nullptr; });
  return kept.size() == disjuncts.size() ? &disjunction : make_or(kept);
}

const Expr* simplify_connective(const Expr& expr, Literals& literals) {
  const Op identity = expr.op == Op::And ? Op::True : Op::False;
  const Op absorbing = expr.op == Op::And ? Op::False : Op::True;
  const Expr* result = &expr;
  if (std::ranges::any_of(expr.args, [&](const Expr* arg) { return is(arg, expr.op) || is_truth_value(arg->op); })) {
    Vec<const Expr*> operands;
    for (const Expr* const& arg : expr.args) {
      if (is(arg, absorbing)) return arg;
      if (!is(arg, identity)) operands.append(operands_of(arg, expr.op));
    }
    result = expr.op == Op::And ? make_and(operands.list()) : make_or(operands.list());
  }
  if (is(result, Op::Or) && !result->simplified) result = gather_lists(*result, literals);
  return is(result, Op::Or) && !result->simplified ? factor(*result, literals) : result;
}

const Expr* simplify_not(const Expr& expr, Literals& literals) {
  const Expr& operand = expr.arg(0);
  switch (operand.op) {
    case Op::True:
    case Op::False: return make_truth(operand.op == Op::False);
    case Op::Not: return operand.args[0];
    case Op::IsNull: return make_expr(Op::IsNotNull, expr.type, operand.args);
    case Op::IsNotNull: return make_expr(Op::IsNull, expr.type, operand.args);
    case Op::And: return simplify(make_or(map_list(operand.args, make_not)), literals);
    case Op::Or: return simplify(make_and(map_list(operand.args, make_not)), literals);
    default: return is_comparison(operand.op) ? make_expr(negated(operand.op), expr.type, operand.args) : &expr;
  }
}

// Nothing where the narrower type has no equal value.
std::optional<Value> fold_narrowed(List<Value> arguments, Type result) {
  const Value& value = arguments[0];
  const auto has_time = [](const Value& item) {
    return item.kind == Value::Kind::Timestamp && item.exact % micros_per_day != 0;
  };
  if (std::ranges::any_of(value.kind == Value::Kind::Array ? value.items : arguments, has_time)) return std::nullopt;
  return convert(value, result);
}

// A widening cast keeps order and equality, so the comparison can be made in the narrower type.
const Expr* without_widening(const Expr& test, Literals& literals) {
  if (!is_widening(test.arg(0))) return nullptr;
  const Expr* narrow = test.arg(0).args[0];
  const Expr* other = nullptr;
  if (is_widening(test.arg(1)) && test.arg(1).arg(0).type == narrow->type) {
    other = test.arg(1).args[0];
  } else {
    other =
        fold(fold_narrowed, test.op == Op::InSet ? narrow->type.array() : narrow->type, test.args.subspan(1), literals);
  }
  return other != nullptr ? simplify(make_test(test.op, {narrow, other}), literals) : nullptr;
}

bool is_case_result(const Expr& choice, size_t index) { return index % 2 == 1 || index + 1 == choice.args.size(); }

// Where a CASE chooses among constants, each can be compared now.
const Expr* compared_by_branch(const Expr& test, Literals& literals) {
  const Expr& choice = test.arg(0);
  if (choice.op != Op::Case || !is_ordered_literal(test.arg(1), choice.type)) return nullptr;
  Vec<const Expr*> args(choice.args);
  for (size_t i = 0; i < args.size(); ++i) {
    if (!is_case_result(choice, i)) continue;
    if (!args[i]->is_constant()) return nullptr;
    args[i] = make_test(test.op, {args[i], test.args[1]});
  }
  return simplify(make_expr(Op::Case, TypeId::Boolean, args.list()), literals);
}

const Expr* simplify_comparison(const Expr& expr, Literals& literals) {
  const Expr* left = expr.args[0];
  const Expr* right = expr.args[1];
  if (is_truth_value(left->op) && is_truth_value(right->op))
    return make_truth(holds(expr.op, int{is(left, Op::True)} - int{is(right, Op::True)}));
  if (is_foldable(left) && is_foldable(right) && !left->type.is(TypeId::Interval)) {
    return make_truth(holds(expr.op, literals.order(left->id, right->id)));
  }
  if (left->columns.empty() && !right->columns.empty())
    return simplify(make_test(mirrored(expr.op), {right, left}), literals);
  // Only IS NOT DISTINCT FROM gets here with a NULL.
  if (is(left, Op::Null) || is(right, Op::Null))
    return simplify(make_test(Op::IsNull, {is(left, Op::Null) ? right : left}), literals);
  if (const Expr* narrow = without_widening(expr, literals)) return narrow;
  const Expr* by_branch = compared_by_branch(expr, literals);
  return by_branch != nullptr ? by_branch : &expr;
}

const Expr* simplify_case(const Expr& expr, Literals& literals) {
  Vec<const Expr*> args;
  size_t i = 0;
  for (; i + 1 < expr.args.size() && !is(expr.args[i], Op::True); i += 2) {
    if (!expr.arg(i).is_constant()) args.append(expr.args.subspan(i, 2));
  }
  const Expr* otherwise = expr.args[std::min(i + 1, expr.args.size() - 1)];
  // Literals are not compared, so that the plan stays right for other values.
  while (!args.empty() && !is(otherwise, Op::Literal) && args[args.size() - 2]->is_movable() &&
         same_expr(*args.back(), *otherwise, literals)) {
    args.truncate(args.size() - 2);
  }
  if (args.empty()) return otherwise;
  if (args.size() == 2 && is_truth_value(args[1]->op) && is_truth_value(otherwise->op) &&
      args[1]->op != otherwise->op) {
    const Expr* chosen = make_test(Op::IsTrue, {args[0]});
    return is(otherwise, Op::False) ? chosen : make_not(chosen);
  }
  args.append(operands_of(otherwise, Op::Case));
  return std::ranges::equal(args, expr.args) ? &expr : with_args(expr, args.list());
}

const Expr* simplify_coalesce(const Expr& expr) {
  Vec<const Expr*> args;
  for (const Expr* arg : expr.args) {
    if (is(arg, Op::Null)) continue;
    args.push_back(arg);
    if (arg->is_constant()) break;
  }
  if (args.size() <= 1) return args.empty() ? make_null(expr.type) : args[0];
  return args.size() == expr.args.size() ? &expr : with_args(expr, args.list());
}

int64_t probe_is_listed(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return std::ranges::any_of(values[1].items, [&](const Value& item) { return compare(item, values[0]) == 0; }) ? 1 : 0;
}

const Expr* simplify_in(const Expr& expr, Literals& literals) {
  if (is(expr.args[0], Op::Null)) return make_null(expr.type);
  const Expr* list = fold(fold_list, expr.arg(1).type.array(), expr.args.subspan(1), literals);
  return list != nullptr ? simplify(make_test(Op::InSet, {expr.args[0], list}), literals) : &expr;
}

// The field of a row that is built on the spot. The other fields need not be computed.
const Expr* simplify_field_access(const Expr& expr, Literals& literals) {
  const Expr& row = expr.arg(0);
  if (row.op != Op::Row || row.checks_rows) return &expr;
  const std::optional<size_t> position =
      row.type.find_field(literals.pin(expr.arg(1).id, "the field of that name").text);
  return position ? row.args[*position] : &expr;
}

// The operands are simple already.
const Expr* simplify_top(const Expr& expr, Literals& literals) {
  const auto is_null = [](const Expr* arg) { return is(arg, Op::Null); };
  if (std::ranges::any_of(expr.args, is_null) && propagates_null(expr)) return make_null(expr.type);
  if (is_comparison(expr.op) || expr.op == Op::Same) return simplify_comparison(expr, literals);
  switch (expr.op) {
    case Op::And:
    case Op::Or: return simplify_connective(expr, literals);
    case Op::Not: return simplify_not(expr, literals);
    case Op::IsNull:
    case Op::IsNotNull:
      return expr.arg(0).is_constant() ? make_truth(is_null(expr.args[0]) == (expr.op == Op::IsNull)) : &expr;
    case Op::IsTrue:
    case Op::IsFalse:
      return expr.arg(0).is_constant() ? make_truth(is(expr.args[0], expr.op == Op::IsTrue ? Op::True : Op::False))
                                       : &expr;
    case Op::Case: return simplify_case(expr, literals);
    case Op::Coalesce: return simplify_coalesce(expr);
    case Op::In: return simplify_in(expr, literals);
    case Op::InSet: {
      if (expr.arg(0).op == Op::Literal && is_ordered_literal(expr.arg(1), expr.arg(0).type))
        return make_truth(
            literals.observe(probe_is_listed, {{expr.arg(0).id, expr.arg(1).id}}, "whether it is in the list") != 0);
      const Expr* narrow = without_widening(expr, literals);
      return narrow != nullptr ? narrow : &expr;
    }
    default:
      if (is_field_access(expr)) return simplify_field_access(expr, literals);
      const Expr* folded =
          expr.op == Op::Call ? fold_call(expr, literals) : fold(fold_of(expr.op), expr.type, expr.args, literals);
      return folded != nullptr ? folded : &expr;
  }
}

// Under AND and OR alone, turning a NULL to FALSE cannot change whether the whole is TRUE.
const Expr* as_condition(const Expr* expr) {
  if (is(expr, Op::Null)) return make_truth(false);
  if (!is(expr, Op::IsTrue) && !is(expr, Op::And) && !is(expr, Op::Or)) return expr;
  Workspace::check_stack();
  return is(expr, Op::IsTrue) ? as_condition(expr->args[0]) : with_args(*expr, map_list(expr->args, as_condition));
}

}  // namespace

bool is_ordered_literal(const Expr& literal, Type type) {
  return literal.op == Op::Literal && type.is_primitive() && !type.is(TypeId::Varbinary);
}

const Expr* simplify(const Expr* expr, Literals& literals) {
  if (expr->simplified) return expr;
  Workspace::check_stack();
  const Exprs args = map_list(expr->args, [&](const Expr* arg) { return simplify(arg, literals); });
  const Expr* result = simplify_top(*with_args(*expr, args), literals);
  result->simplified = true;
  return result;
}

Exprs simplify_conjuncts(Exprs conjuncts, Literals& literals) {
  const Exprs simple = map_list(
      conjuncts, [&](const Expr* conjunct) { return simplify(as_condition(simplify(conjunct, literals)), literals); });
  if (simple.size() == 1 && is(simple[0], Op::False)) return simple;
  if (std::ranges::none_of(simple, [](const Expr* each) { return is(each, Op::And) || each->is_constant(); }))
    return simple;
  Vec<const Expr*> flat;
  for (const Expr* conjunct : simple) {
    if (is(conjunct, Op::False)) return keep({conjunct});
    add_conjuncts(flat, conjunct);
  }
  return flat.list();
}

}  // namespace tufa::core
