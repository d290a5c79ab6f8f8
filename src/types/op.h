#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "types/fold.h"

namespace tufa::core {

// The kinds of expression that rules tell apart. Every other function is a Call. The order means nothing.
enum class Op : uint8_t {
  And,
  Or,
  Not,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Same,  // IS NOT DISTINCT FROM
  IsNull,
  IsNotNull,
  IsTrue,
  IsFalse,
  In,     // A value, then the candidates.
  InSet,  // A value, then one literal that holds an array of constants, never empty and without NULL.
  Like,
  ILike,
  Add,  // Arithmetic and Concat take two or more operands, from the left.
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Concat,
  Negate,
  Cast,
  Case,  // Pairs of condition and result, then the result where none holds.
  Coalesce,
  Array,
  Row,
  Subscript,
  SingleRow,  // A scalar subquery's value and its row count: an error where that is above one.
  Lambda,     // Its Variables, then its body, whose type it has. It stands only as an argument of a Call.
  Variable,   // A parameter of a Lambda. They are numbered from 0 at the outermost one.
  Call,
  Column,
  Literal,
  Parameter,
  Null,
  True,
  False,
};

struct OpTraits {
  enum Flag : uint16_t {
    Leaf = 1 << 0,
    Constant = 1 << 1,    // A leaf whose value is known when planning.
    Predicate = 1 << 2,   // An operator that gives a truth value.
    Comparison = 1 << 3,  // =, <>, <, <=, > and >=.
    Arithmetic = 1 << 4,  // +, -, *, / and %.
    Strict = 1 << 5,      // It is NULL wherever an operand is.
    NeverFails = 1 << 6,  // It raises no error of its own, whatever its operands are.
  };

  std::string_view name;    // In the JSON plan.
  std::string_view symbol;  // In SQL.
  unsigned flags = 0;
  Fold fold = nullptr;  // Null for an operator that the simplifier evaluates itself, or not at all.
};

constexpr OpTraits define_op(Op op) {
  using enum OpTraits::Flag;
  constexpr unsigned test = Predicate | NeverFails;
  constexpr unsigned comparison = test | Comparison | Strict;
  switch (op) {
    case Op::And: return {"AND", "AND", test};
    case Op::Or: return {"OR", "OR", test};
    case Op::Not: return {"NOT", "NOT", test | Strict};
    case Op::Equal: return {"EQUALS", "=", comparison};
    case Op::NotEqual: return {"NOT_EQUALS", "<>", comparison};
    case Op::Less: return {"LESS_THAN", "<", comparison};
    case Op::LessOrEqual: return {"LESS_THAN_OR_EQUAL", "<=", comparison};
    case Op::Greater: return {"GREATER_THAN", ">", comparison};
    case Op::GreaterOrEqual: return {"GREATER_THAN_OR_EQUAL", ">=", comparison};
    case Op::Same: return {"IS_NOT_DISTINCT_FROM", "IS NOT DISTINCT FROM", test};
    case Op::IsNull: return {"IS_NULL", "IS NULL", test};
    case Op::IsNotNull: return {"IS_NOT_NULL", "IS NOT NULL", test};
    case Op::IsTrue: return {"IS_TRUE", "IS TRUE", test};
    case Op::IsFalse: return {"IS_FALSE", "IS FALSE", test};
    case Op::In: return {"IN", "IN", test};
    case Op::InSet: return {"IN_SET", "IN", test | Strict};
    case Op::Like: return {"LIKE", "LIKE", Predicate | Strict};
    case Op::ILike: return {"ILIKE", "ILIKE", Predicate | Strict};
    case Op::Add: return {"PLUS", "+", Arithmetic | Strict, fold_add};
    case Op::Subtract: return {"MINUS", "-", Arithmetic | Strict, fold_subtract};
    case Op::Multiply: return {"TIMES", "*", Arithmetic | Strict, fold_multiply};
    case Op::Divide: return {"DIVIDE", "/", Arithmetic | Strict, fold_divide};
    case Op::Modulo: return {"MODULO", "%", Arithmetic | Strict, fold_modulo};
    case Op::Concat: return {"CONCATENATE", "||", Strict, fold_concat};
    case Op::Negate: return {"NEGATE", "-", Strict, fold_negate};
    case Op::Cast: return {"CAST", "CAST", Strict, fold_cast};
    case Op::Case: return {"CASE", "CASE", NeverFails};
    case Op::Coalesce: return {"COALESCE", "COALESCE", NeverFails};
    case Op::Array: return {"ARRAY", "ARRAY"};
    case Op::Row: return {"ROW", "ROW"};
    case Op::Subscript: return {"ITEM", "[]", Strict};
    case Op::SingleRow: return {"SINGLE_ROW", "SINGLE_ROW"};
    case Op::Lambda: return {"LAMBDA", "LAMBDA"};
    case Op::Variable: return {"VARIABLE", "", Leaf | NeverFails};
    case Op::Call: return {"CALL", ""};  // Its Function says the rest.
    case Op::Column: return {"COLUMN", "", Leaf | NeverFails};
    case Op::Parameter: return {"PARAMETER", "", Leaf | NeverFails};
    case Op::Literal: return {"LITERAL", "", Leaf | Constant | NeverFails};
    case Op::Null: return {"NULL", "NULL", Leaf | Constant | NeverFails};
    case Op::True: return {"TRUE", "TRUE", Leaf | Constant | NeverFails};
    case Op::False: return {"FALSE", "FALSE", Leaf | Constant | NeverFails};
  }
  return {};
}

constexpr size_t op_count = [] {
  size_t count = 0;
  while (!define_op(static_cast<Op>(count)).name.empty()) ++count;
  return count;
}();

// The switch above is what the compiler checks for a missing operator. This is what planning reads.
inline constexpr auto op_traits = [] {
  std::array<OpTraits, op_count> table;
  for (size_t i = 0; i < op_count; ++i) table[i] = define_op(static_cast<Op>(i));
  return table;
}();

constexpr const OpTraits& traits_of(Op op) { return op_traits[static_cast<size_t>(op)]; }
constexpr std::string_view name_of(Op op) { return traits_of(op).name; }
constexpr std::string_view symbol_of(Op op) { return traits_of(op).symbol; }
constexpr Fold fold_of(Op op) { return traits_of(op).fold; }

// One bit for each operator that has the flag, so that a test needs no load.
template <OpTraits::Flag flag>
constexpr bool has_flag(Op op) {
  constexpr uint64_t ops = [] {
    uint64_t bits = 0;
    for (size_t i = 0; i < op_count; ++i) bits |= uint64_t{(op_traits[i].flags & flag) != 0} << i;
    return bits;
  }();
  return (ops >> static_cast<unsigned>(op) & 1) != 0;
}

constexpr bool is_leaf(Op op) { return has_flag<OpTraits::Leaf>(op); }
constexpr bool is_constant(Op op) { return has_flag<OpTraits::Constant>(op); }
constexpr bool is_predicate(Op op) { return has_flag<OpTraits::Predicate>(op); }
constexpr bool is_comparison(Op op) { return has_flag<OpTraits::Comparison>(op); }
constexpr bool is_arithmetic(Op op) { return has_flag<OpTraits::Arithmetic>(op); }
constexpr bool is_strict(Op op) { return has_flag<OpTraits::Strict>(op); }
constexpr bool never_fails(Op op) { return has_flag<OpTraits::NeverFails>(op); }

constexpr bool is_truth_value(Op op) { return op == Op::True || op == Op::False; }
constexpr bool is_in_list(Op op) { return op == Op::In || op == Op::InSet; }
constexpr bool is_like(Op op) { return op == Op::Like || op == Op::ILike; }
constexpr bool is_division(Op op) { return op == Op::Divide || op == Op::Modulo; }
// What the right operand is to the left.
constexpr bool is_upper_bound(Op op) { return op == Op::Less || op == Op::LessOrEqual; }
constexpr bool is_lower_bound(Op op) { return op == Op::Greater || op == Op::GreaterOrEqual; }
constexpr bool is_range_comparison(Op op) { return is_upper_bound(op) || is_lower_bound(op); }

// The comparison that holds with the operands exchanged.
constexpr Op mirrored(Op op) {
  switch (op) {
    case Op::Less: return Op::Greater;
    case Op::LessOrEqual: return Op::GreaterOrEqual;
    case Op::Greater: return Op::Less;
    case Op::GreaterOrEqual: return Op::LessOrEqual;
    default: return op;
  }
}

// The comparison that is true where this one is false.
constexpr Op negated(Op op) {
  switch (op) {
    case Op::Equal: return Op::NotEqual;
    case Op::NotEqual: return Op::Equal;
    case Op::Less: return Op::GreaterOrEqual;
    case Op::LessOrEqual: return Op::Greater;
    case Op::Greater: return Op::LessOrEqual;
    default: return Op::Less;
  }
}

// Whether a comparison holds for operands whose order is negative, zero or positive.
constexpr bool holds(Op op, int64_t order) {
  switch (op) {
    case Op::NotEqual: return order != 0;
    case Op::Less: return order < 0;
    case Op::LessOrEqual: return order <= 0;
    case Op::Greater: return order > 0;
    case Op::GreaterOrEqual: return order >= 0;
    default: return order == 0;
  }
}

}  // namespace tufa::core
