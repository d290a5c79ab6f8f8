#include "plan/grouping_sets.h"

#include <algorithm>

namespace tufa::core {

List<Call> set_identifiers(const Aggregate& aggregate, Query& query) {
  constexpr size_t bits_per_call = 62;
  Vec<const Expr*> varying;
  (ColumnSet(aggregate.keys) - aggregate.common_keys()).for_each([&](ColumnId key) {
    varying.push_back(query.reference(key));
  });
  Vec<Call> calls;
  for (size_t first = 0; first < varying.size(); first += bits_per_call) {
    calls.push_back(query.call("GROUPING", TypeId::BigInt));
    calls.back().args = varying.list().subspan(first, std::min(bits_per_call, varying.size() - first));
  }
  return calls.list();
}

int64_t grouping_value(const Call& grouping, const ColumnSet& set) {
  int64_t bits = 0;
  for (const Expr* key : grouping.args) bits = bits * 2 + (set.contains(key->id) ? 0 : 1);
  return bits;
}

}  // namespace tufa::core
