#include <algorithm>
#include <array>

#include "binder/bind.h"

namespace tufa::core {
namespace {

struct Symbol {
  std::string_view text;
  std::string_view function;
  bool swaps_operands = false;
  bool is_negated = false;
  bool ignores_case = false;
};

constexpr auto symbols = std::to_array<Symbol>({
    {"^", "POWER"},
    {"&", "BITWISE_AND"},
    {"|", "BITWISE_OR"},
    {"<<", "SHIFT_LEFT"},
    {">>", "SHIFT_RIGHT"},
    {"->", "JSON_EXTRACT"},
    {"->>", "JSON_EXTRACT_STRING"},
    {"&&", "ARRAY_HAS_ANY"},
    {"@>", "ARRAY_HAS_ALL"},
    {.text = "<@", .function = "ARRAY_HAS_ALL", .swaps_operands = true},
    {.text = "IN", .function = "CONTAINS", .swaps_operands = true},
    {.text = "AT TIME ZONE", .function = "TIMEZONE", .swaps_operands = true},
    {"SIMILAR TO", "REGEXP_FULL_MATCH"},
    {"~", "REGEXP_FULL_MATCH"},
    {.text = "!~", .function = "REGEXP_FULL_MATCH", .is_negated = true},
    // Only PostgreSQL has these two, and there a part of the text may match.
    {.text = "~*", .function = "REGEXP_MATCHES", .ignores_case = true},
    {.text = "!~*", .function = "REGEXP_MATCHES", .is_negated = true, .ignores_case = true},
});
constexpr Symbol complement{"~", "BITWISE_NOT"};

}  // namespace

const Expr* bind_symbol(const ast::Expr& syntax, Block& block) {
  const Symbol& symbol =
      syntax.args.size() == 1 ? complement : *std::ranges::find(symbols, syntax.call->name.name.text, &Symbol::text);
  Vec<const ast::Expr*> args(syntax.args);
  if (symbol.swaps_operands) std::swap(args[0], args[1]);
  if (symbol.ignores_case) {
    const Slot option = block.query.literals.constant(Value::of_text("i"));
    args.push_back(make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Literal, .slot = option, .span = syntax.span}));
  }
  ast::Expr* call = make<ast::Expr>(syntax);
  call->args = args.list();
  call->call = make<ast::Call>(ast::Call{.name = {Name(symbol.function), syntax.span}});
  const Expr* result = bind_call(*call, block);
  return symbol.is_negated ? make_not(result) : result;
}

}  // namespace tufa::core
