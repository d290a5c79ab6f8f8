#pragma once

#include <cstdint>

namespace tufa::core {

// The kinds of expression that rules tell apart. Every other function is a Call.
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
  InSet,  // A value, then one literal that holds a list of constants, never empty.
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
  Call,
  Column,
  Literal,
  Parameter,
  Null,
  True,
  False,
};

constexpr bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::GreaterOrEqual; }
constexpr bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::Modulo; }
constexpr bool is_leaf(Op op) { return op > Op::Call; }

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
