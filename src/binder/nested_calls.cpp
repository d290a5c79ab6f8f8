#include "binder/bind.h"
#include "binder/conversion.h"

namespace tufa::core {

const Expr* bind_nested_call(const ast::Expr& syntax, List<const Function*> candidates, Block& /*block*/) {
  refuse(syntax.span, candidates[0]->name);
}

const Expr* bind_item(const Expr* value, const Expr* index, Span span, Block& block) {
  if (!value->type.is_array() || (!index->type.is_integer() && !index->type.is(TypeId::Null))) {
    fail(Code::TypeMismatch, span,
         format("[] takes an array and an integer, not {} and {}", to_string(value->type), to_string(index->type)));
  }
  return make_expr(Op::Subscript, value->type.element(), {value, coerce(index, TypeId::BigInt, block.query, span)});
}

const Expr* bind_slice(const ast::Expr& syntax, Block& /*block*/) { refuse(syntax.span, "a slice"); }
const Expr* bind_map(const ast::Expr& syntax, Block& /*block*/) { refuse(syntax.span, "a MAP"); }

}  // namespace tufa::core
