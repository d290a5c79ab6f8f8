#include <filesystem>
#include <iostream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"
#include "cli/terminal.h"

// tufa plan --format substrait.
namespace tufa::cli {
namespace {

SubstraitTarget substrait_target(const Arguments& arguments) {
  return or_exit(substrait_target_named(arguments.substrait_target.empty() ? "spec" : arguments.substrait_target));
}

// Gives the JSON plan, in which each stage names its file.
Result<std::string> write_stages(const Plan& plan, const Arguments& arguments) {
  const Result<std::vector<std::string>> stages = plan.to_substrait_stages(substrait_target(arguments));
  const Result<std::string> text = stages ? plan.to_json() : stages.error();
  if (!text) return text.error();
  const std::filesystem::path folder = arguments.stage_folder;
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error)
    fail_io("cannot write " + arguments.stage_folder, error.value());
  Json json = Json::parse(*text);
  for (size_t i = 0; i < stages->size(); ++i) {
    Json& stage = json["stages"][i];
    const std::string name = "stage_" + dump(stage["id"]) + ".substrait";
    if (!(std::ofstream(folder / name, std::ios::binary) << (*stages)[i] << std::flush))
      fail_io("cannot write " + (folder / name).string());
    stage["substrait"] = name;
  }
  return dump(json);
}

Result<std::string> write_whole(const Plan& plan, const Arguments& arguments) {
  const Result<std::string> bytes = plan.to_substrait(substrait_target(arguments));
  if (!bytes) return bytes.error();
  for (const std::string& warning : plan.warnings()) std::cerr << "warning: " << warning << '\n';
  std::cout << *bytes;
  flush_output();
  return std::string();
}

}  // namespace

int run_substrait(const Arguments& arguments) {
  if (!arguments.dialect.empty()) throw UsageError{{"BAD_SETTING", "--sql goes with --format json"}};
  if (arguments.stage_folder.empty() && is_terminal(STDOUT_FILENO))
    throw UsageError{{"BAD_SETTING", "a Substrait plan is binary", "send it to a file, as with > plan.substrait"}};
  Session session(arguments);
  bool is_first = true;
  session.for_each_query([&](const Query& query) -> Result<std::string> {
    // The first plan is out already, and an error after it would spoil the file.
    if (!std::exchange(is_first, false))
      throw UsageError{{"BAD_SETTING", "a Substrait plan holds one query, and this is a second"}};
    const Result<Plan> plan = query.plan(session.planner);
    if (!plan) return plan.error();
    return arguments.stage_folder.empty() ? write_whole(*plan, arguments) : write_stages(*plan, arguments);
  });
  return session.finish();
}

}  // namespace tufa::cli
