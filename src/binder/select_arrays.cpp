#include "binder/bind.h"
#include "binder/conversion.h"

namespace tufa::core {

const Expr* bind_select_unnest(const ast::Expr& syntax, Block& /*block*/) {
  refuse(syntax.span, "UNNEST outside FROM");
}
const Expr* bind_array_subquery(const ast::Expr& syntax, Block& /*block*/) { refuse(syntax.span, "ARRAY(subquery)"); }

}  // namespace tufa::core
