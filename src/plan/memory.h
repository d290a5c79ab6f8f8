#pragma once

#include "plan/query.h"

// The worst case for aggregation state on one worker. It follows from limits, types and the query's text,
// never from statistics. docs/memory.md gives the arithmetic.
namespace tufa::core {

const Intermediate& intermediate_of(const Call& call);

// The function that the approximate rewrite puts in place of the call's. Null if it leaves the call exact.
const Function* bounded_form_of(const Call& call);
std::string_view params_for(const Function& bounded_form, const Options& options);
Tuning tuning_for(const Function& bounded_form, const Options& options);

// Upper bounds on the input rows and groups of a logical aggregate.
ProvenBounds proven_bounds(const Aggregate& aggregate, Query& query);

// Works out how large the keys and the kept values of the physical plan can be. Call it before the functions below.
void bound_value_sizes(Query& query);

// The bytes of text and arrays that the bound allows in what an unsplit call keeps of one row. Zero where it keeps
// none.
int64_t max_value_bytes(const Call& call, const Query& query);

struct NodeMemory {
  int64_t groups;
  int64_t bytes_per_group;
  int64_t bytes;                     // More than the product where the groups share a bounded number of values.
  Vec<const Call*> unbounded_calls;  // If there are any, the figures leave them out and are no bound.
  int64_t max_key_bytes = 0;         // Of text and arrays, in all the keys of a group.
};

// For an Aggregate or a Window of the physical plan. A `threshold` asks what it would be if every call
// that can have one had that one.
NodeMemory memory_of(const Node& node, const Query& query, std::optional<int64_t> threshold = {});

struct PlanMemory {
  int64_t bytes = 0;
  Vec<const Call*> unbounded_calls;     // As the query wrote them, or the rewrite did.
  std::string_view unbounded_operator;  // A Custom that states no bound, if there is one.
};

PlanMemory memory_of(const Query& query, std::optional<int64_t> threshold = {});

// Advice for the user on how to bound an unbounded call.
std::string remedy_for(const Call& call, const Query& query);
constexpr std::string_view remedy_for_operators = "declare the memory of this operator";

// Refuses a plan that has no bound, or one above the budget.
void require_bounded_memory(const Query& query);

}  // namespace tufa::core
