#include "planner/api/user_rules.h"

#include "binder/bind.h"
#include "binder/conversion.h"
#include "physical/names.h"
#include "plan/build.h"
#include "plan/properties.h"
#include "plan/traverse.h"
#include "planner/api/access.h"

namespace tufa {
namespace {

template <class Handle, class Pointer>
core::List<Pointer> pointers_of(const std::vector<Handle>& handles, Pointer Handle::* member) {
  core::Vec<Pointer> pointers;
  for (const Handle& handle : handles) pointers.push_back(handle.*member);
  return pointers.list();
}

void require_of_rule(bool holds, std::string_view message) {
  if (!holds) core::fail(core::Code::BadRule, {}, message);
}

core::Rewrite run_user_rule(const core::Node& node, core::RuleContext& cx) {
  const auto& rule = *static_cast<const tufa::Rule*>(cx.rule->user);
  try {
    Rewriter rewriter = core::Access::rewriter(cx, *cx.query.catalog);
    const std::optional<Operator> result = rule.rewrite(core::Access::wrap(node), rewriter);
    return result ? core::Access::node(*result) : core::no_match;
  } catch (const core::Failure& failure) {
    if (failure.code == core::Code::LimitExceeded) throw;
    fail(core::Code::BadRule, {}, core::format("in rule {}: {}", rule.name, failure.message), failure.hint);
  } catch (const std::exception& error) {
    fail(core::Code::BadRule, {}, core::format("in rule {}: {}", rule.name, error.what()));
  }
}

}  // namespace

std::shared_ptr<const core::RuleSet> core::with_user_rule(const RuleSet& rules, const tufa::Rule& rule) {
  const auto kept = std::make_shared<const tufa::Rule>(rule);
  Rule added{.name = kept->name,
             .phases = during(phase_named(rule.phase)),
             .rewrite = run_user_rule,
             .changes_aggregate_functions = rule.changes_aggregate_functions,
             .on_by_default = rule.on_by_default,
             .user = kept.get()};
  if (const std::optional<Kind> kind = kind_named(rule.matches)) added.kinds = mask_of(*kind);
  require_of_rule(added.kinds != 0, format("there is no operator {}", excerpt(rule.matches)));
  require_of_rule(!rule.name.empty() && rule.rewrite, "a rule needs a name and a function");
  auto extended = std::make_shared<RuleSet>(rules);
  extended->add(added, kept);
  return extended;
}

std::string Expression::name() const { return std::string(core::name_of(*expr_)); }

std::string Expression::type() const { return core::to_string(expr_->type); }
bool Expression::is_volatile() const { return !expr_->is_movable(); }

std::vector<Expression> Expression::args() const {
  std::vector<Expression> all;
  for (const core::Expr* arg : expr_->args) all.push_back(Expression(arg));
  return all;
}

std::string Operator::name() const { return std::string(name_of(node_->kind)); }
std::string Operator::table() const {
  return node_->kind == core::Kind::Scan ? node_->to<core::Scan>().table->full_name() : "";
}
std::string Operator::join_type() const {
  return std::string(node_->kind == core::Kind::Join ? name_of(node_->to<core::Join>().type) : "");
}
bool Operator::provides(const Expression& expression) const {
  return expression.expr_->columns.subset_of(output_of(*node_));
}

std::vector<Operator> Operator::inputs() const {
  std::vector<Operator> all;
  for (const core::Node* input : node_->inputs) all.push_back(Operator(input));
  return all;
}

std::vector<Expression> Operator::conjuncts() const {
  std::vector<Expression> all;
  for (const core::Expr* conjunct : conjuncts_in(*node_)) all.push_back(Expression(conjunct));
  return all;
}

std::vector<std::string> Operator::functions() const {
  std::vector<std::string> all;
  for (const core::Call& call : calls_of(*node_)) all.emplace_back(call.function->name);
  return all;
}

std::string Rewriter::value_of(const Expression& literal) {
  require_of_rule(literal.expr_->op == core::Op::Literal, "value_of takes a LITERAL");
  const core::Value value = context_.query.literals.pin(literal.expr_->id, "its value, which a rule read");
  const core::Type type = literal.expr_->type;
  if (!value.is_nested()) return to_string(value, type);
  return core::join(value.items, ", ", [&](const core::Value& item) { return to_string(item, type.element()); });
}

std::string Rewriter::name_of(const Expression& column) const {
  require_of_rule(column.expr_->is_column(), "name_of takes a COLUMN");
  return std::string(context_.query.column(column.expr_->id).name);
}

Expression Rewriter::literal(const std::string& value, const std::string& type) {
  const core::Slot text = context_.query.literals.constant(core::Value::of_text(core::keep(value)));
  return Expression(
      coerce(make_leaf(core::Op::Literal, core::TypeId::Varchar, text), core::parse_type(type), context_.query, {}));
}

Expression Rewriter::call(const std::string& name, const std::vector<Expression>& args) {
  using core::Op;
  const core::Exprs operands = pointers_of(args, &Expression::expr_);
  for (const Op op : {Op::And, Op::Or, Op::Not, Op::Equal, Op::NotEqual, Op::Less, Op::LessOrEqual, Op::Greater,
                      Op::GreaterOrEqual, Op::Same, Op::IsNull, Op::IsNotNull}) {
    if (!core::equal_ignoring_case(core::name_of(op), name)) continue;
    const bool compares = is_comparison(op) || op == Op::Same;
    require_of_rule(op == Op::And || op == Op::Or ? args.size() >= 2 : args.size() == (compares ? 2U : 1U),
                    "this operator takes another number of arguments");
    if (!compares) return Expression(make_expr(op, core::TypeId::Boolean, operands));
    const core::Type type = comparison_type(*operands[0], *operands[1], {});
    return Expression(
        make_test(op, {coerce(operands[0], type, context_.query, {}), coerce(operands[1], type, context_.query, {})}));
  }
  const core::List<const core::Function*> found = catalog_.functions_named(name);
  require_of_rule(!found.empty() && found[0]->kind == core::Function::Kind::Scalar,
                  core::format("there is no scalar function {}", name));
  const core::ResolvedCall resolved = resolve_call(found, operands, {}, context_.query);
  return Expression(make_expr(Op::Call, resolved.type, resolved.args, resolved.function));
}

Operator Rewriter::filter(const Operator& input, const std::vector<Expression>& conjuncts) {
  return Operator(make_filter(input.node_, pointers_of(conjuncts, &Expression::expr_)));
}

Operator Rewriter::with_inputs(const Operator& node, const std::vector<Operator>& inputs) {
  require_of_rule(inputs.size() == node.node_->inputs.size(), "with_inputs cannot change the number of inputs");
  return Operator(core::with_inputs(*node.node_, pointers_of(inputs, &Operator::node_)));
}

Operator Rewriter::with_conjuncts(const Operator& node, const std::vector<Expression>& conjuncts) {
  require_of_rule(node.node_->kind == core::Kind::Filter || node.node_->kind == core::Kind::Join,
                  "with_conjuncts takes a Filter or a Join");
  return Operator(core::with_conjuncts(*node.node_, pointers_of(conjuncts, &Expression::expr_)));
}

Operator Rewriter::with_function(const Operator& aggregate, size_t call, const std::string& function) {
  require_of_rule(context_.rule->changes_aggregate_functions,
                  "it changes an aggregate function, and did not declare that");
  const auto* node = aggregate.node_->as<core::Aggregate>();
  require_of_rule(node != nullptr && call < node->calls.size(), "with_function takes a call of an Aggregate");
  const core::List<const core::Function*> found = catalog_.functions_named(function);
  require_of_rule(!found.empty() && found[0]->kind == core::Function::Kind::Aggregate,
                  core::format("there is no aggregate {}", function));
  core::Vec<core::Call> calls(node->calls);
  const core::ResolvedCall resolved = resolve_call(found, calls[call].args, {}, context_.query);
  require_of_rule(resolved.type == context_.query.column(calls[call].output).type, "the new function has another type");
  require_of_rule(context_.query.workers_support(*resolved.function), "the workers do not support the new function");
  calls[call].function = resolved.function;
  calls[call].args = resolved.args;
  calls[call].approximation = nullptr;
  bind_tuning(calls[call], resolved.arguments);
  core::Aggregate* changed = copy_node(*node);
  changed->calls = calls.list();
  return Operator(changed);
}

std::optional<Operator> Rewriter::replace_expressions(
    const Operator& node, const std::function<std::optional<Expression>(const Expression&)>& replace) {
  const auto rewrite = [&](const auto& self, const core::Expr* expr) -> const core::Expr* {
    core::Workspace::check_stack();
    const Expression inner(
        with_args(*expr, map_list(expr->args, [&](const core::Expr* arg) { return self(self, arg); })));
    const core::Expr* result = replace(inner).value_or(inner).expr_;
    require_of_rule(same_representation(result->type, expr->type), "a replacement has another type");
    return result;
  };
  const core::Node* result = map_exprs(*node.node_, [&](const core::Expr* expr) { return rewrite(rewrite, expr); });
  return result == node.node_ ? std::nullopt : std::optional(Operator(result));
}

std::optional<Operator> Rewriter::decline(const std::string& reason) {
  context_.decline(core::keep(reason));
  return std::nullopt;
}

}  // namespace tufa
