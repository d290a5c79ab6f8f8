#include <algorithm>
#include <array>
#include <limits>

#include "types/function_rows.h"
#include "types/registry.h"

// The standard aggregates. The intermediate type, the SQL of LEAF and FINAL, and what a cube stores all follow from a
// row's decomposition.
namespace tufa::core {
namespace {

Type sum_of(Type type) {
  if (!type.is(TypeId::Decimal)) return type.is_integer() ? TypeId::BigInt : TypeId::Double;
  type.precision = max_precision;
  return type;
}

Type summed(const CallFacts& call) { return sum_of(call.types[0]); }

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

constexpr Intermediate whole_group{.growth = Growth::AllValues};

Type row_of(List<Component> components, Type argument, Type result) {
  Vec<Field> fields;
  for (const Component& component : components) fields.push_back({component.name, component.type(argument, result)});
  return Type::row(fields.list());
}

std::string count_sql(const CallFacts& call) {
  return call.types.empty() ? "count(*)$@" : call.types.size() == 1 ? "count($<$1)$@" : "regr_count($<$*)$@";
}

// Applied to its own partial results, it gives the whole.
constexpr Function self_merging(std::string_view name, std::string_view signature, ReturnType returns,
                                bool ignores_duplicates, std::string_view aliases = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns,
          .kind = Function::Kind::Aggregate,
          .aliases = aliases,
          .intermediate = {.format = name, .type = as_result, .decomposition = &merged_by_itself},
          .ignores_duplicates = ignores_duplicates,
          .length = TextLength::Longest};
}

constexpr Function with(bool Function::* property, Function function) {
  function.*property = true;
  return function;
}

// Its intermediate value is a row of its components.
template <const Decomposition& decomposition>
constexpr Function composite(std::string_view name, std::string_view signature, std::string_view format, Nulls nulls,
                             std::string_view aliases = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns_real,

          .nulls = nulls,
          .kind = Function::Kind::Aggregate,
          .aliases = aliases,
          .intermediate = {
              .format = format,
              .type = [](Type argument, Type result) { return row_of(decomposition.components, argument, result); },
              .decomposition = &decomposition}};
}

template <const Decomposition& decomposition>
constexpr Function statistic(std::string_view name, std::string_view signature, std::string_view aliases = {}) {
  return composite<decomposition>(name, signature, signature.size() == 1 ? "MOMENTS" : "CO_MOMENTS",
                                  Nulls::FollowOrMake, aliases);
}

constexpr auto aggregate_rows = std::to_array<Function>({
    {.name = "COUNT",
     .signature = "?a",
     .returns = returns_count,
     .sql = count_sql,
     .nulls = Nulls::Never,
     .kind = Function::Kind::Aggregate,
     .intermediate = partial_count},
    {.name = "REGR_COUNT",
     .signature = "dd",
     .returns = returns_count,
     .sql = count_sql,
     .nulls = Nulls::Never,
     .kind = Function::Kind::Aggregate,
     .intermediate = partial_count},
    with(&Function::adds_values, self_merging("SUM", "n|B", summed, false)),
    self_merging("MIN", "a", as_first, true),
    self_merging("MAX", "a", as_first, true),
    with(&Function::takes_first_value, self_merging("ANY_VALUE", "a", as_first, true)),
    self_merging("BOOL_AND", "b", as_first, true, "EVERY"),
    self_merging("BOOL_OR", "b", as_first, true),
    self_merging("BIT_AND", "i", as_first, true),
    self_merging("BIT_OR", "i", as_first, true),
    self_merging("BIT_XOR", "i", as_first, false),
    composite<average>("AVG", "n", "SUM_COUNT", Nulls::Follow),
    statistic<var_pop>("VAR_POP", "d"),
    statistic<var_samp>("VAR_SAMP", "d", "VARIANCE"),
    statistic<stddev_pop>("STDDEV_POP", "d"),
    statistic<stddev_samp>("STDDEV_SAMP", "d", "STDDEV"),
    statistic<covar_pop>("COVAR_POP", "dd"),
    statistic<covar_samp>("COVAR_SAMP", "dd"),
    statistic<correlation>("CORR", "dd"),
    statistic<mean_of_x>("REGR_AVGX", "dd"),
    statistic<mean_of_y>("REGR_AVGY", "dd"),
    statistic<products_of_xy>("REGR_SXY", "dd"),
    statistic<squares_of_x>("REGR_SXX", "dd"),
    statistic<squares_of_y>("REGR_SYY", "dd"),
    {.name = "STRING_AGG",
     .signature = "S?s",
     .returns = always<TypeId::Varchar>,
     .kind = Function::Kind::Aggregate,
     .aliases = "LISTAGG",
     .intermediate = whole_group,
     .order_matters = true},
    {.name = "ARRAY_AGG",
     .signature = "a",
     .returns = [](const CallFacts& call) { return call.types[0].array(); },
     .nulls = Nulls::Any,
     .kind = Function::Kind::Aggregate,
     .intermediate = whole_group,
     .order_matters = true,
     .length = TextLength::First},
    // The value is the one key of their WITHIN GROUP.
    {.name = "PERCENTILE_CONT",
     .signature = "dq",
     .returns = returns_real,
     .sql = "quantile_cont($<$1, $2$>)$@",
     .kind = Function::Kind::Aggregate,
     .intermediate = whole_group},
    {.name = "PERCENTILE_DISC",
     .signature = "aq",
     .returns = as_first,
     .sql = "quantile_disc($<$1, $2$>)$@",
     .kind = Function::Kind::Aggregate,
     .intermediate = whole_group,
     .length = TextLength::First},
    // One bit for each key, the last lowest, set where the row's grouping set lacks it.
    {.name = "GROUPING",
     .signature = "a*",
     .returns = returns_count,
     .nulls = Nulls::Never,
     .kind = Function::Kind::Aggregate,
     .aliases = "GROUPING_ID",
     .intermediate = {"GROUPING", as_result}},
});

}  // namespace

List<Function> aggregate_functions() { return aggregate_rows; }

}  // namespace tufa::core
