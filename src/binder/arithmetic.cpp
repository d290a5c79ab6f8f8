#include "binder/bind.h"
#include "binder/conversion.h"
#include "plan/operators.h"
#include "types/coercion.h"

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

// Collects operands while the operator and the kind of type stay the same.
class Run {
 public:
  Run(const Expr* first, Span span, Query& query) : type_(first->type), span_(span), query_(query) {
    operands_.push_back(first);
  }

  void add(Op op, const Expr* operand) {
    if (op == Op::Subtract && operand->type.is_number() && type_.is_number()) {
      op = Op::Add;
      const Type type = resolve(op, type_, false, *operand, span_).right;
      operand = bind_sign(Op::Negate, coerce(operand, type, query_, span_), span_, query_);
    }
    const bool is_open = operands_.size() > 1 && op == op_ && type_.is_number();
    const Arithmetic types =
        resolve(op, type_, operands_.size() == 1 && is_string_literal(*operands_[0]), *operand, span_);
    if (!is_open || !same_representation(types.left, type_)) {
      const Expr* so_far = coerce(finish(), types.left, query_, span_);
      operands_ = {};
      operands_.push_back(so_far);
    }
    operands_.push_back(coerce(operand, types.right, query_, span_));
    op_ = op;
    type_ = types.result;
  }

  const Expr* finish() const { return operands_.size() == 1 ? operands_[0] : make_expr(op_, type_, operands_.list()); }

 private:
  Vec<const Expr*> operands_;
  Op op_ = Op::Add;
  Type type_;
  Span span_;
  Query& query_;
};

}  // namespace

const Expr* arithmetic(Op op, const Expr* left, const Expr* right, Span span, Query& query) {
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
  for (size_t i = 1; i < syntax.args.size(); ++i) run.add(syntax.ops[i - 1], bind_expr(*syntax.args[i], block));
  return run.finish();
}

const Expr* bind_concat(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> parts = bind_all(syntax.args, block);
  for (const Expr*& part : parts) {
    if (part->type.is_array() || part->type.is(TypeId::Varbinary))
      refuse(syntax.span, format("|| on {}", to_string(part->type)));
    part = coerce(part, TypeId::Varchar, block.query, syntax.span);
  }
  if (parts.size() > longest_tree) return make_expr(Op::Concat, TypeId::Varchar, parts.list());
  const Expr* result = parts[0];
  for (const Expr* part : parts.list().subspan(1)) result = make_expr(Op::Concat, TypeId::Varchar, {result, part});
  return result;
}

const Expr* bind_sign(Op op, const Expr* operand, Span span, Query& query) {
  if (operand->type.is(TypeId::Null)) operand = coerce(operand, TypeId::Integer, query, span);
  const Type type = operand->type;
  if (!type.is_number() && !type.is(TypeId::Interval)) {
    fail(Code::TypeMismatch, span, format("{} cannot have a sign", to_string(type)));
  }
  if (op == Op::Add) return operand;
  const std::optional<Slot> slot =
      operand->op == Op::Literal
          ? query.literals.derive(fold_negate, type, {&operand->id, 1}, "whether it fits its type")
          : std::nullopt;
  return slot ? make_leaf(Op::Literal, type, *slot) : make_expr(Op::Negate, type, {operand});
}

}  // namespace tufa::core
