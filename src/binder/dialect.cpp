#include "binder/dialect.h"

#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

bool calls_declared_function(const ast::Expr& syntax, const Block& block) {
  if (syntax.kind != ast::Expr::Kind::Call || syntax.call->is_operator || syntax.call->is_built_in) return false;
  const List<const Function*> found = block.query.catalog->functions_named(syntax.call->name.name.text);
  if (found.empty() || found[0]->declaration == nullptr) return false;
  return found[0]->kind == Function::Kind::Scalar || !found[0]->declaration->overloads_built_in;
}

int64_t probe_backslash(List<Value> values, Type /*type*/, const void* /*subject*/) {
  return values[0].text.find('\\') == std::string_view::npos ? 0 : 1;
}

}  // namespace

const ast::Expr* call_syntax(std::string_view name, std::initializer_list<const ast::Expr*> args, Span span) {
  const ast::Call* call = make<ast::Call>(ast::Call{.name = {Name(name), span}});
  return make<ast::Expr>(ast::Expr{.kind = ast::Expr::Kind::Call, .span = span, .args = keep(args), .call = call});
}

const ast::Expr* renamed_call(const ast::Expr& syntax, std::string_view name, ast::Exprs args) {
  auto* call = make<ast::Call>(*syntax.call);
  call->name.name = Name(name);
  auto* renamed = make<ast::Expr>(syntax);
  renamed->call = call;
  renamed->args = args;
  return renamed;
}

bool is_call_of(const ast::Expr& syntax, std::string_view name) {
  return syntax.kind == ast::Expr::Kind::Call && is_same_function_name(syntax.call->name.name.text, name);
}

bool is_call_of_any(const ast::Expr& syntax, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return is_call_of(syntax, name); });
}

bool is_value_syntax(const ast::Expr* syntax) {
  using enum ast::Expr::Kind;
  return syntax->kind != Star && syntax->kind != Lambda && syntax->kind != Named;
}

Operands::Operands(const ast::Expr& syntax, Block& block)
    : syntax_(syntax), block_(block), written_(bind_all(syntax.args, block)), values_(written_.list()) {}

bool Operands::any(bool (*test)(Type)) const {
  return std::ranges::any_of(values_, [&](const Expr* value) { return test(value->type); });
}

ast::Expr* Operands::syntax() const {
  Vec<const ast::Expr*> args(syntax_.args);
  for (size_t i = 0; i < args.size(); ++i) {
    // A literal as it was written can still take the type of its neighbour.
    if (args[i]->kind != ast::Expr::Kind::Literal || values_[i] != written_[i])
      args[i] = as_syntax(values_[i], args[i]->span);
  }
  auto* node = make<ast::Expr>(syntax_);
  node->args = args.list();
  return node;
}

const Expr* Operands::bind_as_standard() const { return core::bind_as_standard(*syntax(), block_); }

bool compares_operands(const ast::Expr& syntax) {
  using enum ast::Expr::Kind;
  const bool compares =
      syntax.kind == Between || syntax.kind == InSet ||
      (syntax.kind == Operator && (syntax.op == Op::In || syntax.op == Op::Same || is_comparison(syntax.op)));
  // Beside a row, a subquery may have several columns, and so cannot be bound by itself.
  const auto is_row = [](const ast::Expr* arg) { return arg->kind == Operator && arg->op == Op::Row; };
  return compares && std::ranges::none_of(syntax.args, is_row);
}

const Expr* bind_chain_with(BindArithmetic bind_pair, const ast::Expr& syntax, Block& block) {
  Operands operands(syntax, block);
  // These mean the same everywhere, and standard binding keeps a long chain of them flat.
  const auto is_plain = [](Type type) { return type.is_exact() || type.is(TypeId::Double); };
  const bool has_only_sums = syntax.ops[0] == Op::Add || syntax.ops[0] == Op::Subtract;
  if (has_only_sums && std::ranges::all_of(operands.values(), is_plain, &Expr::type))
    return operands.bind_as_standard();
  const Expr* result = operands.values()[0];
  for (size_t i = 1; i < syntax.args.size(); ++i) {
    const Span span = syntax.span.through(syntax.args[i]->span);
    result = bind_pair(syntax.ops[i - 1], result, operands.values()[i], span, block);
  }
  return result;
}

const Expr* bind_like_with_backslash(Operands& operands, Block& block) {
  const Expr* pattern = operands.values()[1];
  ast::Expr* test = operands.syntax();
  if (test->args.size() == 2 &&
      (!is_string_literal(*pattern) ||
       block.query.literals.observe(probe_backslash, {&pattern->id, 1}, "whether it has a backslash") != 0))
    test->args = concat(test->args, keep({as_syntax(block.query.text("\\"), test->span)}));
  return bind_as_standard(*test, block);
}

const Expr* bind_in_dialect(const ast::Expr& syntax, Block& block) {
  if (syntax.kind == ast::Expr::Kind::Operator && syntax.op == Op::Column) return nullptr;
  if (calls_declared_function(syntax, block)) return nullptr;
  return block.query.options.dialect == InputDialect::Pinot ? bind_in_pinot(syntax, block)
                                                            : bind_in_postgres(syntax, block);
}

}  // namespace tufa::core
