#pragma once

#include <tufa/api.h>

#include <string>
#include <vector>

// What this release of tufa has.
namespace tufa {

TUFA_API std::string version();

struct FunctionInfo {
  std::string name;
  std::string kind;  // scalar, aggregate or window
  std::vector<std::string> aliases;
  std::vector<std::string> signatures;
  std::string intermediate;  // The format of an aggregate that can be split.
};

TUFA_API std::vector<FunctionInfo> functions();

struct RuleInfo {
  std::string name;
  std::vector<std::string> phases;
  std::string summary;
  bool can_be_skipped = true;
  bool is_pass = false;  // It runs once over the whole plan, and not at each operator until the phase settles.
};

TUFA_API std::vector<RuleInfo> rules();

}  // namespace tufa
