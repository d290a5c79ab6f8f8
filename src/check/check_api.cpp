#include <tufa/check.h>

#include "base/errors.h"
#include "check/checker.h"
#include "check/warning.h"
#include "emit/json_writer.h"
#include "planner/api/access.h"

namespace tufa {
namespace {

std::string_view word_for(Diagnostic::Severity severity) {
  return severity == Diagnostic::Severity::Error ? "error" : "warning";
}

}  // namespace

std::string Diagnostic::to_string() const {
  return core::printable(core::format("{}:{}:{}: {}: {}{}{} [{}]", detail.file, detail.line, detail.column,
                                      word_for(severity), detail.message, detail.hint.empty() ? "" : "; ", detail.hint,
                                      detail.code));
}

std::string Diagnostic::to_json() const {
  core::JsonWriter json;
  json.object([&] {
    json.key(word_for(severity)).object([&] {
      json.key("code").text(detail.code);
      json.key("message").text(detail.message);
      json.key("file").text(detail.file);
      json.key("line").number(static_cast<int64_t>(detail.line));
      json.key("column").number(static_cast<int64_t>(detail.column));
      json.key("length").number(static_cast<int64_t>(detail.length));
      if (!detail.hint.empty()) json.key("hint").text(detail.hint);
    });
  });
  return json.finish();
}

Result<CheckReport> check(const Planner& planner, const std::vector<SqlFile>& files) {
  const auto snapshot = core::Access::snapshot(planner);
  return core::guarded({}, [&] { return core::check_files(files, *snapshot); });
}

std::vector<std::string> warning_codes() { return {core::warning_code_names.begin(), core::warning_code_names.end()}; }

}  // namespace tufa
