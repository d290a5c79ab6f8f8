#include "substrait/target.h"

#include <array>

namespace tufa::core::substrait {
namespace {

using enum Spelling::Flag;
using Of = Extension;

constexpr unsigned any_type = 0xff;
constexpr unsigned native_numbers = Integers | Floats;
constexpr unsigned numbers = native_numbers | Decimals;
constexpr unsigned moments = Dates | Timestamps;
constexpr unsigned flat_types = numbers | Texts | Booleans | moments;

constexpr auto standard_spellings = std::to_array<Spelling>({
    {"EQUALS", any_type, Of::Comparison, "equal", 0, "any_any"},
    {"AND", any_type, Of::Boolean, "and", 0, "bool"},
    {"OR", any_type, Of::Boolean, "or", 0, "bool"},
    {"NOT", any_type, Of::Boolean, "not"},
    {"NOT_EQUALS", any_type, Of::Comparison, "not_equal", 0, "any_any"},
    {"LESS_THAN", any_type, Of::Comparison, "lt", 0, "any_any"},
    {"LESS_THAN_OR_EQUAL", any_type, Of::Comparison, "lte", 0, "any_any"},
    {"GREATER_THAN", any_type, Of::Comparison, "gt", 0, "any_any"},
    {"GREATER_THAN_OR_EQUAL", any_type, Of::Comparison, "gte", 0, "any_any"},
    {"COUNT", any_type, Of::AggregateGeneric, "count", NeverNull, "any"},
    {"SUM", Integers, Of::Arithmetic, "sum", ChecksOverflow, {}, {}, TypeId::BigInt},
    {"SUM", Floats, Of::Arithmetic, "sum", 0, {}, {}, TypeId::Double},
    {"SUM", Decimals, Of::ArithmeticDecimal, "sum", ChecksOverflow},
    {"PLUS", native_numbers, Of::Arithmetic, "add", ChecksOverflow},
    {"PLUS", Decimals, Of::ArithmeticDecimal, "add", ChecksOverflow},
    {"MINUS", native_numbers, Of::Arithmetic, "subtract", ChecksOverflow},
    {"MINUS", Decimals, Of::ArithmeticDecimal, "subtract", ChecksOverflow},
    {"TIMES", native_numbers, Of::Arithmetic, "multiply", ChecksOverflow},
    {"TIMES", Decimals, Of::ArithmeticDecimal, "multiply", ChecksOverflow},
    {"DIVIDE", native_numbers, Of::Arithmetic, "divide", ChecksOverflow},
    {"MODULO", Integers, Of::Arithmetic, "modulus"},
    {"NEGATE", native_numbers, Of::Arithmetic, "negate", ChecksOverflow},
    {"IS_NOT_DISTINCT_FROM", any_type, Of::Comparison, "is_not_distinct_from", NeverNull, "any_any"},
    {"IS_NULL", any_type, Of::Comparison, "is_null", NeverNull, "any"},
    {"IS_NOT_NULL", any_type, Of::Comparison, "is_not_null", NeverNull, "any"},
    {"IS_TRUE", any_type, Of::Comparison, "is_true", NeverNull},
    {"IS_FALSE", any_type, Of::Comparison, "is_false", NeverNull},
    {"COALESCE", any_type, Of::Comparison, "coalesce", 0, "any"},
    {"LIKE", Texts, Of::String, "like"},
    {"MIN", native_numbers, Of::Arithmetic, "min"},
    {"MIN", Decimals, Of::ArithmeticDecimal, "min"},
    {"MIN", moments, Of::Datetime, "min"},
    {"MAX", native_numbers, Of::Arithmetic, "max"},
    {"MAX", Decimals, Of::ArithmeticDecimal, "max"},
    {"MAX", moments, Of::Datetime, "max"},
    {"AVG", Floats, Of::Arithmetic, "avg"},
    {"ANY_VALUE", any_type, Of::AggregateGeneric, "any_value", 0, "any"},
    {"BOOL_AND", Booleans, Of::Boolean, "bool_and"},
    {"BOOL_OR", Booleans, Of::Boolean, "bool_or"},
    {"STDDEV_SAMP", Floats, Of::Arithmetic, "std_dev", 0, {}, "SAMPLE"},
    {"STDDEV_POP", Floats, Of::Arithmetic, "std_dev", 0, {}, "POPULATION"},
    {"VAR_SAMP", Floats, Of::Arithmetic, "variance", 0, {}, "SAMPLE"},
    {"VAR_POP", Floats, Of::Arithmetic, "variance", 0, {}, "POPULATION"},
    {"APPROX_COUNT_DISTINCT", any_type, Of::AggregateApprox, "approx_count_distinct", NeverNull, "any"},
    {"ROW_NUMBER", any_type, Of::Arithmetic, "row_number"},
    {"RANK", any_type, Of::Arithmetic, "rank"},
    {"DENSE_RANK", any_type, Of::Arithmetic, "dense_rank"},
    {"PERCENT_RANK", any_type, Of::Arithmetic, "percent_rank"},
    {"CUME_DIST", any_type, Of::Arithmetic, "cume_dist"},
    {"NTILE", Integers, Of::Arithmetic, "ntile"},
    {"FIRST_VALUE", any_type, Of::Arithmetic, "first_value", 0, "any"},
    {"LAST_VALUE", any_type, Of::Arithmetic, "last_value", 0, "any"},
    {"NTH_VALUE", any_type, Of::Arithmetic, "nth_value", NarrowCounts, "any_i32_any"},
    {"LAG", any_type, Of::Arithmetic, "lag", NarrowCounts, "any_i32_any"},
    {"LEAD", any_type, Of::Arithmetic, "lead", NarrowCounts, "any_i32_any"},
    {"EXTRACT year", moments, Of::Datetime, "extract", 0, {}, "YEAR"},
    {"EXTRACT isoyear", moments, Of::Datetime, "extract", 0, {}, "ISO_YEAR"},
    {"EXTRACT quarter", moments, Of::Datetime, "extract", 0, {}, "QUARTER ONE"},
    {"EXTRACT month", moments, Of::Datetime, "extract", 0, {}, "MONTH ONE"},
    {"EXTRACT day", moments, Of::Datetime, "extract", 0, {}, "DAY ONE"},
    {"EXTRACT dayofyear", moments, Of::Datetime, "extract", 0, {}, "DAY_OF_YEAR ONE"},
    {"EXTRACT week", moments, Of::Datetime, "extract", 0, {}, "ISO_WEEK ONE"},
    {"EXTRACT dow", moments, Of::Datetime, "extract", 0, {}, "SUNDAY_DAY_OF_WEEK ZERO"},
    {"EXTRACT isodow", moments, Of::Datetime, "extract", 0, {}, "MONDAY_DAY_OF_WEEK ONE"},
    {"EXTRACT hour", Timestamps, Of::Datetime, "extract", 0, {}, "HOUR"},
    {"EXTRACT minute", Timestamps, Of::Datetime, "extract", 0, {}, "MINUTE"},
    {"EXTRACT second", Timestamps, Of::Datetime, "extract", 0, {}, "SECOND"},
    {"NULLIF", any_type, Of::Comparison, "nullif", MayBeNull, "any_any"},
    {"GREATEST", any_type, Of::Comparison, "greatest_skip_null", 0, "any"},
    {"LEAST", any_type, Of::Comparison, "least_skip_null", 0, "any"},
    {"ISNAN", Floats, Of::Comparison, "is_nan"},
    {"ISINF", Floats, Of::Comparison, "is_infinite"},
    {"ISFINITE", Floats, Of::Comparison, "is_finite"},
    {"ABS", native_numbers, Of::Arithmetic, "abs", ChecksOverflow},
    {"ABS", Decimals, Of::ArithmeticDecimal, "abs"},
    {"CEIL", Floats, Of::Rounding, "ceil"},
    {"FLOOR", Floats, Of::Rounding, "floor"},
    {"POWER", Floats, Of::Arithmetic, "power"},
    {"SQRT", Floats, Of::Arithmetic, "sqrt"},
    {"EXP", Floats, Of::Arithmetic, "exp"},
    {"SIN", Floats, Of::Arithmetic, "sin"},
    {"COS", Floats, Of::Arithmetic, "cos"},
    {"TAN", Floats, Of::Arithmetic, "tan"},
    {"ASIN", Floats, Of::Arithmetic, "asin"},
    {"ACOS", Floats, Of::Arithmetic, "acos"},
    {"ATAN", Floats, Of::Arithmetic, "atan"},
    {"ATAN2", Floats, Of::Arithmetic, "atan2"},
    {"LN", Floats, Of::Logarithmic, "ln"},
    {"LOG10", Floats, Of::Logarithmic, "log10"},
    {"LOG2", Floats, Of::Logarithmic, "log2"},
    {"BITWISE_AND", Integers, Of::Arithmetic, "bitwise_and"},
    {"BITWISE_OR", Integers, Of::Arithmetic, "bitwise_or"},
    {"BITWISE_XOR", Integers, Of::Arithmetic, "bitwise_xor"},
    {"BITWISE_NOT", Integers, Of::Arithmetic, "bitwise_not"},
    {"CONCATENATE", Texts, Of::String, "concat", AcceptsNulls, "str"},
    {"SUBSTRING forward", Texts, Of::String, "substring", NarrowCounts},
    {"LENGTH", Texts, Of::String, "char_length", 0, {}, {}, TypeId::BigInt},
    {"LOWER", Texts, Of::String, "lower"},
    {"UPPER", Texts, Of::String, "upper"},
    {"REPLACE sought", Texts, Of::String, "replace"},
    {"STARTS_WITH", Texts, Of::String, "starts_with"},
    {"ENDS_WITH", Texts, Of::String, "ends_with"},
    {"CONTAINS", Texts, Of::String, "contains"},
    {"STRPOS", Texts, Of::String, "strpos", 0, {}, {}, TypeId::BigInt},
});

constexpr Spelling in_datafusion(std::string_view name, unsigned operands, std::string_view spelled, unsigned flags = 0,
                                 std::string_view words = {}) {
  return {name, operands, Of::DataFusion, spelled, flags, {}, words};
}

constexpr auto datafusion_spellings = std::to_array<Spelling>({
    in_datafusion("EQUALS", flat_types, "equal"),
    in_datafusion("AND", any_type, "and"),
    in_datafusion("OR", any_type, "or"),
    in_datafusion("NOT", any_type, "not"),
    in_datafusion("NOT_EQUALS", flat_types, "not_equal"),
    in_datafusion("LESS_THAN", flat_types, "lt"),
    in_datafusion("LESS_THAN_OR_EQUAL", flat_types, "lte"),
    in_datafusion("GREATER_THAN", flat_types, "gt"),
    in_datafusion("GREATER_THAN_OR_EQUAL", flat_types, "gte"),
    in_datafusion("COUNT", any_type, "count", NeverNull),
    in_datafusion("SUM", numbers, "sum"),
    in_datafusion("PLUS", numbers | moments, "add"),
    in_datafusion("MINUS", numbers | moments, "subtract"),
    in_datafusion("TIMES", numbers, "multiply"),
    in_datafusion("DIVIDE", native_numbers, "divide"),
    in_datafusion("MODULO", numbers, "modulus", AnyResult),
    in_datafusion("IS_NOT_DISTINCT_FROM", flat_types, "is_not_distinct_from", NeverNull),
    in_datafusion("IS_NULL", any_type, "is_null", NeverNull),
    in_datafusion("IS_NOT_NULL", any_type, "is_not_null", NeverNull),
    in_datafusion("IS_TRUE", any_type, "is_true", NeverNull),
    in_datafusion("IS_FALSE", any_type, "is_false", NeverNull),
    in_datafusion("COALESCE", flat_types, "coalesce"),
    in_datafusion("LIKE", Texts, "like"),
    in_datafusion("MIN", flat_types & ~Booleans, "min"),
    in_datafusion("MAX", flat_types & ~Booleans, "max"),
    in_datafusion("BIT_AND", Integers, "bit_and"),
    in_datafusion("BIT_OR", Integers, "bit_or"),
    in_datafusion("STDDEV_SAMP", Floats, "stddev"),
    in_datafusion("STDDEV_POP", Floats, "stddev_pop"),
    in_datafusion("VAR_SAMP", Floats, "var"),
    in_datafusion("VAR_POP", Floats, "var_pop"),
    in_datafusion("APPROX_COUNT_DISTINCT", Integers | Texts, "approx_distinct", NeverNull | AnyResult),
    in_datafusion("ROW_NUMBER", any_type, "row_number", AnyResult),
    in_datafusion("RANK", any_type, "rank", AnyResult),
    in_datafusion("DENSE_RANK", any_type, "dense_rank", AnyResult),
    in_datafusion("PERCENT_RANK", any_type, "percent_rank"),
    in_datafusion("CUME_DIST", any_type, "cume_dist"),
    in_datafusion("FIRST_VALUE", flat_types, "first_value"),
    in_datafusion("LAST_VALUE", flat_types, "last_value"),
    in_datafusion("NTH_VALUE", flat_types, "nth_value"),
    in_datafusion("LAG", flat_types, "lag"),
    in_datafusion("LEAD", flat_types, "lead"),
    in_datafusion("EXTRACT year", moments, "date_part", AnyResult, "year"),
    in_datafusion("EXTRACT quarter", moments, "date_part", AnyResult, "quarter"),
    in_datafusion("EXTRACT month", moments, "date_part", AnyResult, "month"),
    in_datafusion("EXTRACT week", moments, "date_part", AnyResult, "week"),
    in_datafusion("EXTRACT day", moments, "date_part", AnyResult, "day"),
    in_datafusion("EXTRACT dayofyear", moments, "date_part", AnyResult, "doy"),
    in_datafusion("EXTRACT dow", moments, "date_part", AnyResult, "dow"),
    in_datafusion("EXTRACT hour", moments, "date_part", AnyResult, "hour"),
    in_datafusion("EXTRACT minute", moments, "date_part", AnyResult, "minute"),
    in_datafusion("EXTRACT second", moments, "date_part", AnyResult, "second"),
    in_datafusion("ISNAN", Floats, "isnan"),
    in_datafusion("ABS", numbers, "abs"),
    in_datafusion("CEIL", Floats, "ceil"),
    in_datafusion("FLOOR", Floats, "floor"),
    in_datafusion("ROUND", Floats, "round"),
    in_datafusion("POWER", Floats, "power", LosesNull),
    in_datafusion("SQRT", Floats, "sqrt"),
    in_datafusion("CBRT", Floats, "cbrt"),
    in_datafusion("EXP", Floats, "exp"),
    in_datafusion("SIN", Floats, "sin"),
    in_datafusion("COS", Floats, "cos"),
    in_datafusion("TAN", Floats, "tan"),
    in_datafusion("ASIN", Floats, "asin"),
    in_datafusion("ACOS", Floats, "acos"),
    in_datafusion("ATAN", Floats, "atan"),
    in_datafusion("ATAN2", Floats, "atan2"),
    in_datafusion("DEGREES", Floats, "degrees"),
    in_datafusion("RADIANS", Floats, "radians"),
    in_datafusion("LN", Floats, "ln"),
    in_datafusion("LOG10", Floats, "log10"),
    in_datafusion("LOG2", Floats, "log2"),
    in_datafusion("RANDOM", any_type, "random"),
    in_datafusion("BITWISE_AND", Integers, "bitwise_and"),
    in_datafusion("BITWISE_OR", Integers, "bitwise_or"),
    in_datafusion("BITWISE_XOR", Integers, "bitwise_xor", LosesNull),
    in_datafusion("CONCATENATE", Texts, "str_concat"),
    in_datafusion("CONCAT", Texts, "concat", NeverNull | AnyResult),
    in_datafusion("SUBSTRING forward", Texts, "substr", AnyResult),
    in_datafusion("LENGTH", Texts, "character_length", AnyResult),
    in_datafusion("LOWER", Texts, "lower"),
    in_datafusion("UPPER", Texts, "upper"),
    in_datafusion("LEFT", Texts, "left"),
    in_datafusion("RIGHT", Texts, "right"),
    in_datafusion("TRIM", Texts, "btrim"),
    in_datafusion("LTRIM", Texts, "ltrim"),
    in_datafusion("RTRIM", Texts, "rtrim"),
    in_datafusion("REPLACE sought", Texts, "replace"),
    in_datafusion("STARTS_WITH", Texts, "starts_with"),
    in_datafusion("ENDS_WITH", Texts, "ends_with"),
    in_datafusion("STRPOS", Texts, "strpos", AnyResult),
    in_datafusion("MD5", Texts, "md5"),
    // These are only for what is lowered.
    in_datafusion("NAN_OR", Floats, "nanvl"),
    in_datafusion("ROW named", any_type, "named_struct"),
    in_datafusion("FIELD named", any_type, "get_field", MayBeNull),
    in_datafusion("ARRAY_AGG unordered", any_type, "array_agg"),
    in_datafusion("FLATTEN lists", any_type, "flatten"),
    in_datafusion("ARRAY_DISTINCT unordered", any_type, "array_distinct"),
    in_datafusion("CARDINALITY unless empty", any_type, "cardinality", MayBeNull | AnyResult),
});

constexpr auto acero_spellings = std::to_array<Spelling>({
    {"EQUALS", flat_types, Of::Comparison, "equal"},
    {"AND", any_type, Of::Boolean, "and"},
    {"OR", any_type, Of::Boolean, "or"},
    {"NOT", any_type, Of::Boolean, "not"},
    {"NOT_EQUALS", flat_types, Of::Comparison, "not_equal"},
    {"LESS_THAN", flat_types, Of::Comparison, "lt"},
    {"LESS_THAN_OR_EQUAL", flat_types, Of::Comparison, "lte"},
    {"GREATER_THAN", flat_types, Of::Comparison, "gt"},
    {"GREATER_THAN_OR_EQUAL", flat_types, Of::Comparison, "gte"},
    {"COUNT", any_type, Of::AggregateGeneric, "count", NeverNull},
    {"COUNT distinct", flat_types, Of::Arrow, "count_distinct", NeverNull},
    {"SUM", numbers, Of::Arithmetic, "sum"},
    {"PLUS", numbers, Of::Arithmetic, "add", ChecksOverflow},
    {"MINUS", numbers, Of::Arithmetic, "subtract", ChecksOverflow},
    {"TIMES", numbers, Of::Arithmetic, "multiply", ChecksOverflow},
    {"DIVIDE", native_numbers, Of::Arithmetic, "divide", ChecksOverflow},
    {"IS_NULL", any_type, Of::Comparison, "is_null", NeverNull},
    {"IS_NOT_NULL", any_type, Of::Comparison, "is_not_null", NeverNull},
    {"COALESCE", flat_types, Of::Arrow, "coalesce"},
    {"MIN", flat_types & ~Booleans, Of::Arithmetic, "min"},
    {"MAX", flat_types & ~Booleans, Of::Arithmetic, "max"},
    {"EXTRACT year", moments, Of::Arrow, "year"},
    {"EXTRACT isoyear", moments, Of::Arrow, "iso_year"},
    {"EXTRACT quarter", moments, Of::Arrow, "quarter"},
    {"EXTRACT month", moments, Of::Arrow, "month"},
    {"EXTRACT week", moments, Of::Arrow, "iso_week"},
    {"EXTRACT day", moments, Of::Arrow, "day"},
    {"EXTRACT dayofyear", moments, Of::Arrow, "day_of_year"},
    {"EXTRACT hour", Timestamps, Of::Arrow, "hour"},
    {"EXTRACT minute", Timestamps, Of::Arrow, "minute"},
    {"EXTRACT second", Timestamps, Of::Arrow, "second"},
    {"ISNAN", Floats, Of::Arrow, "is_nan"},
    {"ABS", numbers, Of::Arithmetic, "abs", ChecksOverflow},
    {"CEIL", Floats, Of::Rounding, "ceil"},
    {"FLOOR", Floats, Of::Rounding, "floor"},
    {"POWER", Floats, Of::Arrow, "power"},
    {"SQRT", Floats, Of::Arrow, "sqrt_checked"},
    {"EXP", Floats, Of::Arithmetic, "exp"},
    {"LN", Floats, Of::Arrow, "ln_checked"},
    {"LOG10", Floats, Of::Arrow, "log10_checked"},
    {"LOG2", Floats, Of::Arrow, "log2_checked"},
    {"CONCATENATE", Texts, Of::String, "concat"},
    {"LENGTH", Texts, Of::Arrow, "utf8_length", AnyResult},
    {"LOWER", Texts, Of::Arrow, "utf8_lower"},
    {"UPPER", Texts, Of::Arrow, "utf8_upper"},
    {"REVERSE characters", Texts, Of::Arrow, "utf8_reverse"},
});

// Their protobuf libraries stop there.
constexpr uint32_t usual_depth = 100;

std::string_view file_of(Extension extension) {
  switch (extension) {
    case Of::AggregateApprox: return "functions_aggregate_approx";
    case Of::AggregateGeneric: return "functions_aggregate_generic";
    case Of::Arithmetic: return "functions_arithmetic";
    case Of::ArithmeticDecimal: return "functions_arithmetic_decimal";
    case Of::Boolean: return "functions_boolean";
    case Of::Comparison: return "functions_comparison";
    case Of::Datetime: return "functions_datetime";
    case Of::Logarithmic: return "functions_logarithmic";
    case Of::Rounding: return "functions_rounding";
    case Of::String: return "functions_string";
    case Of::Arrow: return "urn:arrow:substrait_simple_extension_function";
    case Of::DataFusion: return "urn:datafusion:functions";
    case Of::Declared: return "extension:engine:functions";
    case Of::Tufa: break;
  }
  return tufa_urn;
}

}  // namespace

const Target specification{
    .name = "Substrait", .version = 101, .spellings = standard_spellings, .is_specification = true};

const Target datafusion{.name = "DataFusion's Substrait",
                        .version = 63,
                        .spellings = datafusion_spellings,
                        .most_depth = usual_depth,
                        .names_columns_by_text = true,
                        .finds_columns_by_name = true,
                        .moves_filters = true,
                        .wraps_integers = true,
                        .rounds_decimals = true,
                        .mistakes_null_in_case = true,
                        .miscasts_to_fewer_digits = true,
                        .maps_case_by_context = true,
                        .groups_nans_apart = true,
                        .merges_lists = true,
                        .orders_floats_by_bits = true};

const Target acero{.name = "Acero's Substrait",
                   .version = 44,
                   .spellings = acero_spellings,
                   .most_depth = usual_depth,
                   .mistakes_null_in_case = true,
                   .loses_computed_types = true,
                   .evaluates_all_branches = true,
                   .casts_unchecked = true,
                   .limits_decimals = true,
                   .joins_on_one_equality = true,
                   .places_all_nulls_alike = true,
                   .is_minimal = true};

std::string extension_name(Extension extension, bool as_urn) {
  std::string file(file_of(extension));
  if (!file.starts_with("functions_")) return file;
  return as_urn ? "extension:io.substrait:" + file
                : "https://github.com/substrait-io/substrait/blob/main/extensions/" + file + ".yaml";
}

Operand operand_kind(Type type) {
  if (type.is_integer() || type.is(TypeId::Null)) return Integers;
  if (type.is_floating()) return Floats;
  if (type.is(TypeId::Decimal)) return Decimals;
  if (type.is(TypeId::Varchar)) return Texts;
  if (type.is(TypeId::Boolean)) return Booleans;
  if (type.is(TypeId::Date)) return Dates;
  return type.is(TypeId::Timestamp) ? Timestamps : OtherTypes;
}

const Spelling* Target::find(std::string_view function, Type first_argument) const {
  const Operand kind = operand_kind(first_argument);
  const auto found = std::ranges::find_if(
      spellings, [&](const Spelling& each) { return each.name == function && (each.operands & kind) != 0; });
  return found != spellings.end() ? &*found : nullptr;
}

void Target::cannot_say(std::string_view what) const { refuse({}, format("{} in {}", what, name)); }

}  // namespace tufa::core::substrait
