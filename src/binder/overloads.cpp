#include "binder/bind.h"
#include "binder/built.h"
#include "binder/dialect.h"
#include "types/declared.h"
#include "types/registry.h"

namespace tufa::core {

// A built-in may bind its arguments in a way of its own, so it is given syntax, in which they are bound only once.
const Expr* bind_overloaded_call(const ast::Expr& syntax, List<const Function*> overloads, Block& block) {
  auto* call = make<ast::Call>(*syntax.call);
  call->is_built_in = true;
  auto* built_in = make<ast::Expr>(syntax);
  built_in->call = call;
  const bool names_a_unit = find_functions(call->name.name.text)[0]->takes_bare_unit && !syntax.args.empty() &&
                            syntax.args[0]->kind == ast::Expr::Kind::Name;
  if (names_a_unit || call->has_from || call->has_for || !call->trim_side.empty() ||
      !std::ranges::all_of(syntax.args, is_value_syntax))
    return bind_expr(*built_in, block);

  check_plain(syntax);
  const Exprs args = bind_all(syntax.args, block).list();
  const Vec<Argument> arguments = arguments_of(args);
  for (const Function* const& own : overloads) {
    if (takes_as_they_are(*own->declaration, arguments.list()))
      return make_call({&own, 1}, args, syntax.span, block.query);
  }
  size_t position = 0;
  built_in->args = map_list(syntax.args, [&](const ast::Expr* arg) {
    const Expr* value = args[position++];
    return is_leaf(value->op) && arg->query == nullptr && arg->args.empty() ? arg : as_syntax(value, arg->span);
  });
  try {
    return bind_expr(*built_in, block);
  } catch (const Failure& failure) {
    const auto takes_them = [&](const Function* own) { return match_signature(*own, arguments.list()).has_value(); };
    if ((failure.code != Code::BadCall && failure.code != Code::TypeMismatch) ||
        std::ranges::none_of(overloads, takes_them))
      throw;
  }
  return make_call(overloads, args, syntax.span, block.query);
}

}  // namespace tufa::core
