#pragma once

#include <tufa/catalog.h>
#include <tufa/settings.h>

#include <string>
#include <vector>

// Golden-plan files: queries with the output that they should give. docs/golden.md has the format.
namespace tufa {

struct GoldenOptions {
  // What the file's own `catalog` and `set` lines add to.
  Catalog catalog;
  Settings settings;
  // Rewrite expected text that differs, and do not count it as a failure.
  bool update = false;
};

struct GoldenBlock {
  size_t line = 0;
  std::string failure;  // Empty if it passed; else a diff or a reason.
  bool updated = false;
};

// Fails only if the file, or a catalog or setting in it, cannot be read.
Result<std::vector<GoldenBlock>> run_golden_file(const std::string& path, const GoldenOptions& options = {});

}  // namespace tufa
