#include <algorithm>
#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

// The standard aggregates. The intermediate type, the SQL of LEAF and FINAL, and what a cube stores all follow from a
// row's decomposition. In a Merge pattern, $1 is the intermediate value.
namespace tufa::core {
namespace {

Type sum_of(Type type) {
  if (type.is(TypeId::Decimal)) return Type::decimal(max_precision, type.scale);
  return type.is_integer() ? TypeId::BigInt : TypeId::Double;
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

constexpr Component mean_of(std::string_view name, std::string_view accumulate, std::string_view operands = "$*") {
  return {name, accumulate, operands, Component::mean, fixed<TypeId::Double>};
}
constexpr Component products_of(std::string_view name, std::string_view accumulate, std::string_view operands = "$*") {
  return {name, accumulate, operands, Component::products, fixed<TypeId::Double>};
}

constexpr std::array<Component, 1> own_value{{{"value", "", "$*", "", as_result}}};
constexpr std::array<Component, 2> sum_and_count{{{"total", "SUM", "$1", "SUM", wide_sum}, count_of_values}};
// Unlike sums of squares, these do not cancel where the values are large and close together.
constexpr std::array moments{count_of_values, mean_of("x", "AVG", "$1"), products_of("xx", "REGR_SXX", "$1, $1")};
constexpr std::array co_moments{Component{"n", "REGR_COUNT", "$*", "SUM", fixed<TypeId::BigInt>},
                                mean_of("x", "REGR_AVGX"),
                                mean_of("y", "REGR_AVGY"),
                                products_of("xx", "REGR_SXX"),
                                products_of("yy", "REGR_SYY"),
                                products_of("xy", "REGR_SXY")};

constexpr Decomposition merged_by_itself{own_value, "value"};
constexpr Decomposition average{sum_and_count, "(CAST(total AS DOUBLE) / n)"};
constexpr Decomposition var_pop{moments, "(xx / nullif(n, 0))"};
constexpr Decomposition var_samp{moments, "(xx / nullif(n - 1, 0))"};
constexpr Decomposition stddev_pop{moments, "sqrt(xx / nullif(n, 0))"};
constexpr Decomposition stddev_samp{moments, "sqrt(xx / nullif(n - 1, 0))"};
constexpr Decomposition covar_pop{co_moments, "(xy / n)"};
constexpr Decomposition covar_samp{co_moments, "(xy / nullif(n - 1, 0))"};
constexpr Decomposition correlation{co_moments, "(xy / sqrt(xx) / sqrt(yy))"};
constexpr Decomposition mean_of_x{co_moments, "x"};
constexpr Decomposition mean_of_y{co_moments, "y"};
constexpr Decomposition products_of_xy{co_moments, "xy"};
constexpr Decomposition squares_of_x{co_moments, "xx"};
constexpr Decomposition squares_of_y{co_moments, "yy"};

constexpr Intermediate whole_group{.growth = Growth::AllValues};

Type row_of(List<Component> components, Type argument, Type result) {
  Vec<Field> fields;
  for (const Component& component : components) fields.push_back({component.name, component.type(argument, result)});
  return Type::row(fields.list());
}

std::string accumulate_sql(const Component& component) {
  const std::string call = format("{}({})$@", lower(component.accumulate), component.operands);
  // DuckDB's is a 32-bit integer.
  return component.accumulate == "REGR_COUNT" ? format("CAST({} AS BIGINT)", call) : call;
}

// For products, Chan's formula: each part's own sum, plus what its distance from the common mean adds.
std::string merge_sql(const Component& component, bool is_field) {
  if (component.merge == Component::mean) return format("(sum($1.n * $1.{}) / sum($1.n))", component.name);
  if (component.merge != Component::products)
    return format("{}($1{}{})", lower(component.merge), is_field ? "." : "", is_field ? component.name : "");
  return format(
      "list_sum(list_transform(list($1), lambda part: part.{0}{1} + part.n * (part.{0} - sum($1.n * $1.{0}) / "
      "sum($1.n)) * (part.{1} - sum($1.n * $1.{1}) / sum($1.n))))",
      component.name[0], component.name[1]);
}

std::string step_sql(const Decomposition& decomposition, AggregateStep step) {
  const auto& [components, combiner] = decomposition;
  if (step == AggregateStep::Whole) return "";
  if (step == AggregateStep::Accumulate) {
    return format("struct_pack({})", join(components, ", ", [](const Component& component) {
                    return format("{} := {}", component.name, accumulate_sql(component));
                  }));
  }
  std::string sql;
  for (size_t begin = 0; begin < combiner.size();) {
    const size_t end = std::max(std::min(combiner.find_first_of(" (),", begin), combiner.size()), begin + 1);
    const std::string_view word = combiner.substr(begin, end - begin);
    const auto component = std::ranges::find(components, word, &Component::name);
    sql += component == components.end() ? std::string(word) : merge_sql(*component, components.size() > 1);
    begin = end;
  }
  return sql;
}

std::string count_sql(const CallFacts& call) {
  if (call.step == AggregateStep::Merge) return step_sql(summed_counts, call.step);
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
          .ignores_duplicates = ignores_duplicates};
}

// Its intermediate value is a row of its components.
template <const Decomposition& decomposition>
constexpr Function composite(std::string_view name, std::string_view signature, std::string_view format, Nulls nulls,
                             std::string_view aliases = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns_real,
          .sql = +[](const CallFacts& call) { return step_sql(decomposition, call.step); },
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
    self_merging("SUM", "n|B", summed, false),
    self_merging("MIN", "a", as_first, true),
    self_merging("MAX", "a", as_first, true),
    self_merging("ANY_VALUE", "a", as_first, true),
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
     .order_matters = true},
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
     .intermediate = whole_group},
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
