#pragma once

#include <string_view>

#include "types/op.h"
#include "types/type.h"

// How an exact aggregate is put together from parts, between stages and from a cube alike.
namespace tufa::core {

// One value that stands for a part of a group's rows.
struct Component {
  // What the aggregate that makes it is given.
  enum class Operands : uint8_t { All, First, FirstTwice };

  // How the components of several parts make the group's.
  enum class Merge : uint8_t {
    ByItself,  // With the aggregate itself, as for MIN.
    Sum,
    Mean,      // Weighted by the component n.
    Products,  // Named xy, it is the sum of (x - mean of x) * (y - mean of y). It needs n, x, y, xx and yy.
  };

  std::string_view name;
  std::string_view accumulate;  // The aggregate that makes it of rows. Empty for the function itself.
  Operands operands;
  Merge merge;
  Type (*type)(Type argument, Type result);
};

// An expression over merged components, all taken as DOUBLE.
struct Formula {
  Op op;                  // Column for a component, Literal for a number, or what is applied to `args`.
  std::string_view name;  // Of the component or the function.
  double number = 0;
  List<Formula> args;

  Formula(double constant) : op(Op::Literal), number(constant) {}
  Formula(Op applied, std::string_view function, std::initializer_list<Formula> operands = {})
      : op(applied), name(function), args(keep(operands)) {}

  static Formula component(std::string_view name) { return {Op::Column, name}; }
  static Formula call(std::string_view function, std::initializer_list<Formula> args) {
    return {Op::Call, function, args};
  }
  static Formula if_zero(const Formula& tested, const Formula& then, const Formula& otherwise) {
    return {Op::Case, {}, {Formula(Op::Equal, {}, {tested, 0.0}), then, otherwise}};
  }
  friend Formula operator-(const Formula& a, const Formula& b) { return {Op::Subtract, {}, {a, b}}; }
  friend Formula operator*(const Formula& a, const Formula& b) { return {Op::Multiply, {}, {a, b}}; }
  friend Formula operator/(const Formula& a, const Formula& b) { return {Op::Divide, {}, {a, b}}; }
};

struct Decomposition {
  List<Component> components;
  Formula (*result)() = nullptr;  // Null where the one component is the result.
};

// A mean is a rounded sum over a count, so parts of one constant come out with means that differ: by up to this share
// of the mean for each row after the second. Merging takes a variable for a constant where no part has a deviation and
// one value is that near to every mean. Its sums of products are then exactly 0.
constexpr double rounding_per_row = 1.2e-16;

}  // namespace tufa::core
