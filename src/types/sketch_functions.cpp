#include <algorithm>
#include <array>

#include "types/function_rows.h"
#include "types/registry.h"

// Distinct counts and percentiles: Pinot's family, and the two APPROX_ functions.
namespace tufa::core::builtins {
namespace {

Type values_of(Type argument, Type /*result*/) { return argument.array(); }
Type items_of(Type argument, Type /*result*/) { return argument.element().array(); }
Type serialized(Type /*argument*/, Type /*result*/) { return TypeId::Varbinary; }

constexpr Intermediate sketch(std::string_view format, const Sketch& family, int64_t size) {
  return {format, serialized, Growth::Sketch, &family, {size}};
}
constexpr Intermediate smart(std::string_view format, const Sketch& family, int64_t size, Growth until_converted) {
  return {format, serialized, until_converted, &family, {size, default_threshold}};
}

constexpr Intermediate item_set{"VALUE_SET", items_of, Growth::DistinctValues};
constexpr Intermediate item_list{"VALUE_LIST", items_of, Growth::AllValues};
constexpr Intermediate bitmap{"ROARING_BITMAP", serialized, Growth::DistinctValues};
constexpr Intermediate hll = sketch("STREAMLIB_HLL", sketches::streamlib_hll, 8);
constexpr Intermediate hll_plus = sketch("STREAMLIB_HLL_PLUS", sketches::hll_plus, 14);
constexpr Intermediate ull = sketch("HASH4J_ULL", sketches::ull, 12);
constexpr Intermediate theta = sketch("DATASKETCHES_THETA", sketches::theta, 4096);
constexpr Intermediate q_digest = sketch("PINOT_QDIGEST", sketches::q_digest, 20);
constexpr Intermediate t_digest = sketch("TDUNNING_TDIGEST", sketches::t_digest, 100);
constexpr Intermediate kll = sketch("DATASKETCHES_KLL_DOUBLES", sketches::kll, plain_kll_tuning.size);
constexpr Intermediate smart_hll = smart("SMART_HLL", sketches::hll, smart_hll_tuning.size, Growth::DistinctValues);
constexpr Intermediate smart_hll_plus = smart("SMART_HLL_PLUS", sketches::hll_plus, 14, Growth::DistinctValues);
constexpr Intermediate smart_ull = smart("SMART_ULL", sketches::ull, 12, Growth::DistinctValues);
constexpr Intermediate smart_t_digest =
    smart("SMART_TDIGEST", sketches::t_digest, smart_t_digest_tuning.size, Growth::AllValues);

constexpr Function summary(std::string_view name, List<Signature> signatures, ReturnType returns,
                           Intermediate intermediate, Function traits) {
  traits.intermediate = intermediate;
  traits.takes_only_arrays = std::ranges::all_of(signatures, [](Signature each) { return each[0].is_array; });
  return aggregate(name, signatures, returns, traits);
}

constexpr Function distinct_count(std::string_view name, List<Signature> signatures, Intermediate intermediate,
                                  Function traits = {}) {
  traits.nulls = Nulls::Never;
  traits.ignores_duplicates = true;
  traits.measures = Estimate::DistinctCount;
  return summary(name, signatures, TypeId::BigInt, intermediate, traits);
}

constexpr Function percentile(std::string_view name, List<Signature> signatures, Intermediate intermediate,
                              ReturnType returns = TypeId::Double, Function traits = {}) {
  traits.nulls = Nulls::Any;
  traits.measures = Estimate::Quantile;
  return summary(name, signatures, returns, intermediate, traits);
}

// The answer of these two is the sketch itself, as text.
constexpr Function raw_count(std::string_view name, List<Signature> signatures, Intermediate intermediate) {
  return summary(name, signatures, TypeId::Varchar, intermediate,
                 {.nulls = Nulls::Any, .returns_sketch = true, .measures = Estimate::DistinctCount});
}

constexpr Function raw_percentile(std::string_view name, List<Signature> signatures, Intermediate intermediate) {
  return percentile(name, signatures, intermediate, TypeId::Varchar, {.returns_sketch = true});
}

constexpr Parameter sketch_size = optional<constant_integer>;
constexpr Parameter sketch_options = optional<constant_text>;
// Bytes are serialized sketches, to be merged.
constexpr auto percentile_of = either<takes<number, percent>, takes<bytes, percent>>;
constexpr auto sized_percentile_of = either<takes<number, percent, sketch_size>, takes<bytes, percent, sketch_size>>;

constexpr Function exact_count{.bounded_form = "DISTINCTCOUNTSMARTHLL"};
constexpr Function exact_percentile{.bounded_form = "PERCENTILESMARTTDIGEST"};

constexpr auto sketch_rows = std::to_array<Function>({
    summary("COUNTMV", takes<any_array>, TypeId::BigInt, partial_count, {.nulls = Nulls::Never}),
    distinct_count("DISTINCTCOUNT", takes<not_array>, item_set, exact_count),
    distinct_count("DISTINCTCOUNTMV", takes<any_array>, item_set, exact_count),
    distinct_count("DISTINCTCOUNTBITMAP", takes<not_array>, bitmap),
    distinct_count("DISTINCTCOUNTBITMAPMV", takes<any_array>, bitmap),
    distinct_count("DISTINCTCOUNTHLL", takes<not_array, sketch_size>, hll),
    distinct_count("DISTINCTCOUNTHLLMV", takes<any_array, sketch_size>, hll),
    raw_count("DISTINCTCOUNTRAWHLL", takes<not_array, sketch_size>, hll),
    raw_count("DISTINCTCOUNTRAWHLLMV", takes<any_array, sketch_size>, hll),
    distinct_count("DISTINCTCOUNTHLLPLUS", takes<not_array, sketch_size>, hll_plus),
    distinct_count("DISTINCTCOUNTHLLPLUSMV", takes<any_array, sketch_size>, hll_plus),
    raw_count("DISTINCTCOUNTRAWHLLPLUS", takes<not_array, sketch_size>, hll_plus),
    raw_count("DISTINCTCOUNTRAWHLLPLUSMV", takes<any_array, sketch_size>, hll_plus),
    distinct_count("DISTINCTCOUNTULL", takes<not_array, sketch_size>, ull),
    raw_count("DISTINCTCOUNTRAWULL", takes<not_array, sketch_size>, ull),
    distinct_count("DISTINCTCOUNTTHETASKETCH", takes<any, sketch_options>, theta),
    raw_count("DISTINCTCOUNTRAWTHETASKETCH", takes<any, sketch_options>, theta),
    distinct_count("DISTINCTCOUNTSMARTHLL", takes<any, sketch_options>, smart_hll),
    distinct_count("DISTINCTCOUNTSMARTHLLPLUS", takes<any, sketch_options>, smart_hll_plus),
    distinct_count("DISTINCTCOUNTSMARTULL", takes<any, sketch_options>, smart_ull),
    distinct_count("APPROX_COUNT_DISTINCT", takes<not_array>,
                   sketch("DATASKETCHES_HLL", sketches::hll, plain_hll_tuning.size),
                   {.estimates = Estimate::DistinctCount}),

    percentile("PERCENTILE", takes<number, percent>, item_list, as_first, exact_percentile),
    percentile("PERCENTILEMV", takes<number_array, percent>, item_list, TypeId::Double, exact_percentile),
    percentile("PERCENTILEEST", percentile_of, q_digest, TypeId::BigInt),
    percentile("PERCENTILEESTMV", takes<number_array, percent>, q_digest, TypeId::BigInt),
    raw_percentile("PERCENTILERAWEST", percentile_of, q_digest),
    raw_percentile("PERCENTILERAWESTMV", takes<number_array, percent>, q_digest),
    percentile("PERCENTILETDIGEST", sized_percentile_of, t_digest),
    percentile("PERCENTILETDIGESTMV", takes<number_array, percent, sketch_size>, t_digest),
    raw_percentile("PERCENTILERAWTDIGEST", sized_percentile_of, t_digest),
    raw_percentile("PERCENTILERAWTDIGESTMV", takes<number_array, percent, sketch_size>, t_digest),
    percentile("PERCENTILEKLL", sized_percentile_of, kll),
    percentile("PERCENTILEKLLMV", takes<number_array, percent, sketch_size>, kll),
    raw_percentile("PERCENTILERAWKLL", sized_percentile_of, kll),
    raw_percentile("PERCENTILERAWKLLMV", takes<number_array, percent, sketch_size>, kll),
    percentile("PERCENTILESMARTTDIGEST",
               either<takes<number, percent, sketch_options>, takes<number_array, percent, sketch_options>>,
               smart_t_digest),
    percentile("APPROX_PERCENTILE", takes<number, fraction>, kll, TypeId::Double, {.estimates = Estimate::Quantile}),
});

}  // namespace

const Intermediate value_set{"VALUE_SET", values_of, Growth::DistinctValues};

List<Function> sketch_functions() { return sketch_rows; }

}  // namespace tufa::core::builtins
