#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core::builtins {
namespace {

Type rounded(const CallArguments& call) {
  const Type type = call.types[0];
  if (!type.is(TypeId::Decimal)) return type;
  const Int128 digits = call.types.size() > 1 ? call.constants[1]->exact : 0;
  if (digits >= type.scale) return type;
  const int scale = digits < 0 ? 0 : static_cast<int>(digits);
  // Rounding 9.9 up takes another digit.
  return Type::decimal(type.precision - type.scale + 1 + scale, scale);
}

Type whole(const CallArguments& call) { return call.types[0].is_integer() ? Type(TypeId::Double) : rounded(call); }

constexpr auto number_and_digits = either<takes<number>, takes<integer, as_integer>, takes<decimal, constant_integer>,
                                          takes<real, as_integer>, takes<as_double, as_integer>>;

constexpr Parameter modulo_operand{.description = "number",
                                   .accepts = TypeClass::Number,
                                   .default_type = TypeId::Integer,
                                   .variable = TypeVariable::T,
                                   .unification = Unification::AsRemainder};

constexpr Function extreme{.nulls = Nulls::Skip, .length = TextLength::Longest, .compares_values = true};
// It has no value for some numbers, if only for infinity.
constexpr Function partial{.fails = Fails::ForSomeValues};
constexpr Function no_longer{.length = TextLength::First};
constexpr Function cut_to_count{.fails = Fails::ForSomeLaterArguments, .length = TextLength::FirstCutToCount};
constexpr Function padding{.fails = Fails::ForSomeValues, .length = TextLength::Count};

constexpr auto scalar_rows = std::to_array<Function>({
    scalar("GREATEST", takes<repeated<t>>, t, extreme),
    scalar("LEAST", takes<repeated<t>>, t, extreme),
    scalar("NULLIF", takes<t, t>, t, {.nulls = Nulls::Any, .length = TextLength::First}),

    scalar("ABS", takes<number>, as_first, {.fold = fold_abs}),
    scalar("CEIL", takes<number>, whole, {.aliases = "CEILING"}),
    scalar("FLOOR", takes<number>, whole),
    scalar("ROUND", number_and_digits, rounded),
    scalar("TRUNC", number_and_digits, rounded, {.aliases = "TRUNCATE"}),
    scalar("SIGN", takes<number>, TypeId::TinyInt),
    scalar("MOD", takes<modulo_operand, modulo_operand>, t,
           {.nulls = Nulls::PropagateOrProduce,
            .fails = Fails::ForSomeLaterArguments,
            .fold = fold_modulo,
            .same_as = Op::Modulo}),
    scalar("POWER", takes<as_double, as_double>, TypeId::Double, {.aliases = "POW"}),
    scalar("SQRT", takes<as_double>, TypeId::Double, partial),
    scalar("CBRT", takes<as_double>, TypeId::Double),
    scalar("EXP", takes<as_double>, TypeId::Double),
    scalar("LN", takes<as_double>, TypeId::Double, partial),
    scalar("LOG10", takes<as_double>, TypeId::Double, partial),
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
    scalar("DEGREES", takes<as_double>, TypeId::Double),
    scalar("RADIANS", takes<as_double>, TypeId::Double),
    scalar("RANDOM", takes<>, TypeId::Double, {.aliases = "RAND", .is_volatile = true}),

    scalar("ASCII", takes<text>, TypeId::Integer),
    scalar("CHR", takes<as_integer>, TypeId::Varchar, {.fails = Fails::ForSomeValues, .length = TextLength::One}),
    scalar("LENGTH", takes<text>, TypeId::BigInt, {.aliases = "CHAR_LENGTH CHARACTER_LENGTH"}),
    scalar("OCTET_LENGTH", takes<text>, TypeId::BigInt),
    scalar("CONCAT", takes<repeated<not_array_as_text>>, TypeId::Varchar,
           {.nulls = Nulls::Never, .length = TextLength::Sum}),
    scalar("CONCAT_WS", takes<text, repeated<any_as_text>>, TypeId::Varchar,
           {.nulls = Nulls::Any, .length = TextLength::Separated}),
    scalar("LOWER", takes<text>, TypeId::Varchar, {.fold = fold_lower, .length = TextLength::First}),
    scalar("UPPER", takes<text>, TypeId::Varchar, {.fold = fold_upper, .length = TextLength::First}),
    scalar("LEFT", takes<text, integer>, TypeId::Varchar, cut_to_count),
    scalar("RIGHT", takes<text, integer>, TypeId::Varchar, cut_to_count),
    scalar("LPAD", takes<text, as_integer, text>, TypeId::Varchar, padding),
    scalar("RPAD", takes<text, as_integer, text>, TypeId::Varchar, padding),
    scalar("LTRIM", takes<text, optional<text>>, TypeId::Varchar, no_longer),
    scalar("RTRIM", takes<text, optional<text>>, TypeId::Varchar, no_longer),
    scalar("TRIM", takes<text, optional<text>>, TypeId::Varchar, {.aliases = "BTRIM", .length = TextLength::First}),
    scalar("REPEAT", takes<text, integer>, TypeId::Varchar,
           {.fails = Fails::ForSomeValues, .length = TextLength::Repeated}),
    scalar("REPLACE", takes<text, text, text>, TypeId::Varchar, {.length = TextLength::Replaced}),
    scalar("REVERSE", takes<text>, TypeId::Varchar, no_longer),
    scalar("SPLIT_PART", takes<text, text, integer>, TypeId::Varchar,
           {.nulls = Nulls::Any, .length = TextLength::First}),
    scalar("STARTS_WITH", takes<text, text>, TypeId::Boolean),
    scalar("ENDS_WITH", takes<text, text>, TypeId::Boolean),
    scalar("CONTAINS", takes<text, text>, TypeId::Boolean),
    scalar("STRPOS", takes<text, text>, TypeId::BigInt, {.aliases = "INSTR"}),
    scalar("POSITION", takes<text, text>, TypeId::BigInt),
    scalar("SUBSTRING", takes<text, position, optional<integer>>, TypeId::Varchar,
           {.aliases = "SUBSTR", .fails = Fails::ForSomeLaterArguments, .length = TextLength::Substring}),
    scalar("MD5", takes<text>, TypeId::Varchar, {.length = TextLength::HexDigest}),
    scalar("REGEXP_LIKE", takes<text, text>, TypeId::Boolean, {.fails = Fails::ForSomeLaterArguments}),
    scalar("REGEXP_REPLACE", takes<text, text, text, optional<constant_text>>, TypeId::Varchar,
           {.fails = Fails::ForSomeLaterArguments, .length = TextLength::MatchesReplaced}),
    scalar("REGEXP_EXTRACT", takes<text, text, optional<constant_integer>>, TypeId::Varchar,
           {.fails = Fails::ForSomeLaterArguments, .length = TextLength::First}),

});

}  // namespace

List<Function> scalar_functions() { return scalar_rows; }

}  // namespace tufa::core::builtins
