#include <iomanip>
#include <iostream>

#include "cli/commands.h"
#include "cli/json.h"
#include "cli/session.h"

namespace tufa::cli {

int list_functions(const Arguments& arguments) {
  Json all = Json::array();
  for (const FunctionInfo& function : functions()) {
    all.push_back({{"name", function.name},
                   {"kind", function.kind},
                   {"aliases", function.aliases},
                   {"signatures", function.signatures}});
    if (!function.intermediate.empty()) all.back()["intermediate"] = function.intermediate;
    if (arguments.wants_json()) continue;
    for (const std::string& signature : function.signatures)
      std::cout << std::left << std::setw(11) << function.kind << signature << '\n';
  }
  if (arguments.wants_json()) print(dump(all), true);
  return planned;
}

int list_rules(const Arguments& arguments) {
  Json all = Json::array();
  for (const RuleInfo& rule : rules()) {
    all.push_back({{"name", rule.name},
                   {"phases", rule.phases},
                   {"summary", rule.summary},
                   {"canBeSkipped", rule.can_be_skipped},
                   {"isPass", rule.is_pass}});
    if (!arguments.wants_json())
      std::cout << std::left << std::setw(18) << rule.phases[0] << std::setw(26) << rule.name << rule.summary << '\n';
  }
  if (arguments.wants_json()) print(dump(all), true);
  return planned;
}

}  // namespace tufa::cli
