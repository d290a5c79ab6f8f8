#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/dialect.h"

// Pinot's arithmetic. Its servers divide in DOUBLE. The multi-stage engine still declares a quotient of integers to be
// an integer, so the fraction lasts through the expression around it and is cut off from the result.
namespace tufa::core {
namespace {

// The stages after an aggregate convert the result of each operator to its declared type, and so does a group key.
bool is_cut_at_once(const Expr* left, const Expr* right, Span span, Block& block) {
  if (!block.query.options.multistage || !block.is_above_grouping() || !left->type.is_integer() ||
      !right->type.is_integer())
    return false;
  const Expr* quotient = arithmetic(Op::Divide, left, right, span, block.query);
  const auto is_read = [&](const Call& call) { return quotient->columns.contains(call.output); };
  return std::ranges::any_of(block.aggregates, is_read) ||
         (block.is_grouped(quotient) && !(block.is_grouped(left) && block.is_grouped(right)));
}

const Expr* pinot_arithmetic(Op op, const Expr* left, const Expr* right, Span span, Block& block) {
  const bool has_interval = left->type.is(TypeId::Interval) || right->type.is(TypeId::Interval);
  const bool adds = op == Op::Add || op == Op::Subtract;
  for (const Expr** operand : {&left, &right}) {
    const Type type = (*operand)->type;
    if (has_interval && adds && type.is(TypeId::BigInt))
      *operand = cast_as_in_pinot(*operand, TypeId::Timestamp, span, block);
    if (!has_interval && type.is(TypeId::Timestamp)) *operand = cast_as_in_pinot(*operand, TypeId::BigInt, span, block);
  }
  if (op == Op::Divide && left->type.is_number() && right->type.is_number() &&
      !is_cut_at_once(left, right, span, block)) {
    left = coerce(left, TypeId::Double, block.query, span);
    right = coerce(right, TypeId::Double, block.query, span);
  }
  return arithmetic(op, left, right, span, block.query);
}

struct PinotResult {
  const Expr* with_fraction;
  const Expr* as_declared;
};

PinotResult bind_arithmetic(const ast::Expr& syntax, Block& block) {
  Workspace::check_stack();
  bool are_integers = block.query.options.multistage;
  Type widest = TypeId::Integer;
  ast::Expr chain = syntax;
  Vec<const Expr*> values;
  chain.args = map_list(syntax.args, [&](const ast::Expr* arg) {
    Type declared;
    values.push_back(bind_with_fraction(*arg, declared, block));
    if (declared.is(TypeId::BigInt) || declared.is(TypeId::Timestamp)) widest = TypeId::BigInt;
    are_integers &= declared.is_integer() || declared.is(TypeId::Timestamp);
    return arg->kind == ast::Expr::Kind::Literal ? arg : as_syntax(values.back(), arg->span);
  });
  const Expr* value = bind_chain_with(pinot_arithmetic, chain, block);
  if (!are_integers) return {value, value};
  // A lone quotient that is cut at once is the standard one.
  if (values.size() == 2 && syntax.ops[0] == Op::Divide && values[0]->type.is_integer() && values[1]->type.is_integer())
    return {value, bind_as_standard(chain, block)};
  return {value, cut_to_declared(value, widest, syntax.span, block)};
}

}  // namespace

const Expr* bind_pinot_chain(const ast::Expr& syntax, Block& block) {
  return bind_arithmetic(syntax, block).as_declared;
}

const Expr* bind_with_fraction(const ast::Expr& syntax, Type& declared, Block& block) {
  if (syntax.kind != ast::Expr::Kind::Chain) {
    const Expr* value = bind_expr(syntax, block);
    declared = value->type;
    return value;
  }
  const PinotResult result = bind_arithmetic(syntax, block);
  declared = result.as_declared->type;
  // A group key has lost its fraction already.
  const bool is_key =
      block.is_above_grouping() && !block.is_grouped(result.with_fraction) && block.is_grouped(result.as_declared);
  return is_key ? result.as_declared : result.with_fraction;
}

ast::Expr* with_fractions(const ast::Expr& syntax, Type& declared) {
  auto* node = make<ast::Expr>(syntax);
  node->args = map_list(syntax.args, [&](const ast::Expr* arg) {
    return arg->kind == ast::Expr::Kind::Chain ? bound_later(arg, bind_with_fraction, declared) : arg;
  });
  return node;
}

const Expr* cut_to_declared(const Expr* value, Type declared, Span span, Block& block) {
  return declared.is_integer() && value->type.is_floating() ? cast_as_in_pinot(value, declared, span, block) : value;
}

}  // namespace tufa::core
