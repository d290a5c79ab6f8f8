#pragma once

#include <string>

#include "views/match.h"

// The ways to make a plan of a match. Each gives null if the view's columns are not enough.
namespace tufa::core {

struct Outcome {
  std::string_view why_not = "its tables, joins or filters are not the query's";
  std::string answered_from = {};  // The tables, and the errors of any sketches.

  std::nullptr_t decline(std::string_view reason) {
    why_not = reason;
    return nullptr;
  }
};

// An aggregate of the query, over the columns of its part's sources.
struct QueryGroups {
  QueryGroups(const Aggregate& of, const QueryPart& part);

  const Aggregate& aggregate;
  Exprs keys;  // These are canonical, as the calls are.
  List<Call> calls;
};

// From a view that is not grouped: the part's rows, with the columns that are `needed`.
const Node* answer_with_rows(Match& match, const ColumnSet& needed, Outcome& outcome);

// From a view with the very groups of the query: the rows of `above`, whose one source is the aggregate.
const Node* answer_with_groups(Match& match, const QueryGroups& groups, const SelectProjectJoin& above,
                               const ColumnSet& needed, Outcome& outcome);

// From a view with the same groups or finer ones: the aggregate's rows.
const Node* answer_by_rolling_up(Match& match, const QueryGroups& groups, Outcome& outcome);

}  // namespace tufa::core
