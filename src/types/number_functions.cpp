#include <array>

#include "types/fold_functions.h"
#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

Type rounded(const CallArguments& call) {
  const Type type = call.types[0];
  if (!type.is(TypeId::Decimal)) return type;
  const Int128 digits = call.types.size() > 1 ? call.constants[1]->exact : 0;
  if (digits >= type.scale) return type;
  if (type.is_huge_integer) return Type::huge_integer(type.precision + 1);
  const int scale = digits < 0 ? 0 : static_cast<int>(digits);
  // Rounding 9.9 up takes another digit.
  return Type::decimal(type.precision - type.scale + 1 + scale, scale);
}

Type whole(const CallArguments& call) {
  return call.types[0].is_integer() || call.types[0].is_huge_integer ? Type(TypeId::Double) : rounded(call);
}

constexpr auto number_and_digits = either<takes<number>, takes<integer, as_integer>, takes<decimal, constant_integer>,
                                          takes<real, as_integer>, takes<as_double, as_integer>>;

constexpr Parameter modulo_operand{.description = "number",
                                   .accepts = TypeClass::Number,
                                   .default_type = TypeId::Integer,
                                   .variable = TypeVariable::T,
                                   .unification = Unification::AsRemainder};

constexpr Parameter bits{.description = "integer",
                         .accepts = TypeClass::Integer,
                         .default_type = TypeId::BigInt,
                         .variable = TypeVariable::T};

Type widest_integer(const CallArguments& /*call*/) { return Type::huge_integer(max_precision); }

// It has no value for some numbers, if only for infinity.
constexpr Function partial{.fails = Fails::ForSomeValues};

constexpr auto number_rows = std::to_array<Function>({
    scalar("ABS", takes<number>, as_first, {.fold = fold_abs}),
    scalar("CEIL", takes<number>, whole, {.aliases = "CEILING", .fold = fold_ceil}),
    scalar("FLOOR", takes<number>, whole, {.fold = fold_floor}),
    scalar("ROUND", number_and_digits, rounded, {.fold = fold_round}),
    scalar("TRUNC", number_and_digits, rounded, {.aliases = "TRUNCATE", .fold = fold_trunc}),
    scalar("SIGN", takes<number>, TypeId::TinyInt, {.fold = fold_sign}),
    scalar("MOD", takes<modulo_operand, modulo_operand>, t,
           {.nulls = Nulls::PropagateOrProduce,
            .fails = Fails::ForSomeLaterArguments,
            .fold = fold_modulo,
            .same_as = Op::Modulo}),
    scalar("GCD", takes<as_bigint, as_bigint>, TypeId::BigInt),
    scalar("LCM", takes<as_bigint, as_bigint>, TypeId::BigInt),
    scalar("FACTORIAL", takes<as_integer>, widest_integer, partial),
    scalar("POWER", takes<as_double, as_double>, TypeId::Double, {.aliases = "POW", .fold = fold_power}),
    scalar("SQRT", takes<as_double>, TypeId::Double, {.fails = Fails::ForSomeValues, .fold = fold_sqrt}),
    scalar("CBRT", takes<as_double>, TypeId::Double),
    scalar("EXP", takes<as_double>, TypeId::Double),
    scalar("LN", takes<as_double>, TypeId::Double, partial),
    // The base comes first.
    scalar("LOG", takes<as_double, as_double>, TypeId::Double, partial),
    scalar("LOG10", takes<as_double>, TypeId::Double, {.aliases = "LOG", .fails = Fails::ForSomeValues}),
    scalar("LOG2", takes<as_double>, TypeId::Double, partial),
    scalar("PI", takes<>, TypeId::Double),
    scalar("SIN", takes<as_double>, TypeId::Double, partial),
    scalar("COS", takes<as_double>, TypeId::Double, partial),
    scalar("TAN", takes<as_double>, TypeId::Double, partial),
    scalar("COT", takes<as_double>, TypeId::Double, partial),
    scalar("ASIN", takes<as_double>, TypeId::Double, partial),
    scalar("ACOS", takes<as_double>, TypeId::Double, partial),
    scalar("ATAN", takes<as_double>, TypeId::Double),
    scalar("ATAN2", takes<as_double, as_double>, TypeId::Double),
    scalar("SINH", takes<as_double>, TypeId::Double),
    scalar("COSH", takes<as_double>, TypeId::Double),
    scalar("TANH", takes<as_double>, TypeId::Double),
    scalar("ASINH", takes<as_double>, TypeId::Double),
    scalar("ACOSH", takes<as_double>, TypeId::Double, partial),
    scalar("ATANH", takes<as_double>, TypeId::Double, partial),
    scalar("DEGREES", takes<as_double>, TypeId::Double),
    scalar("RADIANS", takes<as_double>, TypeId::Double),
    scalar("ISNAN", takes<as_double>, TypeId::Boolean),
    scalar("ISINF", either<takes<as_double>, takes<timestamp>>, TypeId::Boolean),
    scalar("ISFINITE", either<takes<as_double>, takes<timestamp>>, TypeId::Boolean),
    scalar("RANDOM", takes<>, TypeId::Double, {.aliases = "RAND", .is_volatile = true}),

    scalar("BITWISE_AND", takes<bits, bits>, t, {.fold = fold_bitwise_and}),
    scalar("BITWISE_OR", takes<bits, bits>, t, {.fold = fold_bitwise_or}),
    scalar("BITWISE_XOR", takes<bits, bits>, t, {.aliases = "XOR", .fold = fold_bitwise_xor}),
    scalar("BITWISE_NOT", takes<bits>, t, {.fold = fold_bitwise_not}),
    scalar("SHIFT_LEFT", takes<bits, bits>, t, {.fails = Fails::ForSomeValues, .fold = fold_shift_left}),
    scalar("SHIFT_RIGHT", takes<bits, bits>, t, {.fold = fold_shift_right}),
    scalar("BIT_COUNT", takes<integer>, TypeId::TinyInt),
});

}  // namespace

List<Function> number_functions() { return number_rows; }

}  // namespace tufa::core::builtins
