#pragma once

#include "plan/query.h"
#include "plan/stages.h"

// The order of rows within a stage. It comes from a sorted table, a Sort or a merging exchange, and lasts through
// filters, projections and the operators that use it. Those are only marked: one that sorts or hashes all the same
// gives the same rows.
namespace tufa::core {

// The stages come with their producers first.
void use_order_of_rows(List<Stage*> stages, Query& query);

}  // namespace tufa::core
