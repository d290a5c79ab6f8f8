#include <tufa/runtime.h>

#include <fstream>
#include <numeric>
#include <random>

#include "tests/engine/hex.h"
#include "tests/fuzz/targets.h"
#include "tests/unit/support.h"
#include "types/sketch.h"

namespace tufa::test {
namespace {

using runtime::Accumulator;
using runtime::Aggregator;
using runtime::Format;
using runtime::Integers;

Accumulator fresh_state(Format format, const std::string& params = "") {
  return Aggregator::create({format, params}).value().start().value();
}

std::vector<int64_t> shuffled_range(int64_t first, int64_t end) {
  std::vector<int64_t> values(end - first);
  std::iota(values.begin(), values.end(), first);
  std::ranges::shuffle(values, std::mt19937(static_cast<unsigned>(end)));
  return values;
}

Accumulator state_of(Format format, const std::string& params, int64_t first, int64_t end) {
  Accumulator state = fresh_state(format, params);
  state.add(Integers{shuffled_range(first, end)}).value();
  return state;
}

runtime::Quantile quantile_of(const Accumulator& state, double rank) {
  return state.quantile(rank).value().value_or(runtime::Quantile{-1});
}

TEST(Runtime, HllWritesThePublishedVectors) {
  Accumulator state = fresh_state(Format::Hll, "log2m=12");
  EXPECT_EQ(to_hex(state.serialize().value()), "0201070c030c0008");
  state.add(Integers{std::vector<int64_t>{1, 1}}).value();
  EXPECT_EQ(to_hex(state.serialize().value()), "0201070c030801082bf2fb06");
  state.add(std::vector{0.0, -0.0}).value();
  state.add(std::vector<std::string_view>{"abc", ""}).value();
  EXPECT_EQ(to_hex(state.serialize().value()), "0201070c03080308218d8704cbd7c2042bf2fb06");
}

TEST(Runtime, SmartFormsConvertAtTheValueThatPassesTheThreshold) {
  for (const Format format : {Format::SmartHll, Format::SmartTDigest}) {
    Accumulator state = state_of(format, "threshold=100", 0, 100);
    EXPECT_TRUE(state.is_exact());
    state.add(Integers{std::vector<int64_t>{7}}).value();
    EXPECT_EQ(state.is_exact(), format == Format::SmartHll);
    state.add(Integers{shuffled_range(100, 50'000)}).value();
    EXPECT_FALSE(state.is_exact());
    EXPECT_NEAR(format == Format::SmartHll ? static_cast<double>(state.distinct_count().value())
                                           : 2 * quantile_of(state, 0.5).value,
                50'000, 2400);
    EXPECT_TRUE(state_of(format, "threshold=0", 0, 200'000).is_exact());
  }
}

TEST(Runtime, ExactAndConvertedStatesMergeInEitherOrder) {
  for (const Format format : {Format::SmartHll, Format::SmartTDigest}) {
    for (const auto& [middle, end] : {std::pair(40, 90), {80, 160}, {50, 9000}, {8950, 9000}, {4000, 9000}}) {
      for (const bool as_bytes : {false, true}) {
        Accumulator state = state_of(format, "threshold=100", 0, middle);
        const Accumulator other = state_of(format, "threshold=100", middle, end);
        (as_bytes ? state.merge_serialized(other.serialize().value()) : state.merge(other)).value();
        EXPECT_EQ(state.is_exact(), end <= 100);
        const double whole = format == Format::SmartHll ? static_cast<double>(state.distinct_count().value())
                                                        : 2 * quantile_of(state, 0.5).value;
        EXPECT_NEAR(whole, end, end <= 100 ? 0 : 0.05 * end);
      }
    }
  }
}

TEST(Runtime, ExactStatesKeepEveryDigitAndByte) {
  Accumulator list = fresh_state(Format::SmartTDigest);
  EXPECT_FALSE(list.quantile(0.5).value());
  list.merge(list).value();
  list.add(Integers{std::vector<int64_t>{INT64_MAX, INT64_MAX - 2, 5, INT64_MAX - 1}, 2}).value();
  Accumulator copy = fresh_state(Format::ValueList);
  copy.merge_serialized(list.serialize().value()).value();
  EXPECT_EQ(quantile_of(copy, 0.5).unscaled, INT64_MAX - 1);
  EXPECT_EQ(quantile_of(copy, 0).value, 0.05);

  Accumulator set = fresh_state(Format::ValueSet);
  set.add(std::vector<std::string_view>{"", "a", std::string_view("a\0", 2), "\xff", "a"}).value();
  set.merge(set).value();
  EXPECT_EQ(set.distinct_count().value(), 4);
  EXPECT_THAT(error_of(set.add(std::vector{1.0})), HasSubstr("two types"));
  EXPECT_THAT(error_of(set.merge(copy)), HasSubstr("another format"));
  EXPECT_THAT(error_of(set.quantile(0.5)), HasSubstr("BAD_CALL"));
  EXPECT_THAT(error_of(copy.quantile(1.5)), HasSubstr("a rank is from 0 to 1"));
}

TEST(Runtime, NaNIsOneValueAndTheLargest) {
  const std::vector values{std::nan("1"), -std::nan("2"), 0.0, -0.0, HUGE_VAL};
  Accumulator set = fresh_state(Format::ValueSet);
  Accumulator list = fresh_state(Format::ValueList);
  Accumulator digest = fresh_state(Format::TDigest);
  for (Accumulator* state : {&set, &list, &digest}) state->add(values).value();
  EXPECT_EQ(set.distinct_count().value(), 3);
  EXPECT_EQ(quantile_of(list, 0.5).value, HUGE_VAL);
  EXPECT_EQ(quantile_of(digest, 0.5).value, 0);
}

TEST(Runtime, ParametersAreThePlanners) {
  EXPECT_THAT(error_of(Aggregator::create({Format::SmartHll, "treshold=5"})),
              HasSubstr("unknown parameter 'treshold'"));
  EXPECT_THAT(error_of(Aggregator::create({Format::SmartHll, "log2m=3"})), HasSubstr("log2m must be from 4 to 21"));
  EXPECT_FALSE(state_of(Format::SmartHll, " THRESHOLD=5; dictThreshold=1", 0, 6).is_exact());
}

TEST(Runtime, NoStateOutgrowsWhatThePlannerCountsForIt) {
  const auto bound_of = [](const std::string& call) {
    return nodes_of(json_of(planner_with(), "SELECT " + call + " FROM visits"), "Aggregate")[0]["memory"]["bytes"]
        .get<int64_t>();
  };
  std::vector<std::tuple<Format, std::string, std::string>> cases{{Format::Hll, "", "APPROX_COUNT_DISTINCT(millis)"},
                                                                  {Format::Kll, "", "APPROX_PERCENTILE(millis, 0.5)"}};
  for (const std::string threshold : {"1", "2", "6", "96", "1024", "3072"}) {
    const std::string hll = "log2m=4;threshold=" + threshold;
    const std::string digest = "compression=10;threshold=" + threshold;
    cases.emplace_back(Format::SmartHll, hll, "DISTINCTCOUNTSMARTHLL(millis, '" + hll + "')");
    cases.emplace_back(Format::SmartTDigest, digest, "PERCENTILESMARTTDIGEST(millis, 50, '" + digest + "')");
  }
  for (const auto& [format, params, call] : cases) {
    const runtime::Budget budget;
    {
      Accumulator state = Aggregator::create({format, params, "it", budget}).value().start().value();
      for (int64_t size = 1; size < 100'000; size *= 3) {
        state.add(Integers{shuffled_range(size, 2 * size)}).value();
        state.merge(state_of(format, params, -2 * size, -size)).value();
      }
      EXPECT_EQ(state.bytes_held(), budget.held());
    }
    EXPECT_LE(budget.peak(), bound_of(call)) << call;
    EXPECT_EQ(budget.held(), 0);
  }
}

TEST(Runtime, OneBudgetServesAllOperatorsAndIsGivenBack) {
  const runtime::Budget budget(10'000);
  const Aggregator first = Aggregator::create({Format::ValueList, "", "stage 2", budget}).value();
  const Aggregator second = Aggregator::create({Format::ValueSet, "", "stage 1", budget, 2}).value();
  {
    Accumulator list = first.start().value();
    list.add(Integers{shuffled_range(0, 1000)}).value();
    Accumulator set = second.start().value();
    EXPECT_THAT(
        error_of(set.add(Integers{shuffled_range(0, 1000)})),
        ::testing::AllOf(HasSubstr("stage 1 needs more than the 10000 bytes"), HasSubstr("raise maxAggregationBytes")));
    const Accumulator another = second.start().value();
    EXPECT_THAT(error_of(second.start()), HasSubstr("GROUPS_LIMIT_EXCEEDED"));
  }
  EXPECT_EQ(budget.held(), 0);
  EXPECT_LE(budget.peak(), 10'000);
  EXPECT_TRUE(second.start());
}

TEST(Runtime, AValueThatIsKeptMayNotPassMaxValueBytes) {
  const auto limited = [](Format format, const std::string& params) {
    return Aggregator::create({.format = format, .params = params, .max_value_bytes = 3}).value().start().value();
  };
  const std::vector<std::string_view> too_long{"x", "four"};
  Accumulator other = fresh_state(Format::ValueSet);
  other.add(too_long).value();
  for (const auto& [format, params] :
       {std::pair(Format::ValueSet, ""), {Format::SmartHll, "threshold=9"}, {Format::SmartHll, "threshold=1"}}) {
    Accumulator state = limited(format, params);
    state.add(std::vector<std::string_view>{"one", "two"}).value();
    for (const Result<void>& done :
         {state.add(too_long), state.merge(other), state.merge_serialized(other.serialize().value())})
      EXPECT_THAT(error_of(done), HasSubstr("LIMIT_EXCEEDED: an aggregate is given a value of 4 bytes"));
    EXPECT_EQ(state.distinct_count().value(), 2);
  }
  EXPECT_TRUE(limited(Format::Hll, "").add(too_long)) << "it keeps only hashes";
}

TEST(Runtime, ManyMergedPartsKeepTheStatedError) {
  constexpr int64_t parts = 200;
  constexpr int64_t count = parts * 1000;
  for (const auto& [format, error] :
       {std::pair(Format::Kll, core::sketches::kll.error(200)), {Format::TDigest, 0.01}}) {
    Accumulator state = fresh_state(format);
    for (const int64_t part : shuffled_range(0, parts))
      state.merge_serialized(state_of(format, "", 1000 * part, 1000 * part + 1000).serialize().value()).value();
    for (const double rank : {0.0, 0.01, 0.25, 0.5, 0.9, 0.99, 1.0})
      EXPECT_NEAR(quantile_of(state, rank).value / count, rank, error);
  }
}

struct StoredState {
  Format format;
  std::string bytes;
};

// Each holds the integers from 0 to 29.
std::vector<StoredState> stored_states() {
  const std::map<std::string, Format> formats{{"set", Format::ValueSet}, {"list", Format::ValueList},
                                              {"coupons", Format::Hll},  {"registers", Format::Hll},
                                              {"kll", Format::Kll},      {"tdigest", Format::TDigest}};
  std::vector<StoredState> states;
  std::ifstream file(TUFA_SOURCE_DIR "/tests/formats/states-1.txt");
  for (std::string name, digits; file >> name >> digits;) states.push_back({formats.at(name), from_hex(digits)});
  return states;
}

TEST(Runtime, Version1StatesStillOpen) {
  ASSERT_EQ(stored_states().size(), 6U);
  for (const auto& [format, bytes] : stored_states()) {
    Accumulator state = fresh_state(format);
    state.merge_serialized(bytes).value();
    const Result<int64_t> count = state.distinct_count();
    EXPECT_NEAR(count ? static_cast<double>(*count) : 2 * quantile_of(state, 0.5).value, 30, state.is_exact() ? 0 : 4);
  }
}

TEST(Runtime, DamagedBytesAreRefusedOrHarmless) {
  for (const auto& [format, bytes] : stored_states()) {
    Accumulator state = fresh_state(format);
    const std::string empty = state.serialize().value();
    for (size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(state.merge_serialized(bytes.substr(0, size)));
    EXPECT_FALSE(state.merge_serialized(bytes + '\0'));
    for (const StoredState& other : stored_states())
      EXPECT_TRUE(other.format == format || !state.merge_serialized(other.bytes));
    EXPECT_EQ(state.serialize().value(), empty);
    for (size_t bit = 0; bit < 8 * bytes.size(); bit += 3) {
      std::string flipped = bytes;
      flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ 1 << bit % 8);
      EXPECT_EQ(fuzz::fuzz_states(flipped), "");
      EXPECT_TRUE(!state.is_exact() || !state.merge_serialized(flipped));
    }
  }
}

}  // namespace
}  // namespace tufa::test
