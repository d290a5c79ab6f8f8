#include "substrait/expressions.h"

#include "plan/guards.h"
#include "substrait/schema.h"
#include "substrait/stencil.h"
#include "types/coercion.h"

namespace tufa::core::substrait {
namespace {

// What is written for the others may repeat an operand.
bool writes_operands_once(const Expr& expr) {
  if (expr.op == Op::Call) return expr.args.empty() || (expr.args.size() == 1 && expr.type.is_floating());
  if (expr.op == Op::Cast) return !expr.type.is_integer() || !expr.arg(0).type.is_floating();
  if (is_division(expr.op)) return expr.type.is_floating() && all_movable(expr.args.subspan(1));
  if (is_arithmetic(expr.op)) return expr.type.is_number();
  return expr.op == Op::Case || (is_predicate(expr.op) && !is_in_list(expr.op));
}

}  // namespace

// A division is written so that it cannot. Nor does overflow count, here as in plan/guards.h.
bool may_fail_in_engine(const Expr* expr) {
  Workspace::check_stack();
  if (!expr->needs_guard) return false;
  const bool adds_decimals = expr->op == Op::Cast && expr->type.is(TypeId::Decimal) &&
                             expr->type.precision == max_precision && expr->arg(0).type.is_exact();
  return (fails_for_some_values(*expr) && !adds_decimals && !is_division(expr->op)) ||
         std::ranges::any_of(expr->args, may_fail_in_engine);
}

void Expressions::check_may_be_eager(Exprs branches) const {
  if (target.evaluates_all_branches && std::ranges::any_of(branches, may_fail_in_engine))
    target.cannot_say("an expression that can fail, under a condition that may guard it,");
}

void Expressions::read_from(List<RelColumn> columns) {
  columns_ = columns;
  for (uint32_t ordinal = 0; ordinal < columns.size(); ++ordinal) {
    ordinal_of_.resize(columns[ordinal].id + 1, 0);
    ordinal_of_[columns[ordinal].id] = ordinal;
  }
}

Term Expressions::column_with(ColumnId id) const {
  const uint32_t ordinal = id < ordinal_of_.size() ? ordinal_of_[id] : UINT32_MAX;
  if (ordinal >= columns_.size() || columns_[ordinal].id != id)
    fail(Code::Internal, {}, "a Substrait relation lacks a column");
  return column(ordinal, columns_[ordinal].type, columns_[ordinal].nullable);
}

List<Term> Expressions::lower_all(Exprs exprs) {
  Vec<Term> terms;
  terms.reserve(exprs.size());
  for (const Expr* expr : exprs) terms.push_back(lower(*expr));
  return terms.list();
}

Term Expressions::conjunction(Exprs conjuncts) { return connect("AND", lower_all(conjuncts)); }

bool Expressions::leaves_gap(Slot slot, Type type) const {
  return notes_ != nullptr && notes_->literals.varies(slot) && compares_terms == 0 && !type.is_nested() &&
         !values_[slot].is_null();
}

Term Expressions::lower_literal(const Expr& expr) {
  if (!leaves_gap(expr.id, expr.type)) return literal(*known_value(expr.id), expr.type);
  return {mark_gap({expr.id, expr.type, false}, *notes_), expr.type, false, {}, known_value(expr.id)};
}

Term Expressions::lower(const Expr& expr) {
  Workspace::check_stack();
  switch (expr.op) {
    case Op::Column: return column_with(expr.id);
    case Op::Literal: return lower_literal(expr);
    case Op::Null: return null(expr.type);
    case Op::True:
    case Op::False: return truth(expr.op == Op::True);
    case Op::Parameter: return lower_parameter(expr);
    case Op::Lambda:
    case Op::Variable: target.cannot_say("a lambda");
    default: break;
  }
  if (expr.is_volatile && !target.is_specification && !writes_operands_once(expr))
    target.cannot_say(format("a volatile value within {}", name_of(expr)));
  return lower_operator(expr, lower_all(expr.op == Op::InSet ? expr.args.first(1) : expr.args));
}

// Its own frame, so that a deep expression takes little stack.
[[gnu::noinline]] Term Expressions::lower_operator(const Expr& expr, List<Term> args) {
  if (is_comparison(expr.op) || expr.op == Op::Same) return compare(expr.op, args[0], args[1]);
  if (is_arithmetic(expr.op)) {
    Term result = args[0];
    for (const Term& next : args.subspan(1)) result = arithmetic(expr.op, result, next);
    return convert(result, expr.type);
  }
  switch (expr.op) {
    case Op::And:
    case Op::Or: return connect(name_of(expr.op), target.merges_lists ? with_lists_apart(expr, args) : args);
    case Op::IsTrue:
    case Op::IsFalse:
      if (has(name_of(expr.op), TypeId::Boolean)) break;
      return or_else(expr.op == Op::IsTrue ? args[0] : negation(args[0]), truth(false));
    case Op::In:
    case Op::InSet: return lower_in(expr, args);
    case Op::Like:
    case Op::ILike: return lower_like(expr, args);
    case Op::Negate:
      if (has("NEGATE", expr.type) || !expr.type.is_number()) break;
      return convert(arithmetic(Op::Multiply, args[0],
                                expr.type.is_floating() ? real(-1, expr.type) : integer(-1, TypeId::TinyInt)),
                     expr.type);
    case Op::Cast: return convert(args[0], expr.type);
    case Op::Case: check_may_be_eager(expr.args.subspan(1)); return pick(args);
    case Op::Array:
    case Op::Row: return lower_nested(expr, args);
    case Op::SingleRow:
      return unless_error(compare(Op::Greater, args[1], integer(1, args[1].type)),
                          "a scalar subquery has more than one row", args[0]);
    case Op::Coalesce:
      if (target.is_specification || std::ranges::none_of(expr.args.subspan(1), may_fail_in_engine)) break;
      check_may_be_eager(expr.args.subspan(1));
      return lazy_coalesce(args);
    case Op::Call: return lower_call(expr, args);
    default: break;
  }
  return call(name_of(expr.op), expr.type, args);
}

Term Expressions::lower_parameter(const Expr& expr) {
  if (!target.is_specification) target.cannot_say("a parameter without a value");
  const Message parameter =
      Message().message(pb::parameter::type, type(expr.type, true)).number(pb::parameter::reference, expr.id - 1);
  return {Message().message(pb::expression::dynamic_parameter, parameter), expr.type};
}

Term Expressions::as_key(const Term& value) {
  if (target.is_specification) return value;
  if (value.type.is_nested()) target.cannot_say(format("comparing values of {}", excerpt(to_string(value.type))));
  if (!value.type.is_floating()) return value;
  // Adding zero turns -0 into 0. An engine also tells one NaN from another.
  if (value.constant != nullptr)
    return value.constant.is_null() ? value : real(value.constant->to_double() + 0.0, value.type);
  const Term sum = call("PLUS", value.type, {value, real(0, value.type)});
  return has("NAN_OR", value.type) ? call("NAN_OR", value.type, {sum, nan(value.type)})
                                   : pick({test("ISNAN", {value}), nan(value.type), sum});
}

// To tufa, NaN equals itself and is above every number.
Term Expressions::compare_floats(Op op, const Term& left, const Term& right) {
  const auto is_nan = [&](const Term& value) { return test("ISNAN", {value}); };
  switch (op) {
    case Op::Equal: return either(test("EQUALS", {left, right}), both(is_nan(left), is_nan(right)));
    case Op::Less: return either(test("LESS_THAN", {left, right}), both(negation(is_nan(left)), is_nan(right)));
    case Op::Greater: return compare_floats(Op::Less, right, left);  // NOLINT(readability-suspicious-call-argument)
    default: return negation(compare_floats(negated(op), left, right));
  }
}

Term Expressions::compare(Op op, Term left, Term right) {
  if (!same_representation(left.type, right.type)) {
    const Type common = without_length(common_type(left.type, right.type, Purpose::Compare).value_or(left.type));
    left = convert(left, common);
    right = convert(right, common);
  }
  if (op == Op::Same && !has(name_of(op), left.type))
    return or_else(compare(Op::Equal, left, right), both(is_null(left), is_null(right)));
  if (left.type.is_floating() && !target.is_specification) {
    if (!target.orders_floats_by_bits) return compare_floats(op, left, right);
    left = as_key(left);
    right = as_key(right);
  }
  return test(name_of(op), {left, right});
}

Term Expressions::or_else(const Term& value, const Term& otherwise) {
  return call("COALESCE", value.type, {value, otherwise});
}

Term Expressions::pick(List<Term> parts) {
  if (!target.mistakes_null_in_case) return choose(parts);
  Vec<Term> changed(parts);
  if (parts.size() == 3) changed = Vec<Term>(keep({parts[0], parts[1], truth(false), null(parts[2].type), parts[2]}));
  if (!parts.back().type.is(TypeId::Boolean)) return choose(changed.list());
  for (size_t i = 0; i < changed.size(); ++i) {
    if (i % 2 == 1 || i + 1 == changed.size()) changed[i] = cast(changed[i], TypeId::TinyInt);
  }
  return cast(choose(changed.list()), TypeId::Boolean);
}

// A second list of one value is hidden in casts. The consumer also makes a list of equalities under an OR.
List<Term> Expressions::with_lists_apart(const Expr& connective, List<Term> operands) {
  Vec<Term> apart(operands);
  ColumnSet listed;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Expr& operand = connective.arg(i).op == Op::Not ? connective.arg(i).arg(0) : connective.arg(i);
    if (!is_in_list(operand.op) && operand.op != Op::Or && operand.op != Op::And) continue;
    if (operand.columns.subset_of(listed)) apart[i] = cast(cast(operands[i], TypeId::TinyInt), TypeId::Boolean);
    listed |= operand.columns;
  }
  return apart.list();
}

Term Expressions::lower_in(const Expr& expr, List<Term> args) {
  const Term& value = args[0];
  Vec<Term> candidates(args.subspan(1));
  const bool is_plain_list = expr.op == Op::InSet && !value.type.is_floating() && !value.type.is_nested();
  const bool is_spelled_out = !target.is_specification && (target.is_minimal || !is_plain_list);
  const bool is_gap = expr.op == Op::InSet && !is_spelled_out && leaves_gap(expr.arg(1).id, value.type);
  if (expr.op == Op::InSet && !is_gap) {
    for (const Value& item : known_value(expr.arg(1).id)->items) candidates.push_back(literal(item, value.type));
  }
  if (is_spelled_out) {
    for (Term& candidate : candidates) candidate = compare(Op::Equal, value, candidate);
    return connect("OR", candidates.list());
  }
  Message list = Message().message(pb::or_list::value, value.message);
  for (const Term& candidate : candidates) list.message(pb::or_list::options, candidate.message);
  if (is_gap) list.fields_of(mark_gap({expr.arg(1).id, value.type, true}, *notes_));
  return {Message().message(pb::expression::singular_or_list, list), TypeId::Boolean,
          std::ranges::any_of(args, &Term::nullable)};
}

Term Expressions::lower_nested(const Expr& expr, List<Term> args) {
  if (!target.is_specification) target.cannot_say(name_of(expr));
  if (args.empty()) return literal(Value::of_array({}), expr.type);
  if (expr.type.is_struct()) target.cannot_say("making a STRUCT");
  Message items;
  for (const Term& item : args) items.message(pb::first, item.message);
  return {Message().message(pb::expression::nested, expr.op == Op::Array ? pb::nested::list : pb::nested::row, items),
          expr.type, false};
}

// No standard function raises an error, but a cast does. It fails only for that text, even where CASE is eager.
Term Expressions::unless_error(const Term& is_wrong, std::string_view message, const Term& value) {
  const Term digits = pick({is_wrong, text(message), text("0")});
  return only_if(compare(Op::Equal, cast(digits, TypeId::Integer), integer(0, TypeId::Integer)), value);
}

// An engine evaluates every operand of a COALESCE.
Term Expressions::lazy_coalesce(List<Term> args) {
  Vec<Term> parts;
  for (const Term& arg : args.first(args.size() - 1)) parts.append(keep({test("IS_NOT_NULL", {arg}), arg}));
  parts.push_back(args.back());
  return pick(parts.list());
}

}  // namespace tufa::core::substrait
