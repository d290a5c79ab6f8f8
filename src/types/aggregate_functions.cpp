#include <array>
#include <limits>

#include "types/function_rows.h"
#include "types/registry.h"

// The standard aggregates. The intermediate type, the work of LEAF and FINAL, and what a cube stores all follow from a
// row's decomposition.
namespace tufa::core::builtins {
namespace {

Type sum_of(Type type) {
  if (!type.is(TypeId::Decimal)) return type.is_integer() ? TypeId::BigInt : TypeId::Double;
  type.precision = max_precision;
  return type;
}

Type summed(const CallArguments& call) { return sum_of(call.types[0]); }

template <TypeId id>
Type fixed(Type /*argument*/, Type /*result*/) {
  return id;
}

// The mean of BIGINTs exists even where their sum would overflow.
Type wide_sum(Type argument, Type /*result*/) {
  return sum_of(argument.is(TypeId::BigInt) ? argument.as_decimal() : argument);
}

using enum Component::Operands;
using enum Component::Merge;

constexpr Component mean_of(std::string_view name, std::string_view accumulate, Component::Operands operands = All) {
  return {name, accumulate, operands, Mean, fixed<TypeId::Double>};
}
constexpr Component products_of(std::string_view name, std::string_view accumulate,
                                Component::Operands operands = All) {
  return {name, accumulate, operands, Products, fixed<TypeId::Double>};
}

constexpr Component count_of_values{"n", "COUNT", First, Sum, fixed<TypeId::BigInt>};
constexpr std::array<Component, 1> own_value{{{"value", "", All, ByItself, as_result}}};
constexpr std::array<Component, 2> sum_and_count{{{"total", "SUM", First, Sum, wide_sum}, count_of_values}};
// Unlike sums of squares, these do not cancel where the values are large and close together.
constexpr std::array moments{count_of_values, mean_of("x", "AVG", First), products_of("xx", "REGR_SXX", FirstTwice)};
constexpr std::array co_moments{Component{"n", "REGR_COUNT", All, Sum, fixed<TypeId::BigInt>},
                                mean_of("x", "REGR_AVGX"),
                                mean_of("y", "REGR_AVGY"),
                                products_of("xx", "REGR_SXX"),
                                products_of("yy", "REGR_SYY"),
                                products_of("xy", "REGR_SXY")};

Formula merged(std::string_view component) { return Formula::component(component); }
Formula root_of(const Formula& value) { return Formula::call("SQRT", {value}); }
Formula per_row(std::string_view sum) { return merged(sum) / Formula::call("NULLIF", {merged("n"), 0.0}); }
Formula per_row_but_one(std::string_view sum) {
  return merged(sum) / Formula::call("NULLIF", {merged("n") - 1.0, 0.0});
}

// With a constant it is NaN, as in DuckDB, whatever the engine makes of a division by zero.
Formula correlation_of_moments() {
  const Formula none = std::numeric_limits<double>::quiet_NaN();
  const Formula ratio = merged("xy") / root_of(merged("xx")) / root_of(merged("yy"));
  return Formula::if_zero(merged("xx"), none, Formula::if_zero(merged("yy"), none, ratio));
}

// NULL where x is constant, which leaves no line to fit.
Formula per_square_of_x(std::string_view sum) { return merged(sum) / Formula::call("NULLIF", {merged("xx"), 0.0}); }

Formula slope_of_moments() {
  return Formula::if_zero(merged("xx"), std::numeric_limits<double>::quiet_NaN(), merged("xy") / merged("xx"));
}

// A constant y is fitted perfectly.
Formula determination_of_moments() {
  return Formula::if_zero(merged("yy"), per_square_of_x("xx"), per_square_of_x("xy") * (merged("xy") / merged("yy")));
}

constexpr Decomposition merged_by_itself{own_value};
constexpr Decomposition average{sum_and_count, [] { return merged("total") / merged("n"); }};
constexpr Decomposition var_pop{moments, [] { return per_row("xx"); }};
constexpr Decomposition var_samp{moments, [] { return per_row_but_one("xx"); }};
constexpr Decomposition stddev_pop{moments, [] { return root_of(per_row("xx")); }};
constexpr Decomposition stddev_samp{moments, [] { return root_of(per_row_but_one("xx")); }};
constexpr Decomposition covar_pop{co_moments, [] { return per_row("xy"); }};
constexpr Decomposition covar_samp{co_moments, [] { return per_row_but_one("xy"); }};
constexpr Decomposition correlation{co_moments, correlation_of_moments};
constexpr Decomposition mean_of_x{co_moments, [] { return merged("x"); }};
constexpr Decomposition mean_of_y{co_moments, [] { return merged("y"); }};
constexpr Decomposition products_of_xy{co_moments, [] { return merged("xy"); }};
constexpr Decomposition squares_of_x{co_moments, [] { return merged("xx"); }};
constexpr Decomposition squares_of_y{co_moments, [] { return merged("yy"); }};
constexpr Decomposition slope{co_moments, slope_of_moments};
constexpr Decomposition intercept{co_moments, [] { return merged("y") - per_square_of_x("xy") * merged("x"); }};
constexpr Decomposition determination{co_moments, determination_of_moments};

constexpr Intermediate whole_group{.growth = Growth::AllValues};

Type row_of(List<Component> components, Type argument, Type result) {
  Vec<Field> fields;
  for (const Component& component : components) fields.push_back({component.name, component.type(argument, result)});
  return Type::row(fields.list());
}

Type array_of_first(const CallArguments& call) { return call.types[0].array(); }

// Applied to its own partial results, it gives the whole.
constexpr Function self_merging(std::string_view name, List<Signature> signatures, ReturnType returns,
                                Function traits = {}) {
  traits.intermediate = {.format = name, .type = as_result, .decomposition = &merged_by_itself};
  traits.length = TextLength::Longest;
  return aggregate(name, signatures, returns, traits);
}

// The intermediate value is a row of the components.
template <const Decomposition& decomposition>
constexpr Intermediate component_row(std::string_view format_name) {
  return {.format = format_name,
          .type = [](Type argument, Type result) { return row_of(decomposition.components, argument, result); },
          .decomposition = &decomposition};
}

template <const Decomposition& decomposition>
constexpr Function univariate(std::string_view name, std::string_view aliases = {}) {
  return aggregate(name, takes<as_double>, TypeId::Double,
                   {.aliases = aliases,
                    .nulls = Nulls::PropagateOrProduce,
                    .intermediate = component_row<decomposition>("MOMENTS")});
}

template <const Decomposition& decomposition>
constexpr Function bivariate(std::string_view name) {
  return aggregate(name, takes<as_double, as_double>, TypeId::Double,
                   {.nulls = Nulls::PropagateOrProduce, .intermediate = component_row<decomposition>("CO_MOMENTS")});
}

// The states below are merged in ways that no Decomposition can say, so cubes do not store them.

Type power_sums(Type /*argument*/, Type /*result*/) {
  return Type::row(keep<Field>({{"n", TypeId::BigInt},
                                {"s1", TypeId::Double},
                                {"s2", TypeId::Double},
                                {"s3", TypeId::Double},
                                {"s4", TypeId::Double}}));
}

// A date or a timestamp counts as its microseconds since 1970.
Type time_sums(Type argument, Type /*result*/) {
  const List<Field> sums = keep<Field>({{"months", TypeId::BigInt},
                                        {"days", TypeId::BigInt},
                                        {"micros", Type::decimal(max_precision, 0)},
                                        {"n", TypeId::BigInt}});
  return Type::row(argument.is(TypeId::Interval) ? sums : sums.last(2));
}

// The row is NULL where there was no value, which is not the same as a NULL value.
Type boxed_value(Type /*argument*/, Type result) { return Type::row(keep<Field>({{"value", result}})); }

Type value_and_key(Type key, Type result) { return Type::row(keep<Field>({{"value", result}, {"key", key}})); }

// What lies between two values of the type. Where nothing does, MEDIAN takes the lesser.
Type between_two(Type type) {
  if (type.is_integer() || type.is_huge_integer || type.is(TypeId::Null)) return TypeId::Double;
  return type.is(TypeId::Date) ? TypeId::Timestamp : type.is(TypeId::Interval) ? Type::interval(true) : type;
}

Type interpolated(const CallArguments& call) { return between_two(call.types[0]); }

// An array of fractions gives an array of quantiles.
template <Type (*each)(const CallArguments&)>
Type per_fraction(const CallArguments& call) {
  return call.types[1].is_array() ? each(call).array() : each(call);
}

constexpr Function shape(std::string_view name) {
  return aggregate(name, takes<as_double>, TypeId::Double,
                   {.nulls = Nulls::PropagateOrProduce, .intermediate = {"POWER_SUMS", power_sums}});
}

// Unlike ANY_VALUE, it does not skip NULL.
constexpr Function at_end(std::string_view name, std::string_view window_form, std::string_view aliases = {}) {
  return aggregate(name, takes<any>, as_first,
                   {.aliases = aliases,
                    .nulls = Nulls::Any,
                    .length = TextLength::First,
                    .intermediate = {"BOXED_VALUE", boxed_value},
                    .returns_lone_value = true,
                    .takes_first_value = true,
                    .window_form = window_form});
}

// It skips the rows where either argument is NULL.
constexpr Function at_extreme(std::string_view name, std::string_view aliases) {
  return aggregate(name, takes<any, any>, as_first,
                   {.aliases = aliases,
                    .length = TextLength::First,
                    .compares_values = true,
                    .intermediate = {"VALUE_AND_KEY", value_and_key},
                    .takes_first_value = true});
}

constexpr Function at_extremes(std::string_view name, std::string_view aliases) {
  return aggregate(name, takes<any, any, constant_integer>, array_of_first,
                   {.aliases = aliases,
                    .nulls = Nulls::PropagateOrProduce,
                    .length = TextLength::First,
                    .compares_values = true,
                    .intermediate = whole_group,
                    .order_matters = true});
}

constexpr Function quantile(std::string_view name, List<Signature> signatures, ReturnType returns,
                            Function traits = {}) {
  traits.length = TextLength::First;
  traits.intermediate = whole_group;
  traits.is_exact_quantile = true;
  return aggregate(name, signatures, returns, traits);
}

// A rank that is worked out from a decimal has no rounding error.
constexpr Parameter exact_fraction = only_literal(number, LiteralRule::Fraction, "0..1");
// The binder checks that its items are literals.
constexpr Parameter fractions{
    .description = "0..1", .accepts = TypeClass::Number, .default_type = TypeId::Double, .is_array = true};

template <const Parameter& numeric>
constexpr auto continuous_and_fractions =
    either<takes<numeric, fraction>, takes<timestamp, fraction>, takes<time_of_day, fraction>,
           takes<numeric, fractions>, takes<timestamp, fractions>, takes<time_of_day, fractions>>;

constexpr Function ordered_set{.is_ordered_set = true, .measures = Estimate::Quantile};
constexpr Function idempotent{.ignores_duplicates = true};
constexpr Function extreme_value{.compares_values = true, .ignores_duplicates = true, .returns_lone_value = true};

constexpr auto aggregate_rows = std::to_array<Function>({
    aggregate("COUNT", takes<optional<any>>, TypeId::BigInt,
              {.nulls = Nulls::Never, .intermediate = partial_count, .counts_values = true}),
    aggregate("REGR_COUNT", takes<as_double, as_double>, TypeId::BigInt,
              {.nulls = Nulls::Never, .intermediate = partial_count}),
    self_merging("SUM", either<takes<number>, takes<boolean_as_integer>>, summed,
                 {.adds_values = true, .returns_lone_value = true}),
    aggregate("COUNT_IF", takes<boolean_as_integer>, TypeId::BigInt,
              {.intermediate = {"SUM", as_result}, .bound_as = "SUM"}),
    self_merging("PRODUCT", takes<as_double>, TypeId::Double, {.returns_lone_value = true}),
    self_merging("MIN", takes<any>, as_first, extreme_value),
    self_merging("MAX", takes<any>, as_first, extreme_value),
    self_merging("ANY_VALUE", takes<any>, as_first,
                 {.ignores_duplicates = true, .returns_lone_value = true, .takes_first_value = true}),
    at_end("FIRST", "FIRST_VALUE", "ARBITRARY"),
    at_end("LAST", "LAST_VALUE"),
    at_extreme("ARG_MIN", "MIN_BY"),
    at_extreme("ARG_MAX", "MAX_BY"),
    at_extremes("ARG_MIN_N", "ARG_MIN MIN_BY"),
    at_extremes("ARG_MAX_N", "ARG_MAX MAX_BY"),
    self_merging("BOOL_AND", takes<boolean>, as_first, {.aliases = "EVERY", .ignores_duplicates = true}),
    self_merging("BOOL_OR", takes<boolean>, as_first, idempotent),
    self_merging("BIT_AND", takes<integer>, as_first, idempotent),
    self_merging("BIT_OR", takes<integer>, as_first, idempotent),
    self_merging("BIT_XOR", takes<integer>, as_first),
    aggregate("AVG", takes<number>, TypeId::Double,
              {.aliases = "MEAN", .intermediate = component_row<average>("SUM_COUNT")}),
    aggregate("AVG", takes<temporal>, interpolated, {.aliases = "MEAN", .intermediate = {"TIME_SUM_COUNT", time_sums}}),
    univariate<var_pop>("VAR_POP"),
    univariate<var_samp>("VAR_SAMP", "VARIANCE"),
    univariate<stddev_pop>("STDDEV_POP"),
    univariate<stddev_samp>("STDDEV_SAMP", "STDDEV"),
    shape("SKEWNESS"),
    shape("KURTOSIS"),
    bivariate<covar_pop>("COVAR_POP"),
    bivariate<covar_samp>("COVAR_SAMP"),
    bivariate<correlation>("CORR"),
    bivariate<mean_of_x>("REGR_AVGX"),
    bivariate<mean_of_y>("REGR_AVGY"),
    bivariate<products_of_xy>("REGR_SXY"),
    bivariate<squares_of_x>("REGR_SXX"),
    bivariate<squares_of_y>("REGR_SYY"),
    bivariate<slope>("REGR_SLOPE"),
    bivariate<intercept>("REGR_INTERCEPT"),
    bivariate<determination>("REGR_R2"),
    aggregate("STRING_AGG", takes<any_as_text, optional<text>>, TypeId::Varchar,
              {.aliases = "LISTAGG GROUP_CONCAT", .intermediate = whole_group, .order_matters = true}),
    aggregate("ARRAY_AGG", takes<any>, array_of_first,
              {.aliases = "LIST",
               .nulls = Nulls::Any,
               .length = TextLength::First,
               .intermediate = whole_group,
               .order_matters = true}),
    // Of values that are equally common, it takes the first.
    aggregate("MODE", takes<any>, as_first,
              {.length = TextLength::First,
               .intermediate = whole_group,
               .returns_lone_value = true,
               .order_matters = true,
               .may_be_ordered_set = true}),
    quantile("MEDIAN", takes<any>, interpolated),
    quantile("QUANTILE_CONT", continuous_and_fractions<number>, per_fraction<interpolated>),
    quantile("QUANTILE_DISC", either<takes<any, exact_fraction>, takes<any, fractions>>, per_fraction<as_first>,
             {.aliases = "QUANTILE"}),
    quantile("PERCENTILE_CONT", continuous_and_fractions<as_double>, per_fraction<interpolated>, ordered_set),
    quantile("PERCENTILE_DISC", either<takes<any, fraction>, takes<any, fractions>>, per_fraction<as_first>,
             ordered_set),
    // One bit for each key, the last lowest, set where the row's grouping set lacks it.
    aggregate("GROUPING", takes<repeated<any>>, TypeId::BigInt,
              {.aliases = "GROUPING_ID",
               .nulls = Nulls::Never,
               .intermediate = {"GROUPING", as_result},
               .is_grouping = true}),
});

}  // namespace

List<Function> aggregate_functions() { return aggregate_rows; }

}  // namespace tufa::core::builtins
