#include "binder/bind.h"
#include "binder/time_zones.h"
#include "types/signature.h"

// The calls whose type no signature can state.
namespace tufa::core {
namespace {

// STRUCT_PACK(a := 1, b): a column gives its own name.
const Expr* bind_struct_pack(const ast::Expr& syntax, Block& block) {
  Vec<std::string_view> names;
  Vec<const Expr*> values;
  for (const ast::Expr* arg : syntax.args) {
    const bool is_named = arg->kind == ast::Expr::Kind::Named;
    if (!is_named && arg->kind != ast::Expr::Kind::Name)
      fail(Code::BadCall, arg->span, "each field of a STRUCT needs a name", "write name := value");
    names.push_back(arg->path.back().name.text);
    values.push_back(bind_expr(is_named ? *arg->args[0] : *arg, block));
  }
  return make_struct(names.list(), values.list(), syntax.span);
}

const Expr* bind_struct_extract(const ast::Expr& syntax, Block& block) {
  const Expr* row = bind_expr(*syntax.args[0], block);
  if (!row->type.is(TypeId::Row))
    fail(Code::BadCall, syntax.span, format("STRUCT_EXTRACT takes a STRUCT, not {}", excerpt(to_string(row->type))));
  return bind_row_item(row, *syntax.args[1], block);
}

}  // namespace

const Expr* bind_conversion_call(const ast::Expr& syntax, const Function& function, Block& block) {
  const std::string_view name = function.name;
  if (name == "STRUCT_PACK") return bind_struct_pack(syntax, block);
  if (syntax.args.size() != function.signatures[0].size()) {
    fail(Code::BadCall, syntax.span, format("{} does not take {} arguments", name, syntax.args.size()),
         format("expected {}", describe_signatures(function)[0]));
  }
  if (name == "STRUCT_EXTRACT") return bind_struct_extract(syntax, block);
  if (name == "NOW") return bind_now(syntax.span, block);
  if (function.reads_clock) return bind_clock({Name(name), syntax.span}, block);
  if (name != "TIMEZONE")
    fail(Code::BadCall, syntax.span, format("{} stands only in plans", name), "a query has syntax of its own for it");
  const Expr* zone = bind_expr(*syntax.args[0], block);
  return at_time_zone(bind_expr(*syntax.args[1], block), zone, syntax.span, block.query);
}

}  // namespace tufa::core
