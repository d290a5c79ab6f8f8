#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "cli/session.h"

namespace tufa::cli {
namespace {

std::vector<SqlFile> files_to_check(const Arguments& arguments) {
  std::vector<SqlFile> files;
  for (const std::string& sql : arguments.queries) {
    const std::string number = arguments.queries.size() == 1 ? "" : "-" + std::to_string(files.size() + 1);
    files.push_back({"<command-line" + number + ">", sql});
  }
  std::vector<std::string> paths = arguments.inputs;
  const bool reads_standard_input = std::erase(paths, "-") > 0;
  Result<std::vector<SqlFile>> read = read_sql_files(paths, arguments.catalogs);
  if (!read) throw UsageError{read.error()};
  for (SqlFile& file : std::move(read).value()) files.push_back(std::move(file));
  if (reads_standard_input) {
    files.push_back({"<stdin>", ""});
    read_input("-", [&](std::string_view bytes) { files.back().text += bytes; });
  }
  return files;
}

bool lists_code(const std::vector<std::string>& codes, const std::string& code) {
  return std::ranges::any_of(codes, [&](const std::string& each) { return each == code || each == "all"; });
}

std::string counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace

int run_check(const Arguments& arguments) {
  const Session session(arguments);
  const std::vector<SqlFile> files = files_to_check(arguments);
  const CheckReport report = or_exit(check(session.planner, files));
  size_t errors = 0;
  size_t warnings = 0;
  size_t failing_warnings = 0;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    const bool is_warning = diagnostic.severity == Diagnostic::Severity::Warning;
    if (is_warning && lists_code(arguments.ignored_warnings, diagnostic.detail.code)) continue;
    ++(is_warning ? warnings : errors);
    if (is_warning && lists_code(arguments.failing_warnings, diagnostic.detail.code)) ++failing_warnings;
    std::cout << (arguments.wants_json() ? diagnostic.to_json() : diagnostic.to_string()) << '\n';
  }
  flush_output();
  (arguments.wants_json() ? std::cerr : std::cout)
      << counted(errors, "error") << " and " << counted(warnings, "warning")
      << (failing_warnings == 0 ? "" : " (" + std::to_string(failing_warnings) + " failing)") << " in "
      << counted(report.statements, "statement") << " of " << counted(files.size(), "file") << '\n';
  const int status = session.finish();
  return errors + failing_warnings > 0 ? refused : status;
}

}  // namespace tufa::cli
