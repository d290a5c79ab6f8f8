#include <algorithm>
#include <array>

#include "types/registry.h"

namespace tufa::core {
namespace {

constexpr ReturnType real = always<TypeId::Double>;
constexpr ReturnType text = always<TypeId::Varchar>;
constexpr ReturnType count = always<TypeId::BigInt>;
constexpr ReturnType truth = always<TypeId::Boolean>;

Type rounded(const CallFacts& call) {
  const Type type = call.types[0];
  if (!type.is(TypeId::Decimal)) return type;
  const Int128 digits = call.types.size() > 1 ? call.constants[1]->exact : 0;
  if (digits >= type.scale) return type;
  const int scale = digits < 0 ? 0 : static_cast<int>(digits);
  // Rounding 9.9 up takes another digit.
  return Type::decimal(type.precision - type.scale + 1 + scale, scale);
}

Type whole(const CallFacts& call) { return call.types[0].is_integer() ? Type(TypeId::Double) : rounded(call); }

constexpr auto rows = std::to_array<Function>({
    {.name = "GREATEST", .signature = "T*", .returns = as_first, .nulls = Nulls::Skip},
    {.name = "LEAST", .signature = "T*", .returns = as_first, .nulls = Nulls::Skip},
    {.name = "NULLIF", .signature = "TT", .returns = as_first, .nulls = Nulls::Any},

    {.name = "ABS", .signature = "n", .returns = as_first, .fold = fold_abs},
    {.name = "CEIL", .signature = "n", .returns = whole, .aliases = "CEILING"},
    {"FLOOR", "n", whole},
    {"ROUND", "n|iI|ek|dI", rounded},
    {.name = "TRUNC", .signature = "n|iI|ek|dI", .returns = rounded, .aliases = "TRUNCATE"},
    {"SIGN", "n", always<TypeId::TinyInt>},
    {.name = "MOD", .signature = "NN", .returns = as_first, .nulls = Nulls::FollowOrMake, .fold = fold_modulo},
    {.name = "POWER", .signature = "dd", .returns = real, .aliases = "POW"},
    {"SQRT", "d", real},
    {"CBRT", "d", real},
    {"EXP", "d", real},
    {"LN", "d", real},
    {"LOG10", "d", real},
    {"LOG2", "d", real},
    {"PI", "", real},
    {"SIN", "d", real},
    {"COS", "d", real},
    {"TAN", "d", real},
    {"COT", "d", real},
    {"ASIN", "d", real},
    {"ACOS", "d", real},
    {"ATAN", "d", real},
    {"ATAN2", "dd", real},
    {"DEGREES", "d", real},
    {"RADIANS", "d", real},
    {.name = "RANDOM", .signature = "", .returns = real, .aliases = "RAND", .is_volatile = true},

    {"ASCII", "s", always<TypeId::Integer>},
    {"CHR", "I", text},
    {.name = "LENGTH", .signature = "s", .returns = count, .aliases = "CHAR_LENGTH CHARACTER_LENGTH"},
    {"OCTET_LENGTH", "s", count, "strlen($1)"},
    {.name = "CONCAT", .signature = "S*", .returns = text, .nulls = Nulls::Never},
    {.name = "CONCAT_WS", .signature = "sS*", .returns = text, .nulls = Nulls::Any},
    {.name = "LOWER", .signature = "s", .returns = text, .fold = fold_lower},
    {.name = "UPPER", .signature = "s", .returns = text, .fold = fold_upper},
    {"LEFT", "si", text},
    {"RIGHT", "si", text},
    {"LPAD", "sIs", text},
    {"RPAD", "sIs", text},
    {"LTRIM", "s?s", text},
    {"RTRIM", "s?s", text},
    {.name = "TRIM", .signature = "s?s", .returns = text, .aliases = "BTRIM"},
    {"REPEAT", "si", text},
    {"REPLACE", "sss", text},
    {"REVERSE", "s", text},
    {"SPLIT_PART", "ssi", text, {}, Nulls::Any},
    {"STARTS_WITH", "ss", truth},
    {"ENDS_WITH", "ss", truth},
    {"CONTAINS", "ss", truth},
    {.name = "STRPOS", .signature = "ss", .returns = count, .aliases = "INSTR"},
    {"POSITION", "ss", count, "strpos($2, $1)"},
    {.name = "SUBSTRING", .signature = "si?i", .returns = text, .aliases = "SUBSTR"},
    {"MD5", "s", text},
    {"REGEXP_LIKE", "ss", truth, "regexp_matches($*)"},
    {"REGEXP_REPLACE", "sss?c", text},
    {"REGEXP_EXTRACT", "ss?k", text},

    {.name = "CARDINALITY", .signature = "A", .returns = count, .sql = "len($1)", .aliases = "ARRAY_LENGTH"},
});

}  // namespace

List<Function> scalar_functions() { return rows; }

}  // namespace tufa::core
