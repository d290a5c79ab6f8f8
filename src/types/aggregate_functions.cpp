#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

// The standard aggregates. In a Merge pattern, $1 is the intermediate value.
namespace tufa::core {
namespace {

Type sum_of(Type type) {
  if (type.is(TypeId::Decimal)) return Type::decimal(max_precision, type.scale);
  return type.is_integer() ? TypeId::BigInt : TypeId::Double;
}

Type summed(const CallFacts& call) { return sum_of(call.types[0]); }

Type counted_row(std::initializer_list<std::string_view> names) {
  Vec<Field> fields;
  fields.push_back({"n", TypeId::BigInt});
  for (const std::string_view name : names) fields.push_back({name, TypeId::Double});
  return Type::row(fields.list());
}

constexpr Intermediate partial(std::string_view format) {
  return {format, [](Type /*argument*/, Type result) { return result; }};
}

constexpr Intermediate sum_and_count{"SUM_COUNT", [](Type argument, Type /*result*/) {
                                       // The mean of BIGINTs exists even where their sum would overflow.
                                       const Type sum =
                                           sum_of(argument.is(TypeId::BigInt) ? argument.as_decimal() : argument);
                                       return Type::row(keep<Field>({{"total", sum}, {"n", TypeId::BigInt}}));
                                     }};
constexpr Intermediate moments{"MOMENTS", [](Type, Type) { return counted_row({"x", "xx"}); }};
constexpr Intermediate co_moments{"CO_MOMENTS", [](Type, Type) { return counted_row({"x", "y", "xx", "yy", "xy"}); }};
constexpr Intermediate whole_group{.growth = Growth::AllValues};

std::string count_sql(const CallFacts& call) {
  if (call.step == AggregateStep::Merge) return "CAST(sum($1) AS BIGINT)";
  return call.types.empty() ? "count(*)$@" : call.types.size() == 1 ? "count($<$1)$@" : "regr_count($<$*)$@";
}

std::string average_sql(const CallFacts& call) {
  if (call.step == AggregateStep::Accumulate) return "struct_pack(total := sum($1)$@, n := count($1)$@)";
  return call.step == AggregateStep::Merge ? "(CAST(sum($1.total) AS DOUBLE) / sum($1.n))" : "";
}

// Chan's formula: each part's own sum of products, plus what its distance from the common mean adds.
// Unlike a sum of squares, it does not cancel where the values are large and close together.
std::string merged_moment(char a, char b) {
  return format(
      "list_sum(list_transform(list($1), lambda part: part.{0}{1} + part.n * (part.{0} - sum($1.n * $1.{0}) / "
      "sum($1.n)) * (part.{1} - sum($1.n * $1.{1}) / sum($1.n))))",
      a, b);
}

template <bool sample, bool root>
std::string variance_sql(const CallFacts& call) {
  if (call.step == AggregateStep::Whole) return "";
  if (call.step == AggregateStep::Accumulate)
    return "struct_pack(n := count($1)$@, x := avg($1)$@, xx := regr_sxx($1, $1)$@)";
  return format("{}({} / nullif(sum($1.n){}, 0))", root ? "sqrt" : "", merged_moment('x', 'x'), sample ? " - 1" : "");
}

enum class Pair : uint8_t { Population, Sample, Correlation, Xx, Yy };

template <Pair statistic>
std::string pair_sql(const CallFacts& call) {
  if (call.step == AggregateStep::Whole) return "";
  if (call.step == AggregateStep::Accumulate) {
    return "struct_pack(n := CAST(regr_count($*)$@ AS BIGINT), x := regr_avgx($*)$@, y := regr_avgy($*)$@, "
           "xx := regr_sxx($*)$@, yy := regr_syy($*)$@, xy := regr_sxy($*)$@)";
  }
  const std::string xy = merged_moment('x', 'y');
  switch (statistic) {
    case Pair::Population: return format("({} / sum($1.n))", xy);
    case Pair::Sample: return format("({} / nullif(sum($1.n) - 1, 0))", xy);
    case Pair::Correlation:
      return format("({} / sqrt({}) / sqrt({}))", xy, merged_moment('x', 'x'), merged_moment('y', 'y'));
    case Pair::Xx: return merged_moment('x', 'x');
    default: return merged_moment('y', 'y');
  }
}

// Applied to its own partial results, it gives the whole.
constexpr Function self_merging(std::string_view name, std::string_view signature, ReturnType returns,
                                bool ignores_duplicates, std::string_view aliases = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns,
          .kind = Function::Kind::Aggregate,
          .aliases = aliases,
          .intermediate = partial(name),
          .ignores_duplicates = ignores_duplicates};
}

constexpr Function statistic(std::string_view name, std::string_view signature, SqlPattern sql,
                             std::string_view aliases = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns_real,
          .sql = sql,
          .nulls = Nulls::FollowOrMake,
          .kind = Function::Kind::Aggregate,
          .aliases = aliases,
          .intermediate = signature.size() == 1 ? moments : co_moments};
}

constexpr auto aggregate_rows = std::to_array<Function>({
    {.name = "COUNT",
     .signature = "?a",
     .returns = returns_count,
     .sql = count_sql,
     .nulls = Nulls::Never,
     .kind = Function::Kind::Aggregate,
     .intermediate = partial("COUNT")},
    {.name = "REGR_COUNT",
     .signature = "dd",
     .returns = returns_count,
     .sql = count_sql,
     .nulls = Nulls::Never,
     .kind = Function::Kind::Aggregate,
     .intermediate = partial("COUNT")},
    self_merging("SUM", "n|B", summed, false),
    self_merging("MIN", "a", as_first, true),
    self_merging("MAX", "a", as_first, true),
    self_merging("ANY_VALUE", "a", as_first, true),
    self_merging("BOOL_AND", "b", as_first, true, "EVERY"),
    self_merging("BOOL_OR", "b", as_first, true),
    self_merging("BIT_AND", "i", as_first, true),
    self_merging("BIT_OR", "i", as_first, true),
    self_merging("BIT_XOR", "i", as_first, false),
    {.name = "AVG",
     .signature = "n",
     .returns = returns_real,
     .sql = average_sql,
     .kind = Function::Kind::Aggregate,
     .intermediate = sum_and_count},
    statistic("VAR_POP", "d", variance_sql<false, false>),
    statistic("VAR_SAMP", "d", variance_sql<true, false>, "VARIANCE"),
    statistic("STDDEV_POP", "d", variance_sql<false, true>),
    statistic("STDDEV_SAMP", "d", variance_sql<true, true>, "STDDEV"),
    statistic("COVAR_POP", "dd", pair_sql<Pair::Population>),
    statistic("COVAR_SAMP", "dd", pair_sql<Pair::Sample>),
    statistic("CORR", "dd", pair_sql<Pair::Correlation>),
    statistic("REGR_SXX", "dd", pair_sql<Pair::Xx>),
    statistic("REGR_SYY", "dd", pair_sql<Pair::Yy>),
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
     .intermediate = partial("GROUPING")},
});

}  // namespace

List<Function> aggregate_functions() { return aggregate_rows; }

}  // namespace tufa::core
