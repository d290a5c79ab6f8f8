#include "binder/bind.h"
#include "binder/branches.h"
#include "binder/built.h"
#include "binder/conversion.h"

namespace tufa::core {
namespace {

using Syntax = ast::Expr::Kind;

const Expr* bind_boolean(const ast::Expr& syntax, Block& block) {
  return coerce_to_boolean(bind_expr(syntax, block), block.query, syntax.span);
}

const Expr* bind_logical(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> args;
  args.reserve(syntax.args.size());
  for (const ast::Expr* arg : syntax.args) args.push_back(bind_boolean(*arg, block));
  return make_expr(syntax.op, TypeId::Boolean, args.list());
}

// A row is NULL where all its fields are, and NOT NULL where none is.
const Expr* null_test(Op op, const Expr* value) {
  if (value->op != Op::Row || value->type.is_struct()) return make_test(op, {value});
  return make_and(map_list(value->args, [&](const Expr* field) { return make_test(op, {field}); }));
}

const Expr* bind_like(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> args = bind_all(syntax.args, block);
  for (size_t i = 0; i < args.size(); ++i) {
    if (!args[i]->type.is(TypeId::Varchar) && !args[i]->type.is(TypeId::Null) && !args[i]->type.is_text_like()) {
      fail(Code::TypeMismatch, syntax.args[i]->span, format("LIKE takes text, not {}", to_string(args[i]->type)),
           "convert it with CAST");
    }
    args[i] = coerce(args[i], TypeId::Varchar, block.query, syntax.span);
  }
  return make_expr(syntax.op, TypeId::Boolean, args.list());
}

const Expr* bind_array(const ast::Expr& syntax, Block& block) {
  Vec<const Expr*> items = bind_all(syntax.args, block);
  const Type element = unify(items, "the items of this array", block.query, syntax.span);
  return make_expr(Op::Array, element.array(), items.list());
}

const Expr* bind_subscript(const ast::Expr& syntax, Block& block) {
  const Expr* value = bind_expr(*syntax.args[0], block);
  if (value->type.is(TypeId::Row)) return bind_row_item(value, *syntax.args[1], block);
  return bind_item(value, bind_expr(*syntax.args[1], block), syntax.span, block);
}

const Expr* bind_operator(const ast::Expr& syntax, Block& block) {
  switch (syntax.op) {
    case Op::Column: return bind_bound_syntax(syntax, block);
    case Op::Null: return make_null({});
    case Op::True:
    case Op::False: return make_truth(syntax.op == Op::True);
    case Op::And:
    case Op::Or:
    case Op::Not:
    case Op::IsTrue:
    case Op::IsFalse: return bind_logical(syntax, block);
    case Op::IsNull:
    case Op::IsNotNull: return null_test(syntax.op, bind_expr(*syntax.args[0], block));
    case Op::In: return bind_in_list(syntax, block);
    case Op::Like:
    case Op::ILike: return bind_like(syntax, block);
    case Op::Add:
    case Op::Negate: return bind_sign(syntax.op, bind_expr(*syntax.args[0], block), syntax.span, block.query);
    case Op::Concat: return bind_concat(syntax, block);
    case Op::Array: return bind_array(syntax, block);
    case Op::Subscript: return bind_subscript(syntax, block);
    case Op::Row: return make_row(bind_all(syntax.args, block).list(), syntax.span);
    default: return bind_comparison(syntax, block);
  }
}

const Expr* bind_parameter(const ast::Expr& syntax, Block& block) {
  const ast::Exprs given = block.scope.binding.parameters;
  if (!given.empty()) return bind_expr(*given[syntax.slot - 1], block);
  return make_leaf(Op::Parameter, block.query.parameter_types[syntax.slot - 1], syntax.slot);
}

const Expr* bind_case(const ast::Expr& syntax, Block& block) {
  const Expr* subject = syntax.args[0] == nullptr
                            ? nullptr
                            : block.evaluated_once(bind_expr(*syntax.args[0], block), syntax.args.size() / 2);
  Vec<const Expr*> conditions;
  Vec<const Expr*> results;
  Branches branches(block);
  for (size_t i = 1; i + 1 < syntax.args.size(); i += 2) {
    const ast::Expr& when = *syntax.args[i];
    conditions.push_back(branches.unless_taken([&] {
      if (subject == nullptr) return bind_boolean(when, block);
      return comparison(Op::Equal, subject, bind_beside(when, subject->type, block), when.span, block);
    }));
    results.push_back(branches.take_where(conditions.back(), [&] { return bind_expr(*syntax.args[i + 1], block); }));
  }
  results.push_back(syntax.args.back() == nullptr ? make_null({}) : branches.unless_taken([&] {
    return bind_expr(*syntax.args.back(), block);
  }));
  const Type type = unify(results, "the results of this CASE", block.query, syntax.span);
  Vec<const Expr*> args;
  for (size_t i = 0; i < conditions.size(); ++i) args.append({{conditions[i], results[i]}});
  args.push_back(results.back());
  return make_expr(Op::Case, type, args.list());
}

}  // namespace

const Expr* bind_as_standard(const ast::Expr& syntax, Block& block) {
  switch (syntax.kind) {
    case Syntax::Name: return bind_name(syntax, block);
    case Syntax::Star: fail(Code::Syntax, syntax.span, "* stands only in a select list and in COUNT(*)");
    case Syntax::Literal:
    case Syntax::One:
    case Syntax::Bytes:
    case Syntax::Typed: return bind_literal(syntax, block);
    case Syntax::Interval: return bind_interval(syntax, block);
    case Syntax::Parameter: return bind_parameter(syntax, block);
    case Syntax::Operator: return bind_operator(syntax, block);
    case Syntax::Chain: return bind_chain(syntax, block);
    case Syntax::Between: return bind_between(syntax, block);
    case Syntax::InSet: return bind_in_set(syntax, block);
    case Syntax::Quantified:
      return syntax.query != nullptr ? bind_quantified(syntax, block) : bind_quantified_list(syntax, block);
    case Syntax::Exists: return bind_exists(syntax, block);
    case Syntax::Subquery: return bind_scalar_subquery(syntax, block);
    case Syntax::Case: return bind_case(syntax, block);
    case Syntax::Call: return bind_call(syntax, block);
    case Syntax::Collate: return bind_collate(syntax, block);
    case Syntax::Slice: return bind_slice(syntax, block);
    case Syntax::Field: return bind_field(bind_expr(*syntax.args[0], block), syntax.path[0], block);
    case Syntax::Struct: return bind_struct(syntax, block);
    case Syntax::Map: return bind_map(syntax, block);
    case Syntax::ArraySubquery: return bind_array_subquery(syntax, block);
    case Syntax::Lambda: fail(Code::BadCall, syntax.span, "this function takes no lambda here");
    case Syntax::Named: fail(Code::BadCall, syntax.span, "this function takes no named argument");
    case Syntax::TryCast:
    case Syntax::Cast: break;
  }
  return bind_cast(syntax, block);
}

const Expr* bind_expr(const ast::Expr& syntax, Block& block) {
  Workspace::check_stack();
  const Expr* expr = block.query.options.dialect == InputDialect::Standard ? nullptr : bind_in_dialect(syntax, block);
  if (expr == nullptr) expr = bind_as_standard(syntax, block);
  // BETWEEN and CASE repeat an operand, so nesting them doubles what must be written out.
  if (const int64_t most = block.query.options.expression_size; expr->size > most) {
    fail(Code::LimitExceeded, syntax.span, format("this expression expands to more than {} terms", most),
         "the setting query.max.expression.size is the limit");
  }
  return expr;
}

Vec<const Expr*> bind_all(ast::Exprs syntax, Block& block) {
  Vec<const Expr*> exprs;
  exprs.reserve(syntax.size());
  for (const ast::Expr* each : syntax) exprs.push_back(bind_expr(*each, block));
  return exprs;
}

const Expr* make_row(Exprs fields, Span span) {
  if (fields.empty()) fail(Code::Syntax, span, "a row needs a value");
  Vec<Field> types;
  for (const Expr* field : fields) types.push_back({unnamed_field(types.size()), field->type});
  return make_expr(Op::Row, Type::row(types.list()), fields);
}

}  // namespace tufa::core
