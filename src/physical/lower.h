#pragma once

#include "physical/plan.h"

namespace tufa::core {

// Both take a prefix that no table of the catalog starts with, for the names of what SQL reads as tables.

// The stages of a query whose last phase has run.
const lowered::Plan* lower_stages(const Query& query, std::string_view unused_prefix);

// Columns need no names of their own in a format that goes by places.
enum class Labels : uint8_t { Unique, AsWritten };

// The logical plan as it stands, with `shared` as Query::shared_plans gave them. It derives nothing, so other threads
// may be reading the query; and so it states no memory, no join keys, and every column as nullable.
const lowered::Plan* lower_logical(const Query& query, List<Shared*> shared, std::string_view unused_prefix,
                                   Labels labels = Labels::Unique);

// One part of the logical plan that reads no shared plan, as the only stage.
const lowered::Plan* lower_subtree(const Query& query, const Node& root);

}  // namespace tufa::core
