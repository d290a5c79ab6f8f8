#pragma once

#include "plan/build.h"
#include "plan/traits.h"

namespace tufa::core {

// Lists are compared by address, since map_list returns the same list where no item changed.
template <class T>
bool is_same_member(const T& a, const T& b) {
  return a == b;
}

template <class T>
bool is_same_member(List<T> a, List<T> b) {
  return unchanged(a, b);
}

template <class T>
bool is_same_member(const std::optional<List<T>>& a, const std::optional<List<T>>& b) {
  return a && b ? unchanged(*a, *b) : a.has_value() == b.has_value();
}

// map_list for a list of lists.
template <class T, class Change>
List<List<T>> map_lists(List<List<T>> lists, Change&& change) {
  Vec<List<T>> changed;
  for (size_t i = 0; i < lists.size(); ++i) {
    const List<T> list = map_list(lists[i], change);
    if (unchanged(lists[i], list)) continue;
    if (changed.empty()) changed.append(lists);
    changed[i] = list;
  }
  return changed.empty() ? lists : changed.list();
}

// Applies `change` to each member that has one of the roles. The node is copied only if one of them changes.
template <Role... roles, class Change>
const Node* map_members(const Node& node, Change&& change) {
  return visit(node, [&]<class T>(const T& original) -> const Node* {
    T* copy = nullptr;
    for_each_member_pointer<T, roles...>([&](auto pointer) {
      const auto changed = change(original.*pointer);
      if (is_same_member(original.*pointer, changed)) return;
      if (copy == nullptr) copy = copy_node(original);
      copy->*pointer = changed;
    });
    return copy != nullptr ? copy : &original;
  });
}

}  // namespace tufa::core
