// tufa's side of bench/sketches.py.
#include <benchmark/benchmark.h>
#include <tufa/runtime.h>

#include <algorithm>
#include <random>

namespace {

using namespace tufa::runtime;

std::vector<double> skewed_values(unsigned seed) {
  std::vector<double> values(1'000'000);
  std::ranges::generate(values, [random = std::mt19937_64(seed), shape = std::lognormal_distribution()]() mutable {
    return shape(random);
  });
  return values;
}

void update(benchmark::State& state, Format format) {
  const std::vector<double> values = skewed_values(1);
  const Aggregator aggregator = Aggregator::create({format}).value();
  while (state.KeepRunningBatch(std::ssize(values))) aggregator.start().value().add(values).value();
}

void hll_merge(benchmark::State& state) {
  const Aggregator aggregator = Aggregator::create({Format::Hll}).value();
  Accumulator into = aggregator.start().value();
  Accumulator from = aggregator.start().value();
  into.add(skewed_values(1)).value();
  from.add(skewed_values(2)).value();
  while (state.KeepRunning()) into.merge(from).value();
}

BENCHMARK_CAPTURE(update, hll, Format::Hll);
BENCHMARK_CAPTURE(update, kll, Format::Kll);
BENCHMARK_CAPTURE(update, tdigest, Format::TDigest);
BENCHMARK(hll_merge);

}  // namespace
