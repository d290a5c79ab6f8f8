#pragma once

#include <gtest/gtest.h>
#include <tufa/tufa.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>

// Golden-plan files as GoogleTest cases. It is all in this header, so that it uses your own GoogleTest.
namespace tufa::testing {

class GoldenTest : public ::testing::Test {
 public:
  GoldenTest(std::string file, size_t block, std::function<Planner()> make_planner)
      : file_(std::move(file)), block_(block), make_planner_(std::move(make_planner)) {}

  void TestBody() override {
    const char* variable = std::getenv("TUFA_UPDATE_GOLDEN");
    std::string update = variable != nullptr ? variable : "";
    std::ranges::transform(update, update.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    GoldenOptions options;
    options.update = update == "1" || update == "true" || update == "yes" || update == "on";
    const bool declines = update.empty() || update == "0" || update == "false" || update == "no" || update == "off";
    ASSERT_TRUE(options.update || declines) << "TUFA_UPDATE_GOLDEN must be 1 or 0, not " << update;
    size_t position = 0;
    // By position, since an update moves the lines of the blocks after it.
    options.select = [&](size_t /*line*/, std::string_view /*block*/) { return ++position == block_; };
    const Result<std::vector<GoldenBlock>> blocks = run_golden_file(file_, make_planner_(), options);
    ASSERT_TRUE(blocks) << blocks.error().to_string();
    for (const GoldenBlock& block : *blocks) {
      if (!block.failure.empty()) ADD_FAILURE_AT(file_.c_str(), static_cast<int>(block.line)) << block.failure;
    }
  }

 private:
  std::string file_;
  size_t block_;
  std::function<Planner()> make_planner_;
};

// Makes a case of each block in a file, or in a folder's golden files: FILE.block_N. Call it before RUN_ALL_TESTS.
inline void register_golden_tests(const std::string& path, const std::function<Planner()>& make_planner) {
  for (const std::string& file : find_golden_files(path).value()) {
    std::vector<size_t> lines;
    GoldenOptions listing;
    listing.select = [&](size_t line, std::string_view /*block*/) {
      lines.push_back(line);
      return false;
    };
    // A file that cannot be read gets one case, to fail with the reason.
    if (!run_golden_file(file, make_planner(), listing)) lines = {1};
    const std::filesystem::path relative = std::filesystem::path(file).lexically_relative(
        file == path ? std::filesystem::path(path).parent_path() : std::filesystem::path(path));
    const std::string suite = std::filesystem::path(relative).replace_extension().string();
    for (size_t i = 1; i <= lines.size(); ++i) {
      ::testing::RegisterTest(suite.c_str(), ("block_" + std::to_string(i)).c_str(), nullptr, nullptr, file.c_str(),
                              static_cast<int>(lines[i - 1]), [=] { return new GoldenTest(file, i, make_planner); });
    }
  }
}

}  // namespace tufa::testing
