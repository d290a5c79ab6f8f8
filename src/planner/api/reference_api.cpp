#include <tufa/reference.h>

#include "rules/driver.h"
#include "types/registry.h"
#include "types/signature.h"

namespace tufa {

std::string version() { return TUFA_VERSION; }

std::vector<FunctionInfo> functions() {
  std::vector<FunctionInfo> all;
  for (const core::Function* function : core::all_functions()) {
    FunctionInfo info{std::string(function->name), std::string(name_of(function->kind))};
    for (const std::string_view alias : core::split(function->aliases, ' ')) {
      if (!alias.empty()) info.aliases.emplace_back(alias);
    }
    info.signatures = core::describe_signatures(*function);
    info.intermediate = function->intermediate.format;
    all.push_back(std::move(info));
  }
  return all;
}

std::vector<RuleInfo> rules() {
  std::vector<RuleInfo> all;
  for (const core::Rule& rule : core::builtin_rules()) {
    RuleInfo info{std::string(rule.name), {}, std::string(rule.summary), !rule.required, rule.pass != nullptr};
    for (const core::Phase phase : core::phases_in_order) {
      if (((rule.phases | rule.cleans_up_after) & core::during(phase)) != 0)
        info.phases.emplace_back(core::name_of(phase));
    }
    all.push_back(std::move(info));
  }
  return all;
}

}  // namespace tufa
