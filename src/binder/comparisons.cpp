#include <algorithm>
#include <array>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"
#include "plan/build.h"
#include "types/coercion.h"

namespace tufa::core {
namespace {

const Expr* compare_rows(Op op, Exprs left, Exprs right, Span span, Block& block, Purpose purpose) {
  Workspace::check_stack();
  if (left.size() != right.size()) {
    fail(Code::TypeMismatch, span, format("this compares {} values with {}", left.size(), right.size()));
  }
  if (op == Op::Equal || op == Op::Same || op == Op::NotEqual) {
    Vec<const Expr*> tests;
    for (size_t i = 0; i < left.size(); ++i) tests.push_back(comparison(op, left[i], right[i], span, block, purpose));
    return op == Op::NotEqual ? make_or(tests.list()) : make_and(tests.list());
  }
  if (left.size() == 1) return comparison(op, left[0], right[0], span, block, purpose);
  // The first field that differs decides.
  const Op strict = holds(op, -1) ? Op::Less : Op::Greater;
  const Expr* a = block.evaluated_once(left[0]);
  const Expr* b = block.evaluated_once(right[0]);
  const Expr* rest = compare_rows(op, left.subspan(1), right.subspan(1), span, block, purpose);
  return make_test(Op::Or, {comparison(strict, a, b, span, block, purpose),
                            make_test(Op::And, {comparison(Op::Equal, a, b, span, block, purpose), rest})});
}

const Expr* compare_with_each(Op op, bool all, const Expr* value, Exprs candidates, Span span, Block& block) {
  value = block.evaluated_once(value);
  const Exprs tests =
      map_list(candidates, [&](const Expr* candidate) { return comparison(op, value, candidate, span, block); });
  return all ? make_and(tests) : make_or(tests);
}

int64_t probe_looks_like_array(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view text = trim(values[0].text);
  return text.starts_with('{') || text.starts_with('[') ? 1 : 0;
}

// In x = ANY (?) and x = ANY ('{1,2}'), the one operand stands for an array of candidates.
const Expr* as_array_of(const Expr& value, const Expr* operand, Span span, Query& query) {
  if (is_untyped_parameter(*operand)) {
    require_type(value, span);
    return coerce(operand, unconstrained(value.type).array(), query, span);
  }
  if (is_string_literal(*operand) &&
      query.literals.observe(probe_looks_like_array, {&operand->id, 1}, "whether it spells an array") != 0)
    refuse(span, "an array that is written as a string", "write ANY (ARRAY['a', 'b'])");
  return operand;
}

// A number that has been rounded to REAL beside the first of `args` must not then be widened beside a DOUBLE.
void unround_beside_doubles(Vec<const Expr*>& args, const ast::Expr& syntax, Block& block) {
  const auto is_double = [](const Expr* arg) { return arg->type.is(TypeId::Double); };
  if (!args[0]->type.is(TypeId::Real) || std::ranges::none_of(args, is_double)) return;
  for (size_t i = 1; i < args.size(); ++i) {
    if (syntax.args[i]->kind == ast::Expr::Kind::Literal) args[i] = bind_expr(*syntax.args[i], block);
  }
}

Vec<const Expr*> bind_candidates(const ast::Expr& syntax, Type type, Block& block) {
  Vec<const Expr*> candidates;
  for (const ast::Expr* candidate : syntax.args.subspan(1)) candidates.push_back(bind_beside(*candidate, type, block));
  return candidates;
}

// Each search yields a new column, so an expression equals a key of GROUP BY only if it reads the key's own search.
std::optional<ColumnId> find_grouped_search(const ArraySearch& search, Block& block) {
  if (block.clause != Clause::GroupBy && !block.is_above_grouping()) return std::nullopt;
  for (const Step& step : block.before_grouping) {
    if (step.search == nullptr || step.search->op != search.op ||
        !same_expr(*step.search->value, *search.value, block.query.literals) ||
        !same_expr(*step.search->array, *search.array, block.query.literals))
      continue;
    // A search that is only a part of a key is lost to grouping, but can be done again if no set drops its operands.
    const bool is_done_again = block.is_above_grouping() && !block.key_set.contains(step.column) &&
                               block.sets.size() == 1 && block.is_grouped(search.value) &&
                               block.is_grouped(search.array);
    if (!is_done_again) return step.column;
  }
  return std::nullopt;
}

const Expr* search_array(const ArraySearch& search, Span span, Block& block) {
  if (const std::optional<ColumnId> known = find_grouped_search(search, block)) return block.query.reference(*known);
  const Expr* array = block.over_groups(block.evaluated_once(search.array));
  auto* items = make_node<Unnest>(make_one_row());
  items->items = keep({Computed{block.query.add_column({"item", array->type.element()}), array}});
  const Expr* item = block.query.reference(items->items[0].id);
  const Expr* any =
      mark_any(items, comparison(search.op, block.evaluated_once(search.value), item, span, block), block);
  if (block.clause == Clause::GroupBy && !search.value->is_volatile && !search.array->is_volatile)
    block.before_grouping.back().search = make<ArraySearch>(search);
  return any;
}

}  // namespace

Type comparison_type(const Expr& left, const Expr& right, Span span, Purpose purpose) {
  if (is_string_literal(left) != is_string_literal(right)) {
    const Type other = is_string_literal(left) ? right.type : left.type;
    if (!other.is(TypeId::Null) && !other.is(TypeId::Row)) return type_beside_strings(other, purpose);
  }
  if (const std::optional<Type> common = common_type(left.type, right.type, purpose)) return *common;
  check_collations_agree(left.type, right.type, span);
  fail(Code::TypeMismatch, span, format("cannot compare {} with {}", to_string(left.type), to_string(right.type)),
       "convert one with CAST");
}

const Expr* comparison(Op op, const Expr* left, const Expr* right, Span span, Block& block, Purpose purpose) {
  // A STRUCT is one value, in which NULL equals NULL.
  if (left->op == Op::Row && right->op == Op::Row && !left->type.is_struct() && !right->type.is_struct())
    return compare_rows(op, left->args, right->args, span, block, purpose);
  std::array sides{left, right};
  if (block.query.options.dialect == InputDialect::Postgres) convert_compared_as_in_postgres(sides, span, block);
  const Type type = comparison_type(*sides[0], *sides[1], span, purpose);
  return make_test(op, {coerce(sides[0], type, block.query, span), coerce(sides[1], type, block.query, span)});
}

const Expr* bind_comparison(const ast::Expr& syntax, Block& block) {
  // A literal takes its type from the other side, so that side is bound first.
  const ast::Expr::Kind first = syntax.args[0]->kind;
  const bool is_row = syntax.args[1]->kind == ast::Expr::Kind::Operator && syntax.args[1]->op == Op::Row;
  const size_t fixed = first == ast::Expr::Kind::Literal || (first == ast::Expr::Kind::Subquery && is_row) ? 1 : 0;
  const Expr* sides[2];
  sides[fixed] = bind_expr(*syntax.args[fixed], block);
  sides[1 - fixed] = bind_beside(*syntax.args[1 - fixed], sides[fixed]->type, block);
  return comparison(syntax.op, sides[0], sides[1], syntax.span, block);
}

const Expr* bind_between(const ast::Expr& syntax, Block& block) {
  const Expr* value = block.evaluated_once(bind_expr(*syntax.args[0], block));
  Vec<const Expr*> args(concat(keep({value}), bind_candidates(syntax, value->type, block).list()));
  // A floating bound makes both comparisons approximate, as in DuckDB.
  if (std::ranges::any_of(args, [](const Expr* arg) { return arg->type.is_floating(); }) &&
      std::ranges::all_of(args, [](const Expr* arg) { return arg->type.is_number(); })) {
    unround_beside_doubles(args, syntax, block);
    unify(args, "the operands of BETWEEN", block.query, syntax.span, Purpose::Compare);
  }
  const auto lies_between = [&](const Expr* low, const Expr* high) {
    return make_test(Op::And, {comparison(Op::GreaterOrEqual, args[0], low, syntax.span, block),
                               comparison(Op::LessOrEqual, args[0], high, syntax.span, block)});
  };
  if (!syntax.symmetric) return lies_between(args[1], args[2]);
  const Expr* first = block.evaluated_once(args[1]);
  const Expr* second = block.evaluated_once(args[2]);
  return make_test(Op::Or, {lies_between(first, second), lies_between(second, first)});
}

const Expr* bind_in_list(const ast::Expr& syntax, Block& block) {
  const Expr* value = bind_expr(*syntax.args[0], block);
  const Vec<const Expr*> candidates = bind_candidates(syntax, value->type, block);
  if (value->op == Op::Row || candidates.size() == 1)
    return compare_with_each(Op::Equal, false, value, candidates.list(), syntax.span, block);
  Vec<const Expr*> args;
  args.push_back(value);
  args.append(candidates.list());
  unround_beside_doubles(args, syntax, block);
  unify(args, "the values of this IN", block.query, syntax.span, Purpose::Compare);
  return make_expr(Op::In, TypeId::Boolean, args.list());
}

// NULLIF compares in the common type, but returns its first argument unconverted.
const Expr* bind_null_if(const ast::Expr& syntax, const Function& function, Block& block) {
  const Expr* value = bind_expr(*syntax.args[0], block);
  const Expr* other = bind_beside(*syntax.args[1], value->type, block);
  const Type compared = comparison_type(*value, *other, syntax.span);
  if (value->type.is(TypeId::Null)) value = coerce(value, unconstrained(compared), block.query, syntax.span);
  if (same_representation(value->type, compared))
    return make_expr(Op::Call, value->type, keep({value, coerce(other, compared, block.query, syntax.span)}),
                     &function);
  // The value stands twice, so nested calls would double at each level.
  constexpr uint32_t largest_repeated = 100;
  value = value->size > largest_repeated ? block.query.reference(block.as_column(value, "value", syntax.span))
                                         : block.evaluated_once(value);
  return make_expr(Op::Case, value->type,
                   {comparison(Op::Equal, value, other, syntax.span, block), make_null(value->type), value});
}

const Expr* bind_quantified_list(const ast::Expr& syntax, Block& block) {
  const Expr* value = bind_expr(*syntax.args[0], block);
  const Vec<const Expr*> candidates = bind_candidates(syntax, value->type, block);
  const Expr* array =
      candidates.size() == 1 ? as_array_of(*value, candidates[0], syntax.span, block.query) : candidates[0];
  if (candidates.size() > 1 || array->type.dimensions() <= value->type.dimensions()) {
    return compare_with_each(syntax.op, syntax.all, value, candidates.list(), syntax.span, block);
  }
  if (array->op == Op::Array) return compare_with_each(syntax.op, syntax.all, value, array->args, syntax.span, block);
  const Expr* any = search_array({syntax.all ? negated(syntax.op) : syntax.op, value, array}, syntax.span, block);
  return syntax.all ? make_not(any) : any;
}

}  // namespace tufa::core
