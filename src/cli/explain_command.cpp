#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"

namespace tufa::cli {
namespace {

std::string trace_text(const Explanation& explanation) {
  std::ostringstream text;
  auto remaining = static_cast<size_t>(std::ranges::count_if(explanation.events, &RuleEvent::fired));
  for (const RuleEvent& event : explanation.events) {
    if (!event.fired) continue;
    if (remaining == explanation.diffs_left_out)
      text << "The diffs of the last " << remaining << " steps are left out, since the plan is so large.\n";
    const bool shows_no_change = remaining-- > explanation.diffs_left_out && event.diff.empty();
    text << "Rule " << event.rule << " in " << event.phase << ", " << std::fixed << std::setprecision(1) << event.micros
         << " µs\n"
         << (shows_no_change ? "  (the plan reads the same)\n" : event.diff);
  }
  return text.str();
}

// What tufa-run --actuals writes.
std::vector<StageActuals> read_actuals(const std::string& path) {
  std::string text;
  read_input(path, [&](std::string_view more) { text += more; });
  try {
    const Json run = Json::parse(text);
    if (run.at("version") != 1) throw UsageError{{"BAD_PLAN", path + " is not of version 1, which this release reads"}};
    const auto count_at = [&](const Json& stage, const char* field) {
      const Json& count = stage.at(field);
      if (count.is_number_unsigned() && count.get<uint64_t>() <= INT64_MAX) return count.get<int64_t>();
      throw UsageError{{"BAD_PLAN", path + ": " + field + " must be a count"}};
    };
    if (run.at("stages").empty()) throw UsageError{{"BAD_PLAN", path + " has no stages"}};
    std::vector<StageActuals> stages;
    for (const Json& stage : run.at("stages"))
      stages.push_back(
          {count_at(stage, "id"), stage.at("columns"), count_at(stage, "rows"), count_at(stage, "peakStateBytes")});
    return stages;
  } catch (const Json::exception& error) {
    throw UsageError{{"BAD_PLAN", path + " is not a file of tufa-run --actuals: " + error.what()}};
  }
}

std::string why_not_text(const std::string& rule, const std::vector<RuleEvent>& events) {
  std::set<std::string> reasons;
  size_t firings = 0;
  for (const RuleEvent& event : events) {
    if (event.rule != rule) continue;
    firings += event.fired ? 1 : 0;
    if (!event.fired) reasons.insert(event.phase + ": " + event.reason);
  }
  std::string text;
  if (firings > 0)
    text = "Rule " + rule + " fired " + (firings == 1 ? "once" : std::to_string(firings) + " times") + "\n";
  for (const std::string& reason : reasons)
    text.append("Rule ").append(rule).append(" declined in ").append(reason) += '\n';
  return text.empty() ? "Rule " + rule + " did not fire: no part of the plan has the shape that it rewrites\n" : text;
}

ExplainOptions explain_options(const Arguments& arguments) {
  using Format = ExplainOptions::Format;
  return {arguments.phase,
          arguments.format == "dot"    ? Format::Dot
          : arguments.format == "html" ? Format::Html
                                       : Format::Text,
          arguments.trace,
          arguments.estimates,
          {},
          arguments.actuals.empty() ? std::vector<StageActuals>() : read_actuals(arguments.actuals)};
}

}  // namespace

Result<std::string> explain(const Query& query, const Planner& planner, const Arguments& arguments) {
  // Only a plain plan goes through the cache, the meters and the log.
  if (arguments.phase.empty() && arguments.format == "text" && !arguments.trace && !arguments.estimates &&
      arguments.why_not.empty() && arguments.actuals.empty()) {
    const Result<Plan> plan = query.plan(planner);
    const Result<std::string> text = plan ? plan->to_text() : plan.error();
    return text ? Result(decorated(*text, arguments)) : text;
  }
  const Result<Explanation> explanation = query.explain(planner, explain_options(arguments));
  if (!explanation) return explanation.error();
  if (arguments.format != "text") return explanation->text;
  return decorated((arguments.trace ? trace_text(*explanation) + "\n" : "") + explanation->text +
                       (arguments.why_not.empty() ? "" : why_not_text(arguments.why_not, explanation->events)),
                   arguments);
}

int run_explain(const Arguments& arguments) {
  Session session(arguments);
  bool is_first = true;
  session.for_each_query([&](const Query& query) -> Result<std::string> {
    if (!is_first && arguments.format == "html")
      return Error{"UNSUPPORTED", "a page shows one query, and this is a second"};
    Result<std::string> text = explain(query, session.planner, arguments);
    // A blank line sets one tree off from the last.
    return text && !std::exchange(is_first, false) ? Result("\n" + *text) : std::move(text);
  });
  return session.finish();
}

int run_diff(const Arguments& arguments) {
  Session session(arguments);
  Arguments other = arguments;
  if (!arguments.other_catalogs.empty()) other.catalogs = arguments.other_catalogs;
  other.configs.insert(other.configs.end(), arguments.other_configs.begin(), arguments.other_configs.end());
  other.settings.insert(other.settings.end(), arguments.other_settings.begin(), arguments.other_settings.end());
  Session second(other);
  session.script.add_planner(second.planner);
  session.for_each_query([&](const Query& query) -> Result<std::string> {
    const Result<Explanation> before = query.explain(session.planner, explain_options(arguments));
    const Result<Explanation> after = query.explain(second.planner, explain_options(arguments));
    if (!before || !after) return (before ? after : before).error();
    const std::string diff = diff_lines(before->text, after->text);
    return diff.empty() ? "The plans are the same." : decorated(diff, arguments);
  });
  return session.finish();
}

}  // namespace tufa::cli
