#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "binder/time_zones.h"
#include "types/coercion.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

// A short chain is a tree of pairs, so that GROUP BY a + b is found in a + b + 1. A longer one is kept flat.
constexpr size_t longest_tree = 32;

Arithmetic resolve(Op op, Type left, bool left_is_string, const Expr& right, Span span) {
  const bool right_is_string = is_string_literal(right);
  const bool subtracts_dates = op == Op::Subtract && left.has_date() && right_is_string;
  const std::optional<Arithmetic> types = left_is_string && right_is_string
                                              ? std::nullopt
                                              : resolve_arithmetic(op, left_is_string ? Type() : left,
                                                                   subtracts_dates   ? left
                                                                   : right_is_string ? Type()
                                                                                     : right.type);
  if (!types) {
    fail(Code::TypeMismatch, span,
         format("there is no operator {} for {} and {}", symbol_of(op), to_string(left), to_string(right.type)));
  }
  return *types;
}

// Whether it is no plain operator in a plan.
bool needs_functions(Op op, Type left, Type right, const Options& options) {
  return is_instant(left) || is_instant(right) ||
         (op == Op::Divide && (divides_huge_integers(left, right) || divides_as_decimals(left, right, options)));
}

const Expr* divide_huge_integers(const Expr* left, const Expr* right, Span span, Query& query) {
  const Type type = Type::huge_integer(left->type.as_decimal().precision);
  const Expr* divisor = coerce(right, Type::huge_integer(right->type.as_decimal().precision), query, span);
  return make_expr(Op::Call, type, keep({coerce(left, type, query, span), divisor}), &builtin("INTEGER_DIVIDE"));
}

// Collects operands while the operator and the kind of type stay the same.
class Run {
 public:
  Run(const Expr* first, Span span, Query& query) : type_(first->type), span_(span), query_(query) {
    operands_.push_back(first);
  }

  void add(Op op, const Expr* operand) {
    if (needs_functions(op, type_, operand->type, query_.options)) {
      const Expr* result = arithmetic(op, finish(), operand, span_, query_);
      type_ = result->type;
      return start_with(result);
    }
    const bool is_open = operands_.size() > 1 && op == op_ && type_.is_number() && !wide_;
    const Arithmetic types =
        resolve(op, type_, operands_.size() == 1 && is_string_literal(*operands_[0]), *operand, span_);
    if (!is_open || !same_representation(types.left, type_)) restart(types.left);
    operands_.push_back(coerce(operand, types.right, query_, span_));
    op_ = op;
    type_ = types.result;
  }

  // Each change between + and - nests a plan one level deeper, so where there are very many, all become terms of one
  // sum. Only the least integer of a type has no opposite, so integers are added in a wider type.
  void add_term(Op op, const Expr* operand) {
    if (!type_.is_number() || !operand->type.is_number()) return add(op, operand);
    const Arithmetic types = resolve(op, type_, false, *operand, span_);
    const auto signed_term = [&](Type type) {
      return bind_sign(op == Op::Add ? op : Op::Negate, coerce(operand, type, query_, span_), span_, query_);
    };
    if (!types.result.is_integer()) return add(Op::Add, signed_term(types.right));
    const Type wide = types.result.is(TypeId::BigInt) ? Type::decimal(max_precision, 0) : Type(TypeId::BigInt);
    if (wide_ != wide) restart(wide);
    operands_.push_back(signed_term(wide));
    op_ = Op::Add;
    type_ = types.result;
    wide_ = wide;
  }

  const Expr* finish() const {
    if (operands_.size() == 1) return operands_[0];
    return coerce(make_expr(op_, wide_.value_or(type_), operands_.list()), type_, query_, span_);
  }

 private:
  // Makes all that has been collected the first operand.
  void restart(Type type) { start_with(coerce(finish(), type, query_, span_)); }

  void start_with(const Expr* first) {
    operands_ = {};
    operands_.push_back(first);
    wide_.reset();
  }

  Vec<const Expr*> operands_;
  Op op_ = Op::Add;
  Type type_;
  std::optional<Type> wide_;  // In which the operands are added, where that is not `type_`.
  Span span_;
  Query& query_;
};

bool changes_sign_very_often(List<Op> ops) {
  constexpr size_t most_changes = 64;
  size_t changes = 0;
  for (size_t i = 1; i < ops.size(); ++i) changes += ops[i] != ops[i - 1] ? 1 : 0;
  return changes > most_changes && (ops[0] == Op::Add || ops[0] == Op::Subtract);
}

}  // namespace

const Expr* arithmetic(Op op, const Expr* left, const Expr* right, Span span, Query& query) {
  if (needs_functions(op, left->type, right->type, query.options)) {
    if (is_instant(left->type) || is_instant(right->type)) return instant_arithmetic(op, left, right, span, query);
    return divides_huge_integers(left->type, right->type) ? divide_huge_integers(left, right, span, query)
                                                          : divide_decimals(left, right, span, query);
  }
  const Arithmetic types = resolve(op, left->type, is_string_literal(*left), *right, span);
  return make_expr(op, types.result, {coerce(left, types.left, query, span), coerce(right, types.right, query, span)});
}

const Expr* bind_chain(const ast::Expr& syntax, Block& block) {
  const Expr* result = bind_expr(*syntax.args[0], block);
  if (syntax.args.size() <= longest_tree) {
    for (size_t i = 1; i < syntax.args.size(); ++i) {
      const Span span = syntax.span.through(syntax.args[i]->span);
      result = arithmetic(syntax.ops[i - 1], result, bind_expr(*syntax.args[i], block), span, block.query);
    }
    return result;
  }
  Run run(result, syntax.span, block.query);
  const auto add = changes_sign_very_often(syntax.ops) ? &Run::add_term : &Run::add;
  for (size_t i = 1; i < syntax.args.size(); ++i) (run.*add)(syntax.ops[i - 1], bind_expr(*syntax.args[i], block));
  return run.finish();
}

const Expr* bind_concat(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> parts = bind_all(syntax.args, block);
  if (std::ranges::any_of(parts, [](const Expr* part) { return part->type.is_array(); }))
    return concatenate_arrays(parts.list(), syntax.span, block.query);
  for (const Expr*& part : parts) {
    if (part->type.is(TypeId::Varbinary)) refuse(syntax.span, format("|| on {}", to_string(part->type)));
    part = coerce(part, TypeId::Varchar, block.query, syntax.span);
  }
  const auto joined = [&](Exprs texts) {
    return make_expr(Op::Concat, with_collation_of(texts, TypeId::Varchar, syntax.span), texts);
  };
  if (parts.size() > longest_tree) return joined(parts.list());
  const Expr* result = parts[0];
  for (const Expr* part : parts.list().subspan(1)) result = joined(keep({result, part}));
  return result;
}

const Expr* bind_sign(Op op, const Expr* operand, Span span, Query& query) {
  if (operand->type.is(TypeId::Null)) operand = coerce(operand, TypeId::Integer, query, span);
  const Type type = operand->type;
  if (!type.is_number() && !type.is(TypeId::Interval)) {
    fail(Code::TypeMismatch, span, format("{} cannot have a sign", to_string(type)));
  }
  if (op == Op::Add) return operand;
  // -9223372036854775808 is a BIGINT, though its digits without the sign are too large for one.
  if (operand->op == Op::Literal && type.is_huge_integer) {
    if (const auto least =
            query.literals.derive(fold_negate, TypeId::BigInt, {&operand->id, 1}, "whether it is the least BIGINT"))
      return make_leaf(Op::Literal, TypeId::BigInt, *least);
  }
  const std::optional<Slot> slot =
      operand->op == Op::Literal
          ? query.literals.derive(fold_negate, type, {&operand->id, 1}, "whether it fits its type")
          : std::nullopt;
  if (slot) return make_leaf(Op::Literal, type, *slot);
  if (operand->op != Op::Literal || !type.is(TypeId::BigInt)) return make_expr(Op::Negate, type, {operand});
  // And its opposite is beyond BIGINT again.
  Type huge = type.as_decimal();
  huge.is_huge_integer = true;
  return make_expr(Op::Negate, huge, {coerce(operand, huge, query, span)});
}

}  // namespace tufa::core
