#pragma once

#include "extensions/workbench.h"
#include "planner/api/view_access.h"

namespace tufa::core {

List<ast::SortItem> syntax_of_order(const std::vector<Ordering>& keys, const Handles& handles);
// With a partition, it is the call of a window.
const ast::Expr* syntax_of_call(const FunctionCall& call, std::optional<ast::Exprs> partition, const Handles& handles);

// The planner's enumerator that the view shows so.
template <class Own, class Shown>
Own enumerator_shown_as(Shown shown, std::initializer_list<Own> all) {
  const auto* found = std::ranges::find(all, shown, [](Own each) { return view_enum(each); });
  require_of_caller(found != all.end(), "an enumerator is out of range");
  return *found;
}

}  // namespace tufa::core
