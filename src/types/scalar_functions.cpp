#include <algorithm>
#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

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

constexpr Function text_function(std::string_view name, std::string_view signature, TextLength length) {
  return {.name = name, .signature = signature, .returns = returns_text, .length = length};
}

constexpr Function failing(Fails when, Function function) {
  function.fails = when;
  return function;
}

// It has no value for some numbers, if only for infinity.
constexpr Function partial_function(std::string_view name) {
  return failing(Fails::ForSomeValues, {name, "d", returns_real});
}

constexpr auto scalar_rows = std::to_array<Function>({
    {.name = "GREATEST", .signature = "T*", .returns = as_first, .nulls = Nulls::Skip, .length = TextLength::Longest},
    {.name = "LEAST", .signature = "T*", .returns = as_first, .nulls = Nulls::Skip, .length = TextLength::Longest},
    {.name = "NULLIF", .signature = "TT", .returns = as_first, .nulls = Nulls::Any, .length = TextLength::First},

    {.name = "ABS", .signature = "n", .returns = as_first, .fold = fold_abs},
    {.name = "CEIL", .signature = "n", .returns = whole, .aliases = "CEILING"},
    {"FLOOR", "n", whole},
    {"ROUND", "n|iI|ek|rI|dI", rounded},
    {.name = "TRUNC", .signature = "n|iI|ek|rI|dI", .returns = rounded, .aliases = "TRUNCATE"},
    {"SIGN", "n", always<TypeId::TinyInt>},
    failing(Fails::ForSomeLaterArguments,
            {.name = "MOD", .signature = "NN", .returns = as_first, .nulls = Nulls::FollowOrMake, .fold = fold_modulo}),
    {.name = "POWER", .signature = "dd", .returns = returns_real, .aliases = "POW"},
    partial_function("SQRT"),
    {"CBRT", "d", returns_real},
    {"EXP", "d", returns_real},
    partial_function("LN"),
    partial_function("LOG10"),
    partial_function("LOG2"),
    {"PI", "", returns_real},
    partial_function("SIN"),
    partial_function("COS"),
    partial_function("TAN"),
    partial_function("COT"),
    partial_function("ASIN"),
    partial_function("ACOS"),
    {"ATAN", "d", returns_real},
    {"ATAN2", "dd", returns_real},
    {"DEGREES", "d", returns_real},
    {"RADIANS", "d", returns_real},
    {.name = "RANDOM", .signature = "", .returns = returns_real, .aliases = "RAND", .is_volatile = true},

    {"ASCII", "s", always<TypeId::Integer>},
    failing(Fails::ForSomeValues, text_function("CHR", "I", TextLength::One)),
    {.name = "LENGTH", .signature = "s", .returns = returns_count, .aliases = "CHAR_LENGTH CHARACTER_LENGTH"},
    {"OCTET_LENGTH", "s", returns_count, "strlen($1)"},
    {.name = "CONCAT", .signature = "V*", .returns = returns_text, .nulls = Nulls::Never, .length = TextLength::Sum},
    {.name = "CONCAT_WS",
     .signature = "sS*",
     .returns = returns_text,
     .nulls = Nulls::Any,
     .length = TextLength::Separated},
    {.name = "LOWER", .signature = "s", .returns = returns_text, .fold = fold_lower, .length = TextLength::First},
    {.name = "UPPER", .signature = "s", .returns = returns_text, .fold = fold_upper, .length = TextLength::First},
    failing(Fails::ForSomeLaterArguments, text_function("LEFT", "si", TextLength::FirstCutToCount)),
    failing(Fails::ForSomeLaterArguments, text_function("RIGHT", "si", TextLength::FirstCutToCount)),
    failing(Fails::ForSomeValues, text_function("LPAD", "sIs", TextLength::Count)),
    failing(Fails::ForSomeValues, text_function("RPAD", "sIs", TextLength::Count)),
    text_function("LTRIM", "s?s", TextLength::First),
    text_function("RTRIM", "s?s", TextLength::First),
    {.name = "TRIM", .signature = "s?s", .returns = returns_text, .aliases = "BTRIM", .length = TextLength::First},
    failing(Fails::ForSomeValues, text_function("REPEAT", "si", TextLength::Repeated)),
    text_function("REPLACE", "sss", TextLength::Replaced),
    text_function("REVERSE", "s", TextLength::First),
    {.name = "SPLIT_PART",
     .signature = "ssi",
     .returns = returns_text,
     .nulls = Nulls::Any,
     .length = TextLength::First},
    {"STARTS_WITH", "ss", returns_truth},
    {"ENDS_WITH", "ss", returns_truth},
    {"CONTAINS", "ss", returns_truth},
    {.name = "STRPOS", .signature = "ss", .returns = returns_count, .aliases = "INSTR"},
    {"POSITION", "ss", returns_count, "strpos($2, $1)"},
    {.name = "SUBSTRING",
     .signature = "si?i",
     .returns = returns_text,
     .aliases = "SUBSTR",
     .fails = Fails::ForSomeLaterArguments,
     .length = TextLength::Substring},
    text_function("MD5", "s", TextLength::HexDigest),
    failing(Fails::ForSomeLaterArguments, {"REGEXP_LIKE", "ss", returns_truth, "regexp_matches($*)"}),
    failing(Fails::ForSomeLaterArguments, text_function("REGEXP_REPLACE", "sss?c", TextLength::MatchesReplaced)),
    failing(Fails::ForSomeLaterArguments, text_function("REGEXP_EXTRACT", "ss?k", TextLength::First)),

    {.name = "CARDINALITY", .signature = "A", .returns = returns_count, .sql = "len($1)", .aliases = "ARRAY_LENGTH"},
});

}  // namespace

List<Function> scalar_functions() { return scalar_rows; }

}  // namespace tufa::core
