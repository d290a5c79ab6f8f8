#include <tufa/runtime.h>

#include <fstream>
#include <numeric>

#include "tests/engine/hex.h"
#include "tests/unit/support.h"

namespace tufa::test {
namespace {

using runtime::BloomFilter;

std::vector<int64_t> keys_from(int64_t first, size_t count) {
  std::vector<int64_t> keys(count);
  std::iota(keys.begin(), keys.end(), first);
  return keys;
}

size_t count_candidates(const BloomFilter& filter, const std::vector<int64_t>& keys) {
  return filter.candidates(runtime::Integers{keys}).value().size();
}

TEST(BloomFilter, MergedFiltersHaveEveryKeyAndFewOthers) {
  BloomFilter all = BloomFilter::create(12'800).value();
  for (int64_t worker = 0; worker < 4; ++worker) {
    BloomFilter own = BloomFilter::create(12'800).value();
    const std::vector<int64_t> keys = keys_from(worker * 2'560, 2'560);
    own.add(runtime::Integers{keys});
    all.merge_serialized(own.serialize().value()).value();
  }
  EXPECT_EQ(count_candidates(all, keys_from(0, 10'240)), 10'240U);
  EXPECT_LT(count_candidates(all, keys_from(10'240, 100'000)), 1'600U);
}

TEST(BloomFilter, EqualValuesAreOneKey) {
  BloomFilter filter = BloomFilter::create(64).value();
  const std::vector<double> zero{0.0}, numbers{1.0, -0.0};
  const std::vector<std::string_view> empty{""}, texts{"", "a"};
  filter.add(std::span(zero));
  filter.add(std::span(empty));
  EXPECT_EQ(filter.candidates(std::span(numbers)).value(), std::vector<size_t>{1});
  EXPECT_EQ(filter.candidates(std::span(texts)).value(), std::vector<size_t>{0});
}

// It holds the integers from 0 to 29.
std::string stored_filter() {
  std::string digits;
  std::ifstream(TUFA_SOURCE_DIR "/tests/formats/bloom-filter-1.txt") >> digits;
  return from_hex(digits);
}

TEST(BloomFilter, Version1StillOpens) {
  BloomFilter filter = BloomFilter::create(64).value();
  filter.merge_serialized(stored_filter()).value();
  EXPECT_EQ(count_candidates(filter, keys_from(0, 30)), 30U);
  EXPECT_LT(count_candidates(filter, keys_from(30, 1'000)), 20U);
}

TEST(BloomFilter, BadSizesAndDamagedBytesAreRefused) {
  for (const int64_t bytes : {int64_t{-32}, int64_t{0}, int64_t{33}, int64_t{1} << 31})
    EXPECT_FALSE(BloomFilter::create(bytes)) << bytes;
  const std::string bytes = stored_filter();
  EXPECT_FALSE(BloomFilter::create(32).value().merge_serialized(bytes));
  BloomFilter filter = BloomFilter::create(64).value();
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 1;
    EXPECT_FALSE(filter.merge_serialized(damaged));
    EXPECT_FALSE(filter.merge_serialized(bytes.substr(0, at)));
  }
  EXPECT_EQ(count_candidates(filter, keys_from(0, 30)), 0U);
}

}  // namespace
}  // namespace tufa::test
