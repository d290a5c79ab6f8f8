#pragma once

#include <tufa/rule.h>

#include <memory>

#include "rules/driver.h"

namespace tufa::core {

// `rules` and one more.
std::shared_ptr<const RuleSet> with_user_rule(const RuleSet& rules, const tufa::Rule& rule);

}  // namespace tufa::core
