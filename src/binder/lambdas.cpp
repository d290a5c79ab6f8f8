#include <algorithm>

#include "binder/bind.h"
#include "binder/conversion.h"
#include "binder/nested_calls.h"
#include "plan/traverse.h"

namespace tufa::core {
namespace {

// These become operators of the plan, which run once for a row and not for each item.
void check_lambda_syntax(const ast::Expr* syntax) {
  if (syntax == nullptr) return;
  Workspace::check_stack();
  if (syntax->query != nullptr) refuse(syntax->span, "a subquery in a lambda", "compute it as a column first");
  if (syntax->call != nullptr && syntax->call->name.name.is("UNNEST")) refuse(syntax->span, "UNNEST in a lambda");
  for (const ast::Expr* arg : syntax->args) check_lambda_syntax(arg);
}

// Binding puts some parts of an expression aside, to be computed before it. This notes how many there are in a block,
// so as to check those that a lambda's body adds.
class LiftedParts {
 public:
  explicit LiftedParts(const Block& block)
      : block_(&block),
        pending_(block.pending.size()),
        before_grouping_(block.before_grouping.size()),
        before_windows_(block.before_windows.size()),
        aggregates_(block.aggregates.size()),
        windows_(block.windows.size()) {}

  void check_new_ones(Span span) const {
    for (const Call& call : block_->aggregates.list().subspan(aggregates_)) check(call, span);
    for (const WindowCall& window : block_->windows.list().subspan(windows_)) check(window.call, span);
    check(block_->pending.list().subspan(pending_), span);
    check(block_->before_grouping.list().subspan(before_grouping_), span);
    check(block_->before_windows.list().subspan(before_windows_), span);
  }

 private:
  static void check(const Call& call, Span span) {
    for_each_expr(call, [&](const Expr& expr) {
      if (expr.free_variables != 0) refuse(span, format("{} of a lambda's parameter", call.function->name));
    });
  }

  static void check(List<Step> steps, Span span) {
    for (const Step& step : steps) {
      if (step.value == nullptr)
        refuse(span, "ANY or ALL of an array, or a subquery, in a lambda", "ARRAY_CONTAINS searches an array");
      if (step.value->free_variables != 0 || step.value->is_volatile) {
        refuse(span, "a part of a lambda that must be computed as a column",
               "that is a key of a window, or a volatile or very long operand of BETWEEN, CASE or NULLIF");
      }
    }
  }

  const Block* block_;
  size_t pending_;
  size_t before_grouping_;
  size_t before_windows_;
  size_t aggregates_;
  size_t windows_;
};

struct LambdaParts {
  Exprs variables;
  const Expr* body;

  const Expr* with_body(const Expr* converted) const {
    return make_expr(Op::Lambda, converted->type, concat(variables, keep({converted})));
  }
};

// It has `items` parameters of type `item`, and perhaps one more for the position.
LambdaParts bind_lambda(const ast::Expr& syntax, Type item, size_t items, Block& block) {
  const List<ast::Identifier> names = syntax.path;
  if (names.size() != items && names.size() != items + 1) {
    fail(Code::BadCall, syntax.span,
         format("this lambda must have {} or {} parameters, not {}", items, items + 1, names.size()));
  }
  const size_t outer = block.variables.size();
  if (outer + names.size() > most_variables)
    fail(Code::LimitExceeded, syntax.span, format("these lambdas have more than {} parameters", most_variables));
  check_lambda_syntax(syntax.args[0]);

  Vec<const Expr*> variables;
  for (const ast::Identifier& name : names) {
    const auto is_same = [&](const LambdaVariable& other) { return other.name == name.name; };
    if (std::ranges::any_of(block.variables.list().subspan(outer), is_same))
      fail(Code::AmbiguousName, name.span, format("this lambda has two parameters named {}", excerpt(name.name.text)));
    const Type type = variables.size() < items ? item : TypeId::BigInt;
    variables.push_back(make_leaf(Op::Variable, type, static_cast<uint32_t>(block.variables.size())));
    block.variables.push_back({name.name, variables.back()});
  }
  // An aggregate may belong to an outer query.
  Vec<LiftedParts> lifted;
  for (const Block* each = &block; each != nullptr; each = each->scope.outer) lifted.push_back(LiftedParts(*each));
  const Expr* body = bind_expr(*syntax.args[0], block);
  for (const LiftedParts& parts : lifted) parts.check_new_ones(syntax.span);
  block.variables.truncate(outer);
  return {variables.list(), body};
}

// Checks the form of the call, and binds its first argument.
const Expr* bind_lambda_input(const ast::Expr& syntax, const Function& function, Block& block) {
  const size_t count = syntax.args.size();
  if (count < 2 || count > function.signatures[0].size() || syntax.args[1]->kind != ast::Expr::Kind::Lambda) {
    fail(Code::BadCall, syntax.span, format("{} takes an array and a lambda", function.name),
         format("expected {}", describe_signatures(function)[0]));
  }
  const Expr* array = bind_expr(*syntax.args[0], block);
  require_type(*array, syntax.span);
  if (array->type.is(TypeId::Null)) return coerce(array, Type().array(), block.query, syntax.span);
  if (!array->type.is_array())
    fail(Code::BadCall, syntax.span, format("{} takes an array, not {}", function.name, to_string(array->type)));
  return array;
}

}  // namespace

const Expr* bind_array_transform(const ast::Expr& syntax, const Function& function, Block& block) {
  const Expr* array = bind_lambda_input(syntax, function, block);
  const LambdaParts lambda = bind_lambda(*syntax.args[1], array->type.element(), 1, block);
  require_type(*lambda.body, syntax.span);
  return make_expr(Op::Call, lambda.body->type.array(), keep({array, lambda.with_body(lambda.body)}), &function);
}

const Expr* bind_array_filter(const ast::Expr& syntax, const Function& function, Block& block) {
  const Expr* array = bind_lambda_input(syntax, function, block);
  const LambdaParts lambda = bind_lambda(*syntax.args[1], array->type.element(), 1, block);
  const Expr* condition = coerce_to_boolean(lambda.body, block.query, syntax.args[1]->span);
  return make_expr(Op::Call, array->type, keep({array, lambda.with_body(condition)}), &function);
}

// The items, the initial value and the result of each step all have one type.
const Expr* bind_array_reduce(const ast::Expr& syntax, const Function& function, Block& block) {
  Query& query = block.query;
  const Expr* array = bind_lambda_input(syntax, function, block);
  Vec<const Expr*> values;
  values.push_back(make_null(array->type.element()));
  if (syntax.args.size() == 3) values.push_back(bind_expr(*syntax.args[2], block));
  const Type type = unconstrained(unify(values, "the items and the initial value", query, syntax.span));
  const LambdaParts lambda = bind_lambda(*syntax.args[1], type, 2, block);
  const bool is_cast = !same_representation(lambda.body->type, type);
  const Expr* step = is_cast ? explicit_cast(lambda.body, type, query, syntax.args[1]->span) : lambda.body;
  const Exprs args = keep({coerce(array, type.array(), query, syntax.span), lambda.with_body(step)});
  return make_expr(Op::Call, type, concat(args, values.list().subspan(1)), &function);
}

}  // namespace tufa::core
