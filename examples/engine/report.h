#pragma once

#include "cluster.h"

namespace engine {

// {"rows": [[...]], "peakStateBytes": ...}
std::string as_json(const tufa::physical::Plan& plan, const Outcome& outcome);
std::string as_table(const tufa::physical::Plan& plan, const Outcome& outcome);
// The stages, with what happened beside what was planned.
std::string as_analysis(const tufa::physical::Plan& plan, const Outcome& outcome, int workers);
// The same figures as JSON, for tufa explain --actuals.
std::string as_actuals(const tufa::physical::Plan& plan, const Outcome& outcome);

}  // namespace engine
