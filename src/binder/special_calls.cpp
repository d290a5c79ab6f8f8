#include "binder/bind.h"
#include "binder/conversion.h"
#include "types/registry.h"

namespace tufa::core {

const Expr* bind_special_call(const ast::Expr& syntax, List<const Function*> candidates, Block& /*block*/) {
  refuse(syntax.span, candidates[0]->name);
}

void fail_unknown_function(const ast::Identifier& name) {
  if (name.name.is("ROLLUP") || name.name.is("CUBE") || name.name.is("SETS")) {
    fail(Code::Grouping, name.span, "grouping sets stand only directly in GROUP BY");
  }
  NearestName nearest(name.name.text);
  nearest.consider("COALESCE");
  for (const Function* function : all_functions()) nearest.consider(function->name);
  fail(Code::UnknownFunction, name.span, format("unknown function {}", excerpt(name.name.text)), nearest.hint());
}

}  // namespace tufa::core
