#include "binder/bind.h"
#include "binder/conversion.h"
#include "types/registry.h"

namespace tufa::core {

const Expr* bind_conversion_call(const ast::Expr& syntax, const Function& function, Block& /*block*/) {
  refuse(syntax.span, function.name);
}
const Expr* bind_clock(const ast::Identifier& name, Block& block) {
  if (!name.name.is("CURRENT_DATE") && !name.name.is("CURRENT_TIMESTAMP")) return nullptr;
  return make_call(find_functions(name.name.text), {}, name.span, block.query);
}
const Expr* bind_collate(const ast::Expr& syntax, Block& /*block*/) { refuse(syntax.span, "COLLATE"); }

}  // namespace tufa::core
