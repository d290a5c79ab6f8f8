#pragma once

#include "physical/plan.h"

namespace tufa::core {

// Each column's name and type, by id. The names of those in `defined` all differ in more than letter case: one that
// several have is qualified by its table, and then numbered.
List<lowered::Declared> label_columns(const Query& query, Columns defined);

}  // namespace tufa::core
