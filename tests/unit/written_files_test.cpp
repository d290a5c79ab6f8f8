#include <gtest/gtest-spi.h>
#include <tufa/testing.h>

#include <fstream>

#include "base/files.h"
#include "tests/unit/support.h"

namespace tufa::test {

// The tests compile as one unit, and tufa::testing would hide GoogleTest from those that follow.
namespace testing = ::testing;

namespace {

constexpr std::string_view stale_golden = "normalize\nSELECT 1\n----\nstale\n";

class StaleGoldenFile : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(close(mkstemp(path.data())), 0); }
  void TearDown() override {
    unsetenv("TUFA_UPDATE_GOLDEN");
    std::filesystem::remove(path);
  }

  // What its one case reports, or nothing if it passes.
  std::string failures_with(const char* variable) {
    std::ofstream(path) << stale_golden;
    setenv("TUFA_UPDATE_GOLDEN", variable, 1);
    ::testing::TestPartResultArray failures;
    const ::testing::ScopedFakeTestPartResultReporter reporter(&failures);
    tufa::testing::GoldenTest(path, 1, [] { return Planner(); }).TestBody();
    return failures.size() == 0 ? "" : failures.GetTestPartResult(0).message();
  }

  std::string path = ::testing::TempDir() + "tufa-XXXXXX";
};

TEST_F(StaleGoldenFile, IsUpdatedOnlyIfTheVariableSaysSo) {
  for (const char* value : {"1", "true", "YES", "on"}) {
    EXPECT_EQ(failures_with(value), "");
    EXPECT_THAT(core::read_file(path), HasSubstr("SELECT ?i"));
  }
  for (const char* value : {"", "0", "False", "no", "off"}) {
    EXPECT_THAT(failures_with(value), HasSubstr("- stale"));
    EXPECT_EQ(core::read_file(path), stale_golden);
  }
  EXPECT_THAT(failures_with("never"), HasSubstr("must be 1 or 0"));
  EXPECT_EQ(core::read_file(path), stale_golden);
}

TEST_F(StaleGoldenFile, KeepsAnEditMadeDuringTheUpdate) {
  std::ofstream(path) << stale_golden;
  const auto edit = [&](size_t /*line*/, std::string_view /*block*/) {
    std::ofstream(path, std::ios::app) << "\n# Saved meanwhile.\n";
    return true;
  };
  EXPECT_THAT(error_of(run_golden_file(path, Planner(), {true, edit})), HasSubstr("changed since it was read"));
  EXPECT_THAT(core::read_file(path), HasSubstr("Saved meanwhile"));
}

void add_to_every_object(Json& json, const Json& field) {
  if (!json.is_structured()) return;
  for (Json& part : json) add_to_every_object(part, field);
  if (json.is_object()) json["fromALaterRelease"] = field;
}

TEST(StoredPlan, MayHaveUnknownFieldsAtEveryLevel) {
  const std::string stored = core::read_file(TUFA_SOURCE_DIR "/tests/formats/plan-1.json");
  Json later = Json::parse(stored);
  add_to_every_object(later, Json::parse(R"([null, {"op": 1}])"));
  EXPECT_EQ(physical::Plan::from_json(later.dump()).value().to_json().value() + "\n", stored);
  later["stages"][0]["root"]["op"] = "Teleport";
  EXPECT_THAT(error_of(physical::Plan::from_json(later.dump())), HasSubstr("Teleport is unknown"));
}

}  // namespace
}  // namespace tufa::test
