#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

// Distinct counts and percentiles: Pinot's family, and the two APPROX_ functions.
// DuckDB has none of these sketches, so their Whole pattern computes the exact answer.
namespace tufa::core {
namespace {

Type values_of(Type argument, Type /*result*/) { return argument.array(); }
Type items_of(Type argument, Type /*result*/) { return argument.element().array(); }
Type bytes(Type /*argument*/, Type /*result*/) { return TypeId::Varbinary; }

constexpr Intermediate sketch(std::string_view format, const Sketch& family, int64_t size) {
  return {format, bytes, Growth::Sketch, &family, {size}};
}
constexpr Intermediate smart(std::string_view format, const Sketch& family, int64_t size, Growth until_converted) {
  return {format, bytes, until_converted, &family, {size, default_threshold}};
}

constexpr Intermediate item_set{"VALUE_SET", items_of, Growth::DistinctValues};
constexpr Intermediate item_list{"VALUE_LIST", items_of, Growth::AllValues};
constexpr Intermediate bitmap{"ROARING_BITMAP", bytes, Growth::DistinctValues};
constexpr Intermediate hll = sketch("STREAMLIB_HLL", sketches::hll, 8);
constexpr Intermediate hll_plus = sketch("STREAMLIB_HLL_PLUS", sketches::hll_plus, 14);
constexpr Intermediate ull = sketch("HASH4J_ULL", sketches::ull, 12);
constexpr Intermediate theta = sketch("DATASKETCHES_THETA", sketches::theta, 4096);
constexpr Intermediate q_digest = sketch("PINOT_QDIGEST", sketches::q_digest, 20);
constexpr Intermediate t_digest = sketch("TDUNNING_TDIGEST", sketches::t_digest, 100);
constexpr Intermediate kll = sketch("DATASKETCHES_KLL_DOUBLES", sketches::kll, plain_kll_tuning.size);

// The group's values as one list. An array stands for its items.
std::string_view values_sql(const CallFacts& call) {
  return call.types[0].is_array() ? "flatten(list($1)$@)" : "list($<$1)$@";
}

std::string distinct_count_sql(const CallFacts& call) {
  if (call.step != AggregateStep::Accumulate && !call.types[0].is_array()) return "count(DISTINCT $1)$@";
  const std::string set = distinct_items_sql(values_sql(call), call.types[0].element());
  return call.step == AggregateStep::Accumulate ? set : format("coalesce(len({}), 0)", set);
}

// Pinot's formula: of n sorted values, the one at floor(n * p / 100) counted from 0, or the last.
template <int whole>
std::string percentile_sql(const CallFacts& call) {
  std::string values = format("list_filter({}, lambda item: item IS NOT NULL)", values_sql(call));
  if (call.step == AggregateStep::Accumulate) return values;
  return format(
      "CAST(list_transform([list_sort({})], lambda items: items[least(CAST(floor(len(items) * $2 / {}) AS BIGINT) + 1, "
      "len(items))])[1] AS $T)",
      values, whole);
}

constexpr Function distinct_count(std::string_view name, std::string_view signature, Intermediate intermediate,
                                  ReturnType returns = returns_count, std::string_view bounded_form = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns,
          .sql = distinct_count_sql,
          .nulls = Nulls::Never,
          .kind = Function::Kind::Aggregate,
          .intermediate = intermediate,
          .ignores_duplicates = true,
          .bounded_form = bounded_form};
}

constexpr Function percentile(std::string_view name, std::string_view signature, Intermediate intermediate,
                              ReturnType returns = returns_real, std::string_view bounded_form = {}) {
  return {.name = name,
          .signature = signature,
          .returns = returns,
          .sql = percentile_sql<100>,
          .nulls = Nulls::Any,
          .kind = Function::Kind::Aggregate,
          .intermediate = intermediate,
          .bounded_form = bounded_form};
}

constexpr Function from_any_sketch(Function function, SqlPattern sql) {
  function.sql = sql;
  function.estimates = function.ignores_duplicates ? Estimate::DistinctCount : Estimate::Quantile;
  return function;
}

// Its answer is the sketch itself, as text. SQL cannot stand in for that, so it has no pattern.
constexpr Function raw(std::string_view name, std::string_view signature, Intermediate intermediate) {
  return {.name = name,
          .signature = signature,
          .returns = always<TypeId::Varchar>,
          .nulls = Nulls::Any,
          .kind = Function::Kind::Aggregate,
          .intermediate = intermediate};
}

constexpr auto sketch_rows = std::to_array<Function>({
    {.name = "COUNTMV",
     .signature = "A",
     .returns = returns_count,
     .sql = "CAST(coalesce(sum(list_count($1))$@, 0) AS BIGINT)",
     .nulls = Nulls::Never,
     .kind = Function::Kind::Aggregate,
     .intermediate = partial_count},
    distinct_count("DISTINCTCOUNT", "v", item_set, returns_count, "DISTINCTCOUNTSMARTHLL"),
    distinct_count("DISTINCTCOUNTMV", "A", item_set, returns_count, "DISTINCTCOUNTSMARTHLL"),
    distinct_count("DISTINCTCOUNTBITMAP", "v", bitmap),
    distinct_count("DISTINCTCOUNTBITMAPMV", "A", bitmap),
    distinct_count("DISTINCTCOUNTHLL", "v?k", hll),
    distinct_count("DISTINCTCOUNTHLLMV", "A?k", hll),
    raw("DISTINCTCOUNTRAWHLL", "v?k", hll),
    raw("DISTINCTCOUNTRAWHLLMV", "A?k", hll),
    distinct_count("DISTINCTCOUNTHLLPLUS", "v?k", hll_plus),
    distinct_count("DISTINCTCOUNTHLLPLUSMV", "A?k", hll_plus),
    raw("DISTINCTCOUNTRAWHLLPLUS", "v?k", hll_plus),
    raw("DISTINCTCOUNTRAWHLLPLUSMV", "A?k", hll_plus),
    distinct_count("DISTINCTCOUNTULL", "v?k", ull),
    raw("DISTINCTCOUNTRAWULL", "v?k", ull),
    distinct_count("DISTINCTCOUNTTHETASKETCH", "a?c", theta),
    raw("DISTINCTCOUNTRAWTHETASKETCH", "a?c", theta),
    distinct_count("DISTINCTCOUNTSMARTHLL", "a?c",
                   smart("SMART_HLL", sketches::hll, smart_hll_tuning.size, Growth::DistinctValues)),
    distinct_count("DISTINCTCOUNTSMARTHLLPLUS", "a?c",
                   smart("SMART_HLL_PLUS", sketches::hll_plus, 14, Growth::DistinctValues)),
    distinct_count("DISTINCTCOUNTSMARTULL", "a?c", smart("SMART_ULL", sketches::ull, 12, Growth::DistinctValues)),
    from_any_sketch(
        distinct_count("APPROX_COUNT_DISTINCT", "v", sketch("DATASKETCHES_HLL", sketches::hll, plain_hll_tuning.size)),
        distinct_count_sql),

    percentile("PERCENTILE", "np", item_list, as_first, "PERCENTILESMARTTDIGEST"),
    percentile("PERCENTILEMV", "Mp", item_list, returns_real, "PERCENTILESMARTTDIGEST"),
    percentile("PERCENTILEEST", "np|yp", q_digest, returns_count),
    percentile("PERCENTILEESTMV", "Mp", q_digest, returns_count),
    raw("PERCENTILERAWEST", "np|yp", q_digest),
    raw("PERCENTILERAWESTMV", "Mp", q_digest),
    percentile("PERCENTILETDIGEST", "np?k|yp?k", t_digest),
    percentile("PERCENTILETDIGESTMV", "Mp?k", t_digest),
    raw("PERCENTILERAWTDIGEST", "np?k|yp?k", t_digest),
    raw("PERCENTILERAWTDIGESTMV", "Mp?k", t_digest),
    percentile("PERCENTILEKLL", "np?k|yp?k", kll),
    percentile("PERCENTILEKLLMV", "Mp?k", kll),
    raw("PERCENTILERAWKLL", "np?k|yp?k", kll),
    raw("PERCENTILERAWKLLMV", "Mp?k", kll),
    percentile("PERCENTILESMARTTDIGEST", "np?c|Mp?c",
               smart("SMART_TDIGEST", sketches::t_digest, smart_t_digest_tuning.size, Growth::AllValues)),
    from_any_sketch(percentile("APPROX_PERCENTILE", "nq", kll), percentile_sql<1>),
});

}  // namespace

const Intermediate value_set{"VALUE_SET", values_of, Growth::DistinctValues};

// list_distinct goes by the bytes of a NaN, though all are equal.
std::string distinct_items_sql(std::string_view list, Type item) {
  if (!item.is_floating()) return format("list_distinct({})", list);
  return format("list_distinct(list_transform({}, lambda item: CASE WHEN isnan(item) THEN 'nan' ELSE item END))", list);
}

List<Function> sketch_functions() { return sketch_rows; }

}  // namespace tufa::core
