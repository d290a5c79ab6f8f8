#pragma once

#include <array>

#include "types/signature.h"

// The words in which the tables of functions write signatures:
//   takes<text, integer, optional<integer>>
//   either<takes<number>, takes<decimal, constant_integer>>
namespace tufa::core::builtins {

// These keep the argument's type.
inline constexpr Parameter any{"any"};
inline constexpr Parameter not_array{"value", TypeClass::NotArray};
inline constexpr Parameter boolean{"boolean", TypeClass::Boolean, TypeId::Boolean};
inline constexpr Parameter number{"number", TypeClass::Number, TypeId::Integer};
inline constexpr Parameter integer{"integer", TypeClass::Integer, TypeId::BigInt};
inline constexpr Parameter position{
    .description = "integer", .accepts = TypeClass::Integer, .default_type = TypeId::BigInt, .is_position = true};
inline constexpr Parameter decimal{"decimal", TypeClass::Decimal};
inline constexpr Parameter real{"real", TypeClass::Real};
inline constexpr Parameter text{"text", TypeClass::Text, TypeId::Varchar};
inline constexpr Parameter bytes{"bytes", TypeClass::Bytes, TypeId::Varbinary};
inline constexpr Parameter timestamp{"timestamp", TypeClass::DateOrTimestamp, TypeId::Timestamp};
inline constexpr Parameter temporal{"datetime", TypeClass::Temporal, TypeId::Timestamp};
inline constexpr Parameter date{"date", TypeClass::Date, TypeId::Date};
inline constexpr Parameter time_of_day{"time", TypeClass::Time, TypeId::Time};
inline constexpr Parameter interval{"interval", TypeClass::Interval, TypeId::Interval};
inline constexpr Parameter any_array{.default_type = TypeId::Integer, .is_array = true};
inline constexpr Parameter number_array{
    .description = "number", .accepts = TypeClass::Number, .default_type = TypeId::Double, .is_array = true};

constexpr Parameter converted(Parameter parameter, TypeId type) {
  parameter.default_type = type;
  parameter.converts = true;
  return parameter;
}

// These convert it.
inline constexpr Parameter as_double = converted(number, TypeId::Double);
inline constexpr Parameter as_integer = converted(integer, TypeId::Integer);
inline constexpr Parameter as_bigint = converted(integer, TypeId::BigInt);
inline constexpr Parameter boolean_as_integer = converted(boolean, TypeId::Integer);
inline constexpr Parameter any_as_text = converted(any, TypeId::Varchar);
inline constexpr Parameter not_array_as_text = converted(not_array, TypeId::Varchar);

constexpr Parameter only_literal(Parameter parameter, LiteralRule rule, std::string_view description) {
  parameter.literal = rule;
  parameter.description = description;
  return parameter;
}

// These take only literals.
inline constexpr Parameter constant_text = only_literal(text, LiteralRule::Constant, "'text'");
inline constexpr Parameter constant_integer =
    only_literal({"", TypeClass::Integer, TypeId::Integer}, LiteralRule::Constant, "constant integer");
inline constexpr Parameter percent = only_literal(as_double, LiteralRule::Percent, "0..100");
inline constexpr Parameter fraction = only_literal(as_double, LiteralRule::Fraction, "0..1");

// Type variables. Each can also be a function's return type.
inline constexpr Parameter t{.description = "T", .variable = TypeVariable::T};
inline constexpr Parameter u{.description = "U", .variable = TypeVariable::U};

template <const Parameter& element>
inline constexpr Parameter array_of = [] {
  Parameter parameter = element;
  parameter.is_array = true;
  return parameter;
}();

constexpr Parameter with_count(Parameter parameter, Parameter::Count count) {
  parameter.count = count;
  return parameter;
}

// Only optional parameters may follow an optional one, and none a repeated one.
template <const Parameter& parameter>
inline constexpr Parameter optional = with_count(parameter, Parameter::Count::Optional);
template <const Parameter& parameter>
inline constexpr Parameter repeated = with_count(parameter, Parameter::Count::OneOrMore);

template <const Parameter&... parameters>
inline constexpr std::array<Parameter, sizeof...(parameters)> parameter_list{parameters...};

// One signature.
template <const Parameter&... parameters>
inline constexpr std::array<Signature, 1> takes{parameter_list<parameters...>};

// Several. The first that fits is taken.
template <const std::array<Signature, 1>&... overloads>
inline constexpr std::array<Signature, sizeof...(overloads)> either{overloads[0]...};

}  // namespace tufa::core::builtins
