#include "binder/bind.h"
#include "binder/conversion.h"
#include "extensions/workbench.h"
#include "planner/api/constants.h"

// A builder's expressions. Each is written as syntax over operands that are bound already, and given to the binder.
namespace tufa::core {
namespace {

using SyntaxKind = ast::Expr::Kind;

// A subquery becomes part of the operator that reads it, in a way that depends on its place. So such an expression
// keeps its syntax, and is bound again there.
Expression bind_built(const ast::Expr& syntax, const Handles& handles) {
  Building building(handles.query());
  Block& block = building.block(Clause::Scalar, {});
  const Expr* expr = bind_expr(syntax, block);
  return handles.wrap(expr, block.pending.empty() && syntax.kind != SyntaxKind::Literal ? nullptr : &syntax);
}

const ast::Expr* operator_syntax(Op op, ast::Exprs args) {
  return make<ast::Expr>(ast::Expr{.kind = SyntaxKind::Operator, .op = op, .args = args});
}

const ast::Expr* literal_syntax(const Constant& constant, Query& query) {
  if (const auto* items = std::get_if<std::vector<Constant>>(&constant)) {
    Workspace::check_stack();
    Vec<const ast::Expr*> args;
    for (const Constant& item : *items) args.push_back(literal_syntax(item, query));
    return operator_syntax(Op::Array, args.list());
  }
  const Value value = to_value(constant);
  if (value.is_null()) return operator_syntax(Op::Null, {});
  const Slot slot = query.literals.constant(value);
  if (std::holds_alternative<std::vector<std::byte>>(constant))
    return as_syntax(make_leaf(Op::Literal, TypeId::Varbinary, slot), {});
  if (std::holds_alternative<double>(constant) && value.kind == Value::Kind::Text)
    return as_syntax(make_cast(make_leaf(Op::Literal, TypeId::Varchar, slot), TypeId::Double), {});
  if (value.kind == Value::Kind::Exact || value.kind == Value::Kind::Floating || value.kind == Value::Kind::Text)
    return make<ast::Expr>(ast::Expr{.kind = SyntaxKind::Literal, .slot = slot});
  return as_syntax(make_constant(natural_type(value), slot, query.literals), {});
}

std::optional<Op> operator_named(std::string_view name) {
  if (name == "!=") return Op::NotEqual;
  for (size_t i = 0; i < op_count; ++i) {
    const auto op = static_cast<Op>(i);
    const bool is_internal = is_leaf(op) || op == Op::Call || op == Op::Lambda || op == Op::SingleRow;
    if (!is_internal && (equal_ignoring_case(name, name_of(op)) || equal_ignoring_case(name, symbol_of(op)))) return op;
  }
  return std::nullopt;
}

bool takes_operands(Op op, size_t count) {
  switch (op) {
    case Op::Array: return true;
    case Op::Coalesce:
    case Op::Row: return count >= 1;
    case Op::Not:
    case Op::IsNull:
    case Op::IsNotNull:
    case Op::IsTrue:
    case Op::IsFalse:
    case Op::Negate: return count == 1;
    case Op::And:
    case Op::Or:
    case Op::In:
    case Op::Concat:
    case Op::Case: return count >= 2;
    case Op::Like:
    case Op::ILike: return count == 2 || count == 3;
    default: return is_arithmetic(op) ? count >= 2 : count == 2;
  }
}

const ast::Expr* function_syntax(const std::string& name, ast::Exprs args, Query& query) {
  const List<const Function*> found = query.catalog->functions_named(name);
  if (!found.empty() && found[0]->kind != Function::Kind::Scalar) {
    fail(Code::BadCall, {}, format("there is no scalar function {}", excerpt(name)),
         "give it to aggregate or window as a FunctionCall");
  }
  const auto* call = make<ast::Call>(ast::Call{.name = {Name(checked_name(name, query).text)}});
  return make<ast::Expr>(ast::Expr{.kind = SyntaxKind::Call, .args = args, .call = call});
}

// As in SQL, a list of plain literals is one literal, however long it is.
const ast::Expr* in_list_syntax(const ast::Expr* value, Exprs items, Query& query) {
  if (items.empty()) return operator_syntax(Op::False, {});
  Vec<const ast::Expr*> args;
  Vec<Slot> slots;
  args.push_back(value);
  for (const Expr* item : items) {
    args.push_back(as_syntax(item, {}));
    const bool is_plain =
        item->op == Op::Literal && (items[0]->type.is_exact() ? item->type.is_exact() : item->type == TypeId::Varchar);
    if (is_plain) slots.push_back(item->id);
  }
  const std::optional<Slot> list =
      slots.size() == items.size() ? query.literals.derive(fold_array, {}, slots.list(), "its items") : std::nullopt;
  if (!list) return operator_syntax(Op::In, args.list());
  return make<ast::Expr>(ast::Expr{.kind = SyntaxKind::InSet, .slot = *list, .args = args.list().first(1)});
}

const ast::Expr* in_set_syntax(const Expression& value, const Expression& candidates, const Handles& handles) {
  const Expr* list = handles.plain(candidates);
  if (list->op == Op::Array) return in_list_syntax(handles.syntax_of(value), list->args, handles.query());
  require_of_caller(list->op == Op::Literal && list->type.is_array(), "IN_SET takes a value and a list of literals");
  const Expr* tested = handles.plain(value);
  if (!same_representation(tested->type, list->type.element()))
    fail(Code::TypeMismatch, {},
         format("this list is of {}, not {}", to_string(list->type.element()), to_string(tested->type)),
         "make another with literal()");
  return as_syntax(make_test(Op::InSet, {tested, list}), {});
}

const ast::Expr* syntax_of_call(const std::string& name, const std::vector<Expression>& operands,
                                const Handles& handles) {
  Query& query = handles.query();
  std::optional<Op> op = operator_named(name);
  // The engine may have given a function the name of an operator.
  const List<const Function*> namesakes =
      op && !is_predicate(*op) ? query.catalog->functions_named(name) : List<const Function*>();
  if (!namesakes.empty() && namesakes[0]->declaration != nullptr) op.reset();
  if (op == Op::Subtract && operands.size() == 1) op = Op::Negate;
  require_of_caller(op != Op::Cast, "a CAST is made by cast()");
  if (op && !takes_operands(*op, operands.size()))
    fail(Code::BadCall, {},
         format("{} does not take {} argument{}", name_of(*op), operands.size(), operands.size() == 1 ? "" : "s"));
  if (op == Op::InSet) return in_set_syntax(operands[0], operands[1], handles);
  const ast::Exprs args = handles.syntax_of(operands);
  if (equal_ignoring_case(name, "BETWEEN") && args.size() == 3)
    return make<ast::Expr>(ast::Expr{.kind = SyntaxKind::Between, .args = args});
  if (!op || op == Op::Coalesce) return function_syntax(name, args, query);
  if (is_arithmetic(*op))
    return make<ast::Expr>(
        ast::Expr{.kind = SyntaxKind::Chain, .args = args, .ops = Vec<Op>(args.size() - 1, *op).list()});
  if (op != Op::Case) return operator_syntax(*op, args);
  // It has no subject, and with an even number of operands no ELSE.
  Vec<const ast::Expr*> parts(1, nullptr);
  parts.append(args);
  if (args.size() % 2 == 0) parts.push_back(nullptr);
  return make<ast::Expr>(ast::Expr{.kind = SyntaxKind::Case, .args = parts.list()});
}

Expression bind_subquery(ast::Expr syntax, const Operator& subquery, const Handles& handles) {
  syntax.query = as_syntax(handles.bound_of(subquery), true);
  return bind_built(*make<ast::Expr>(syntax), handles);
}

}  // namespace
}  // namespace tufa::core

namespace tufa {

Expression Builder::literal(const Constant& value) {
  return bench_->run([&] { return core::bind_built(*core::literal_syntax(value, *bench_->query), {bench_}); });
}

Expression Builder::literal(const std::string& value, const std::string& type) {
  return bench_->run([&] {
    core::Query& query = *bench_->query;
    return core::Handles{bench_}.wrap(
        coerce(query.text(core::to_value(value).text), core::parse_type(core::keep(type)), query, {}));
  });
}

Expression Builder::parameter(uint32_t number, const std::string& type) {
  return bench_->run([&] {
    constexpr uint32_t most_parameters = 65'535;
    core::Vec<core::Type>& types = bench_->query->parameter_types;
    const core::Type wanted = core::parse_type(core::keep(type));
    core::require_of_caller(number >= 1 && number <= (bench_->front_end != nullptr ? most_parameters : types.size()),
                            core::format("there can be no parameter {}", number));
    types.resize(number, core::Type());
    if (types[number - 1].is(core::TypeId::Null)) types[number - 1] = wanted;
    if (types[number - 1] != wanted)
      fail(core::Code::TypeMismatch, {}, core::format("parameter {} is {}", number, to_string(types[number - 1])));
    return core::Handles{bench_}.wrap(make_leaf(core::Op::Parameter, wanted, number));
  });
}

Expression Builder::call(const std::string& name, const std::vector<Expression>& args) {
  return bench_->run([&] { return core::bind_built(*core::syntax_of_call(name, args, {bench_}), {bench_}); });
}

Expression Builder::cast(const Expression& value, const std::string& type) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    // Read as SQL, a type can be one that the catalog declares.
    const core::ast::Expr* syntax =
        core::parse_fixed_expr(core::format("CAST($1 AS {})", type), handles.query()).syntax;
    if (syntax->kind != core::SyntaxKind::Cast || syntax->args[0]->kind != core::SyntaxKind::Parameter)
      fail(core::Code::UnknownType, {}, core::format("unknown type {}", core::excerpt(type)));
    return core::bind_built(*core::with_parameters(syntax, core::keep({handles.syntax_of(value)})), handles);
  });
}

Expression Builder::expression(const std::string& sql, const std::vector<Expression>& args) {
  const auto build = [&] {
    const core::Handles handles{bench_};
    const core::ParsedExpr parsed = core::parse_fixed_expr(sql, handles.query());
    core::require_of_caller(
        parsed.whole.parameters == args.size(),
        core::format("the text has {} parameters, and was given {}", parsed.whole.parameters, args.size()));
    return core::bind_built(
        args.empty() ? *parsed.syntax : *core::with_parameters(parsed.syntax, handles.syntax_of(args)), handles);
  };
  return bench_->run(build, sql);
}

Expression Builder::exists(const Operator& subquery) {
  return bench_->run([&] { return core::bind_subquery({.kind = core::SyntaxKind::Exists}, subquery, {bench_}); });
}

Expression Builder::scalar(const Operator& subquery) {
  return bench_->run([&] { return core::bind_subquery({.kind = core::SyntaxKind::Subquery}, subquery, {bench_}); });
}

Expression Builder::any(const Expression& value, const Operator& subquery, const std::string& comparison) {
  return bench_->run([&] {
    const core::Handles handles{bench_};
    const core::Op op = core::operator_named(comparison).value_or(core::Op::Call);
    if (!is_comparison(op))
      fail(core::Code::BadCall, {}, core::format("{} is no comparison", core::excerpt(comparison)));
    return core::bind_subquery(
        {.kind = core::SyntaxKind::Quantified, .op = op, .args = core::keep({handles.syntax_of(value)})}, subquery,
        handles);
  });
}

}  // namespace tufa
