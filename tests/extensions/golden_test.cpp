#include <fstream>

#include "tests/extensions/database.h"
#include "tests/extensions/golden/planner.h"

namespace tufa::test {
namespace {

// TUFA_UPDATE_GOLDEN=1 rewrites the file.
TEST(Golden, RulesForExtensions) {
  const GoldenOptions options{.update = std::getenv("TUFA_UPDATE_GOLDEN") != nullptr};
  const std::vector<GoldenBlock> blocks =
      run_golden_file(TUFA_SOURCE_DIR "/tests/extensions/golden/rules.test", extended_planner(), options).value();
  EXPECT_THAT(blocks, Not(IsEmpty()));
  for (const GoldenBlock& block : blocks) EXPECT_EQ(block.failure, "") << "line " << block.line;
}

TEST(Golden, AStoredPlanWithExtensionsOpensWhole) {
  const Json stored = Json::parse(std::ifstream(TUFA_SOURCE_DIR "/tests/formats/plan-1-extensions.json"));
  EXPECT_EQ(Json::parse(physical::Plan::from_json(stored.dump()).value().to_json().value()), stored);
}

}  // namespace
}  // namespace tufa::test
