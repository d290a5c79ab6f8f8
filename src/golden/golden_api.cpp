#include <tufa/golden.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/callback.h"
#include "base/diff.h"
#include "base/errors.h"
#include "base/failure.h"
#include "base/files.h"
#include "golden/golden_file.h"

namespace tufa {
namespace {

using core::format;
using Entry = core::GoldenFile::Entry;

struct Attributes {
  ExplainOptions explain;
  Dialect dialect = Dialect::DuckDb;
  std::vector<std::pair<std::string, bool>> expectations;  // A rule, and whether it must fire.
};

class GoldenRun {
 public:
  GoldenRun(const std::string& path, std::string_view text, const Planner& planner, const GoldenOptions& options)
      : path_(path), text_(text), file_(text), options_(options), planner_(planner.fork()) {}

  Result<std::vector<GoldenBlock>> run() {
    bool has_query = false;
    for (const Entry& entry : file_.entries) {
      if (entry.command != "catalog" && entry.command != "ddl" && entry.command != "set") {
        has_query = true;
        if (!options_.select || core::call_back({core::Code::CallbackFailed, "the selector of golden blocks"}, [&] {
              return options_.select(entry.line + 1, std::string(file_.lines[entry.line]) + file_.body(entry));
            }))
          run_block(entry);
      } else if (const Result<void> done = configure(entry); !done) {
        Error error = done.error();
        if (!error.file.empty()) return error;
        error.line += entry.line + 1;
        error.column = std::max<size_t>(error.column, 1);
        return error;
      }
    }
    if (!has_query) core::fail(core::Code::Syntax, {}, "this golden file has no query");
    copy_lines(file_.lines.size());
    if (updated_ != text_) core::replace_file(path_, text_, updated_);
    return blocks_;
  }

 private:
  Result<void> configure(const Entry& entry) {
    if (entry.command == "set") {
      Settings settings = planner_.settings();
      const size_t equals = std::min(entry.argument.find('='), entry.argument.size());
      const Result<void> done =
          settings.set(entry.argument.substr(0, equals),
                       core::trim(entry.argument.substr(std::min(equals + 1, entry.argument.size()))));
      return done ? planner_.set_settings(settings) : done;
    }
    Catalog catalog = planner_.catalog();
    Result<void> done = entry.command == "ddl"
                            ? catalog.add_text(file_.body(entry))
                            : catalog.add_file((std::filesystem::path(path_).parent_path() / entry.argument).string());
    planner_.set_catalog(catalog);
    return done;
  }

  Attributes read_attributes(const Entry& entry) const {
    Attributes attributes;
    const std::vector<std::string> known = planner_.rule_names();
    for (const std::string_view word : core::split(entry.argument, ' ')) {
      if (word.empty()) continue;
      const auto begin = static_cast<uint32_t>(word.data() - text_.data());
      const core::Span span{begin, begin + static_cast<uint32_t>(word.size())};
      const std::vector<std::string_view> parts = core::split(word, '=');
      const std::string key = parts.size() == 2 ? core::lower(parts[0]) : "";
      if (key == "phase" && entry.command == "explain") {
        attributes.explain.phase = parts[1];
        continue;
      }
      if (key == "dialect" && entry.command == "rewrite") {
        const Result<Dialect> dialect = dialect_named(parts[1]);
        if (!dialect) fail(core::Code::BadSetting, span, dialect.error().message, dialect.error().hint);
        attributes.dialect = *dialect;
        continue;
      }
      if (key != "expect" && key != "expect-not") {
        fail(core::Code::Syntax, span, format("unknown attribute {}", core::excerpt(word)),
             "expected expect=RULE, expect-not=RULE, phase=NAME for explain, or dialect=NAME for rewrite");
      }
      const auto rule = std::ranges::find_if(
          known, [&](const std::string& each) { return core::equal_ignoring_case(each, parts[1]); });
      if (rule == known.end())
        fail(core::Code::BadSetting, span, format("unknown rule {}", core::excerpt(parts[1])), "tufa rules lists them");
      attributes.expectations.emplace_back(*rule, key == "expect");
    }
    return attributes;
  }

  static Result<std::string> output_of(const std::string& command, const std::string& sql, const Attributes& attributes,
                                       const Planner& planner) {
    if (command == "explain") {
      const Result<Explanation> explanation = planner.explain(sql, attributes.explain);
      return explanation ? Result(explanation->text) : explanation.error();
    }
    if (command == "normalize") {
      const Result<Template> normalized = planner.normalize(sql);
      if (!normalized) return normalized.error();
      std::string text = normalized->text;
      for (const TemplateSlot& slot : normalized->slots) {
        text += "\n" + core::join(slot.values, ", ", [&](const std::string& value) {
                  return slot.is_text ? core::quote(value, '\'') : value;
                });
      }
      return text;
    }
    const Result<Plan> plan = planner.plan(sql);
    return !plan ? plan.error() : command == "plan" ? plan->to_json() : plan->to_sql(attributes.dialect);
  }

  static std::string unmet_expectations(const std::string& sql, const Attributes& attributes, const Planner& planner) {
    if (attributes.expectations.empty()) return "";
    const Result<Explanation> explanation = planner.explain(sql, attributes.explain);
    if (!explanation) return explanation.error().to_string() + "\n";
    std::string unmet;
    for (const auto& [rule, must_fire] : attributes.expectations) {
      const bool fired = std::ranges::any_of(explanation->events,
                                             [&](const RuleEvent& event) { return event.fired && event.rule == rule; });
      if (fired != must_fire) unmet += format("{} {}\n", rule, fired ? "fired" : "did not fire");
    }
    return unmet;
  }

  void run_block(const Entry& entry) {
    const Attributes attributes = read_attributes(entry);
    const std::string sql = file_.body(entry);
    GoldenBlock& block =
        blocks_.emplace_back(GoldenBlock{entry.line + 1, unmet_expectations(sql, attributes, planner_)});
    if (!entry.has_separator && !attributes.expectations.empty()) return;
    Result<std::string> output = output_of(entry.command, sql, attributes, planner_);
    // A plan that is stored on one line stays so.
    if (output && entry.command == "plan" && !file_.expected(entry).starts_with("{\""))
      output = nlohmann::ordered_json::parse(*output).dump(2);
    const std::string actual = core::as_expected_text(output ? *output : "error: " + output.error().to_string());
    if (actual == file_.expected(entry)) return;
    refuse_swallowed_entry(entry, actual);
    block.updated = options_.update;
    if (options_.update) return rewrite_expected(entry, actual);
    block.failure += core::line_diff(file_.expected(entry), actual);
  }

  void refuse_swallowed_entry(const Entry& entry, std::string_view actual) const {
    const std::optional<std::string_view> line = file_.swallowed_line(entry, actual);
    if (!line) return;
    const auto begin = static_cast<uint32_t>(line->data() - text_.data());
    fail(core::Code::Syntax, {begin, begin + static_cast<uint32_t>(line->size())},
         "expected text runs on into a comment or another block",
         "end the expected text with a blank line; if this line is old output, delete it");
  }

  void copy_lines(size_t end) {
    for (; copied_ < end; ++copied_) updated_ += file_.lines[copied_];
  }

  void rewrite_expected(const Entry& entry, std::string_view actual) {
    const std::string_view command = file_.lines[entry.line];
    const std::string_view ending = command.ends_with("\r\n") ? "\r\n" : command.ends_with('\r') ? "\r" : "\n";
    copy_lines(entry.body_end + (entry.has_separator ? 1 : 0));
    if (!updated_.ends_with('\n') && !updated_.ends_with('\r')) updated_ += ending;
    if (!entry.has_separator) updated_.append("----").append(ending);
    for (const char c : actual) updated_ += c == '\n' ? ending : std::string_view(&c, 1);
    copied_ = entry.end;
  }

  const std::string& path_;
  std::string_view text_;
  core::GoldenFile file_;
  const GoldenOptions& options_;
  Planner planner_;
  std::vector<GoldenBlock> blocks_;
  std::string updated_;
  size_t copied_ = 0;
};

}  // namespace

Result<std::vector<GoldenBlock>> run_golden_file(const std::string& path, const Planner& planner,
                                                 const GoldenOptions& options) {
  const Result<std::string> text = core::guarded({}, [&] { return core::read_file(path); });
  if (!text) return text.error();
  const auto outcome = core::guarded(*text, [&] { return GoldenRun(path, *text, planner, options).run(); });
  if (outcome && *outcome) return *outcome;
  Error error = outcome ? outcome->error() : outcome.error();
  if (error.file.empty()) error.file = path;
  return error;
}

Result<std::vector<std::string>> find_golden_files(const std::string& path) {
  return core::guarded({}, [&] {
    if (!std::filesystem::is_directory(path)) return std::vector{path};
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".test" || entry.path().extension() == ".golden")
        files.push_back(entry.path().string());
    }
    if (files.empty()) fail(core::Code::Io, {}, format("{} has no *.test or *.golden file", path));
    std::ranges::sort(files);
    return files;
  });
}

std::string diff_lines(std::string_view before, std::string_view after) { return core::line_diff(before, after); }

}  // namespace tufa
