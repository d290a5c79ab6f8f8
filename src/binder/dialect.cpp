#include "binder/bind.h"
#include "binder/conversion.h"

namespace tufa::core {

const Expr* bind_in_dialect(const ast::Expr& syntax, Block& /*block*/) { refuse(syntax.span, "this dialect"); }

}  // namespace tufa::core
