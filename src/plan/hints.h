#pragma once

#include "plan/query.h"

namespace tufa::core {

// What the hints of a SELECT ask of one kind of operator. docs/hints.md has the keys.
struct Hints {
  // The key that says the rows already are where the operator needs them. Empty if none does.
  std::string_view asserts_layout;
  // For an aggregate.
  bool skips_leaf = false;
  bool values_stay_apart = false;  // It asserts that no two workers have the same argument of a distinct count.
  // For a join.
  std::optional<Distribution> left;
  std::optional<Distribution> right;
  bool is_lookup = false;
  bool sends_keys_once = false;
  // Passed on in the JSON plan.
  List<std::pair<std::string_view, std::string_view>> for_engine;
  // As SQL, without those that assert a layout: after rewriting, they could come to stand over another operator.
  std::string_view text;
};

// The warning for a hint that asserts a layout, where nothing allows relying on it.
inline std::string unconfirmed_layout(std::string_view hint) {
  return format("the hint {} is ignored: the catalog does not confirm that layout, and trustLayoutHints is off", hint);
}

// Whether such a hint may be relied on. If not, the query gets that warning.
inline bool trusts_layout_hint(std::string_view hint, Query& query) {
  if (!query.options.trust_layout_hints) query.warn(unconfirmed_layout(hint));
  return query.options.trust_layout_hints;
}

}  // namespace tufa::core
