#include <algorithm>
#include <filesystem>
#include <iostream>

#include "cli/commands.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

std::vector<std::string> files_in(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return {path};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.path().extension() == ".test" || entry.path().extension() == ".golden")
      files.push_back(entry.path().string());
  }
  if (files.empty()) throw UsageError{{"IO_ERROR", path + " has no *.test or *.golden file"}};
  std::ranges::sort(files);
  return files;
}

}  // namespace

int run_golden(const Arguments& arguments) {
  const GoldenOptions options{load_catalog(arguments), load_settings(arguments), arguments.update};
  size_t blocks = 0;
  size_t failed = 0;
  size_t updated = 0;
  bool any_unreadable = false;
  for (const std::string& path : arguments.inputs) {
    for (const std::string& file : files_in(path)) {
      const Result<std::vector<GoldenBlock>> outcome = run_golden_file(file, options);
      if (!outcome) {
        std::cerr << outcome.error().to_string() << '\n';
        any_unreadable = true;
        continue;
      }
      for (const GoldenBlock& block : *outcome) {
        ++blocks;
        updated += block.updated ? 1 : 0;
        failed += block.failure.empty() ? 0 : 1;
        if (!block.failure.empty()) std::cout << file << ':' << block.line << ": failed\n" << block.failure;
      }
    }
  }
  std::cout << blocks - failed << " passed, " << failed << " failed";
  std::cout << (arguments.update ? ", " + std::to_string(updated) + " updated\n" : "\n");
  return any_unreadable ? misused : failed > 0 ? refused : planned;
}

}  // namespace tufa::cli
