#pragma once

#include "check/bound_clauses.h"
#include "check/warning.h"

namespace tufa::core {

class CrossProductSearch {
 public:
  // A warning for each group of a FROM's tables that nothing in its SELECT connects with the first group.
  std::vector<Warning> in_select(const ast::Select& select, const BoundClauses& clauses, const Query& query);
  // Whether the optimized plan still has one. An outer query may have supplied the missing condition.
  bool remains_in(Query& query);

  // It has at most one row, or only such rows as the query's text gives, so pairing all with it is ordinary.
  bool is_small(const Node& plan, const Query& query);

 private:
  std::unordered_map<const Shared*, bool> small_shared_;
};

}  // namespace tufa::core
