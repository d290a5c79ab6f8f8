// Evaluates an expression on a row, in SQL's logic of three values.
#include <algorithm>
#include <cctype>

#include "interpreter.h"

namespace interpreter {
namespace {

// AND is decided by a FALSE, and OR by a TRUE. Later operands, which might fail, are then left alone.
Value connective(bool deciding, const view::Items<view::Expr>& operands, const Row& row) {
  Value result = !deciding;
  for (const view::Expr operand : operands) {
    const Value value = evaluate(operand, row);
    if (value.is_null())
      result = {};
    else if (value.as<bool>() == deciding)
      return deciding;
  }
  return result;
}

Value first_case(const view::Items<view::Expr>& args, const Row& row) {
  for (size_t index = 0; index + 1 < args.size(); index += 2) {
    if (evaluate(args[index], row).is_true()) return evaluate(args[index + 1], row);
  }
  return evaluate(args[args.size() - 1], row);
}

Value coalesce(const view::Items<view::Expr>& args, const Row& row) {
  for (const view::Expr arg : args) {
    if (Value value = evaluate(arg, row); !value.is_null()) return value;
  }
  return {};
}

Value is_among(const Value& value, std::span<const Value> candidates) {
  if (value.is_null()) return {};
  if (std::ranges::any_of(candidates, [&](const Value& it) { return std::is_eq(compare(value, it)); })) return true;
  return std::ranges::any_of(candidates, &Value::is_null) ? Value() : false;
}

bool like(std::string_view text, std::string_view pattern, std::string_view escape, bool ignores_case) {
  if (pattern.empty()) return text.empty();
  const auto rest = [&](size_t in_text, size_t in_pattern) {
    return like(text.substr(in_text), pattern.substr(in_pattern), escape, ignores_case);
  };
  const size_t skipped = pattern.size() > 1 && pattern.substr(0, 1) == escape ? 1 : 0;
  const char wanted = pattern[skipped];
  if (skipped == 0 && wanted == '%') return rest(0, 1) || (!text.empty() && rest(1, 0));
  if (text.empty()) return false;
  const bool is_same = ignores_case ? std::tolower(text[0]) == std::tolower(wanted) : text[0] == wanted;
  return (is_same || (skipped == 0 && wanted == '_')) && rest(1, skipped + 1);
}

// These kinds give NULL if any argument is NULL.
Value apply_strict(const view::Expr& expr, const Row& args) {
  using Kind = view::ExprKind;
  if (std::ranges::any_of(args, &Value::is_null)) return {};
  switch (expr.kind) {
    case Kind::Not: return !args[0].as<bool>();
    case Kind::Equal: return std::is_eq(compare(args[0], args[1]));
    case Kind::NotEqual: return std::is_neq(compare(args[0], args[1]));
    case Kind::Less: return std::is_lt(compare(args[0], args[1]));
    case Kind::LessOrEqual: return std::is_lteq(compare(args[0], args[1]));
    case Kind::Greater: return std::is_gt(compare(args[0], args[1]));
    case Kind::GreaterOrEqual: return std::is_gteq(compare(args[0], args[1]));
    case Kind::InSet: return is_among(args[0], args[1].as<Row>());
    case Kind::Like:
    case Kind::ILike:
      return like(ascii(args[0]), ascii(args[1]), args.size() > 2 ? ascii(args[2]) : "", expr.kind == Kind::ILike);
    case Kind::Add:
    case Kind::Subtract:
    case Kind::Multiply:
    case Kind::Divide:
    case Kind::Modulo:
    case Kind::Concat: {
      Value result = args[0];
      for (const Value& operand : std::span(args).subspan(1)) result = arithmetic(expr.kind, result, operand);
      return result.is<double>() ? cast(result, expr.type) : result;
    }
    case Kind::Negate: return negate(args[0]);
    case Kind::Cast: return cast(args[0], expr.type);
    case Kind::Item: {
      const int64_t position = args[1].as<int64_t>();
      if (position < 0) refuse("positions from the end of an array");
      return position > 0 && position <= std::ssize(args[0].as<Row>()) ? args[0].as<Row>()[position - 1] : Value();
    }
    default: refuse("this kind of expression");
  }
}

Value apply_to_values(const view::Expr& expr, const Row& args) {
  using Kind = view::ExprKind;
  if (const std::optional<view::Signature> function = expr.function()) return call_function(*function, args);
  switch (expr.kind) {
    case Kind::IsNotDistinctFrom: return std::is_eq(compare(args[0], args[1]));
    case Kind::IsNull: return args[0].is_null();
    case Kind::IsNotNull: return !args[0].is_null();
    case Kind::IsTrue: return args[0].is_true();
    case Kind::IsFalse: return !args[0].is_null() && !args[0].is_true();
    case Kind::In: return is_among(args[0], std::span(args).subspan(1));
    case Kind::Array:
    case Kind::Row: return args;
    case Kind::SingleRow:
      if (!args[1].is_null() && args[1].as<int64_t>() > 1) fail("a scalar subquery gave more than one row");
      return args[0];
    default: return apply_strict(expr, args);
  }
}

Value evaluate_unchecked(const view::Expr& expr, const Row& row) {
  using Kind = view::ExprKind;
  switch (expr.kind) {
    case Kind::Column: return row.at(expr.index);
    case Kind::Literal: return copy_of(expr.value());
    case Kind::Parameter: refuse("parameters");
    case Kind::And: return connective(false, expr.args, row);
    case Kind::Or: return connective(true, expr.args, row);
    case Kind::Case: return first_case(expr.args, row);
    case Kind::Coalesce: return coalesce(expr.args, row);
    default: return apply_to_values(expr, evaluate_all(expr.args, row));
  }
}

}  // namespace

Value evaluate(const view::Expr& expr, const Row& row) {
  Value value = evaluate_unchecked(expr, row);
  check_type(value, expr.type);
  return value;
}

Row evaluate_all(const view::Items<view::Expr>& exprs, const Row& row) {
  Row values;
  for (const view::Expr expr : exprs) values.push_back(evaluate(expr, row));
  return values;
}

bool satisfies(const Row& row, const view::Items<view::Expr>& conjuncts) {
  return std::ranges::all_of(conjuncts, [&](const view::Expr& conjunct) { return evaluate(conjunct, row).is_true(); });
}

std::weak_ordering compare_by(const view::Items<view::SortKey>& keys, const Row& a, const Row& b) {
  for (const view::SortKey key : keys) {
    const std::weak_ordering order = compare(evaluate(key.value, a), evaluate(key.value, b), key);
    if (std::is_neq(order)) return order;
  }
  return std::weak_ordering::equivalent;
}

Rows sorted_by(const view::Items<view::SortKey>& keys, Rows rows) {
  std::ranges::stable_sort(rows, [&](const Row& a, const Row& b) { return std::is_lt(compare_by(keys, a, b)); });
  return rows;
}

}  // namespace interpreter
