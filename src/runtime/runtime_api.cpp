#include <tufa/runtime.h>

#include "base/errors.h"
#include "runtime/state.h"

namespace tufa::runtime {
namespace {

using core::guarded;
using detail::Family;

struct FormatRow {
  Family family;
  bool starts_exact;
  const core::Sketch* sketch;  // Null where it takes no parameters.
  core::Tuning defaults;
};

// In the order of Format.
constexpr auto format_rows = std::to_array<FormatRow>({
    {Family::Hll, true, nullptr, {}},
    {Family::TDigest, true, nullptr, {}},
    {Family::Hll, false, &core::sketches::hll, core::plain_hll_tuning},
    {Family::Kll, false, &core::sketches::kll, core::plain_kll_tuning},
    {Family::TDigest, false, &core::sketches::t_digest, core::plain_t_digest_tuning},
    {Family::Hll, true, &core::sketches::hll, core::smart_hll_tuning},
    {Family::TDigest, true, &core::sketches::t_digest, core::smart_t_digest_tuning},
});

constexpr auto function_formats = std::to_array<std::pair<std::string_view, Format>>({
    {"DISTINCTCOUNT", Format::ValueSet},
    {"DISTINCTCOUNTMV", Format::ValueSet},
    {"PERCENTILE", Format::ValueList},
    {"PERCENTILEMV", Format::ValueList},
    {"APPROX_COUNT_DISTINCT", Format::Hll},
    {"APPROX_PERCENTILE", Format::Kll},
    {"DISTINCTCOUNTSMARTHLL", Format::SmartHll},
    {"PERCENTILESMARTTDIGEST", Format::SmartTDigest},
});

}  // namespace

Budget::Budget(int64_t limit) : ledger_(std::make_shared<detail::Ledger>(limit)) {}
int64_t Budget::held() const { return ledger_->held(); }
int64_t Budget::peak() const { return ledger_->peak(); }

std::optional<Format> format_for(std::string_view function) {
  for (const auto& [name, format] : function_formats) {
    if (core::equal_ignoring_case(name, function)) return format;
  }
  return std::nullopt;
}

Result<Aggregator> Aggregator::create(const Options& options) {
  return guarded({}, [&] {
    const FormatRow& row = format_rows.at(static_cast<size_t>(options.format));
    if (row.sketch == nullptr && !options.params.empty())
      core::fail(core::Code::BadCall, {}, core::format("{} is exact, and takes no parameters", options.name));
    const core::Tuning tuning =
        row.sketch == nullptr ? row.defaults : parse_tuning(options.params, *row.sketch, row.defaults, {});
    return Aggregator(std::make_shared<detail::Recipe>(options.budget.ledger_, options.name, row.family,
                                                       row.starts_exact, tuning, options.groups_limit,
                                                       options.max_value_bytes));
  });
}

Result<Accumulator> Aggregator::start() const {
  return guarded({}, [&] { return Accumulator(std::make_unique<detail::State>(recipe_)); });
}

Accumulator::Accumulator(std::unique_ptr<detail::State> state) : state_(std::move(state)) {}
Accumulator::Accumulator(Accumulator&&) noexcept = default;
Accumulator& Accumulator::operator=(Accumulator&&) noexcept = default;
Accumulator::~Accumulator() = default;

Result<void> Accumulator::add(const Batch& values) {
  return guarded({}, [&] { state_->add(values); });
}

Result<void> Accumulator::merge(const Accumulator& other) {
  return guarded({}, [&] { state_->merge(*other.state_); });
}

Result<void> Accumulator::merge_serialized(std::string_view bytes) {
  return guarded({}, [&] { state_->merge_serialized(bytes); });
}

Result<std::string> Accumulator::serialize() const {
  return guarded({}, [&] { return state_->serialize(); });
}

Result<int64_t> Accumulator::distinct_count() const {
  return guarded({}, [&] { return state_->distinct_count(); });
}

Result<std::optional<Quantile>> Accumulator::quantile(double rank, double out_of) const {
  return guarded({}, [&] { return state_->quantile(rank, out_of); });
}

bool Accumulator::is_exact() const { return state_->is_exact(); }
int64_t Accumulator::bytes_held() const { return state_->account.bytes(); }

}  // namespace tufa::runtime
