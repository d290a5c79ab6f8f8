#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "base/bit_set.h"
#include "types/calendar.h"

namespace tufa::core {
namespace {

TEST(BitSet, AgreesWithStdSet) {
  EXPECT_TRUE(rc::check([] {
    Arena arena;
    const Workspace workspace(arena);
    const auto members = rc::gen::container<std::vector<uint32_t>>(rc::gen::resize(100, rc::gen::inRange(0U, 400U)));
    const std::vector<uint32_t> first = *members;
    const std::vector<uint32_t> second = *members;
    const BitSet a(first);
    const BitSet b(second);
    std::set<uint32_t> either(first.begin(), first.end());
    std::set<uint32_t> both;
    std::set<uint32_t> only_first = either;
    for (const uint32_t member : second) {
      if (only_first.erase(member) > 0) both.insert(member);
      either.insert(member);
    }
    RC_ASSERT(std::ranges::equal((a | b).list(), either));
    RC_ASSERT(std::ranges::equal((a & b).list(), both));
    RC_ASSERT(std::ranges::equal((a - b).list(), only_first));
    RC_ASSERT(a.intersects(b) == !both.empty());
    RC_ASSERT(a.subset_of(b) == only_first.empty());
  }));
}

TEST(Calendar, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([] {
    const int64_t micros =
        *rc::gen::resize(100, rc::gen::inRange(-700'000 * micros_per_day, 2'900'000 * micros_per_day));
    RC_ASSERT(parse_timestamp(format_timestamp(micros)) == micros);
    RC_ASSERT(parse_timestamp(format_date(day_of(micros))) == day_of(micros) * micros_per_day);
  }));
  EXPECT_EQ(parse_timestamp("2023-02-29"), std::nullopt);
}

}  // namespace
}  // namespace tufa::core
