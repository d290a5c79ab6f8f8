#pragma once

#include <tufa/planner.h>

// Golden-plan files: queries with the output that they should give. docs/golden.md has the format.
namespace tufa {

struct GoldenOptions {
  // Rewrite expected text that differs, and do not count it as a failure.
  bool update = false;
  // Given each block's line, and its command and SQL. Without it, all run.
  std::function<bool(size_t line, std::string_view block)> select = {};
};

struct GoldenBlock {
  size_t line = 0;
  std::string failure;  // Empty if it passed; else a diff or a reason.
  bool updated = false;
};

// The file's `catalog`, `ddl` and `set` lines add to a fork of `planner`.
// It fails only if the file, or a catalog or setting in it, cannot be read, or an update cannot be written.
TUFA_API Result<std::vector<GoldenBlock>> run_golden_file(const std::string& path, const Planner& planner,
                                                          const GoldenOptions& options = {});

// The *.test and *.golden files in a folder and below it, or the one file given.
TUFA_API Result<std::vector<std::string>> find_golden_files(const std::string& path);

// The lines that differ, marked - and +, among a few that do not. Empty for equal texts.
TUFA_API std::string diff_lines(std::string_view before, std::string_view after);

}  // namespace tufa
