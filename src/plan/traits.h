#pragma once

#include <tuple>

#include "plan/node.h"

// What each operator is made of. Traversing, copying, renaming and listing columns all follow from this file, so they
// need no code for any one operator.
namespace tufa::core {

// What a member of an operator holds.
enum class Role : uint8_t {
  Evaluated,  // Expressions.
  Computed,   // Expressions or calls, each with the new column that holds its result.
  Defined,    // New columns.
  Read,       // Columns of the input that the operator needs.
  Passed,     // The same, and they also come first in its output.
  Selected,   // If it is set, the output is these columns and no others.
};

template <Role R, class Pointer>
struct MemberInRole {
  static constexpr Role role = R;
  Pointer pointer;
};

template <Role R, class Pointer>
constexpr MemberInRole<R, Pointer> member(Pointer pointer) {
  return {pointer};
}

// Each operator states:
//   name           As explain and the rules of users know it.
//   members        Every member that holds an expression or a column of this tree. New columns are in output order.
//   passed_inputs  How many of its inputs, from the first, have all their columns in its output.
template <Kind K>
struct Traits;

template <>
struct Traits<Kind::Scan> {
  static constexpr std::string_view name = "Scan";
  static constexpr std::tuple members{member<Role::Defined>(&Scan::columns), member<Role::Evaluated>(&Scan::conjuncts),
                                      member<Role::Evaluated>(&Scan::limit)};
  static size_t passed_inputs(const Scan& /*scan*/) { return 0; }
};

template <>
struct Traits<Kind::Values> {
  static constexpr std::string_view name = "Values";
  static constexpr std::tuple members{member<Role::Defined>(&Values::columns), member<Role::Evaluated>(&Values::rows)};
  static size_t passed_inputs(const Values& /*values*/) { return 0; }
};

// Its sources are columns of the shared plan, which is another tree.
template <>
struct Traits<Kind::SharedScan> {
  static constexpr std::string_view name = "SharedScan";
  static constexpr std::tuple members{member<Role::Defined>(&SharedScan::columns)};
  static size_t passed_inputs(const SharedScan& /*scan*/) { return 0; }
};

template <>
struct Traits<Kind::Receive> {
  static constexpr std::string_view name = "Receive";
  static constexpr std::tuple members{member<Role::Defined>(&Receive::columns), member<Role::Read>(&Receive::keys)};
  static size_t passed_inputs(const Receive& /*receive*/) { return 0; }
};

template <>
struct Traits<Kind::Filter> {
  static constexpr std::string_view name = "Filter";
  static constexpr std::tuple members{member<Role::Evaluated>(&Filter::conjuncts)};
  static size_t passed_inputs(const Filter& /*filter*/) { return 1; }
};

template <>
struct Traits<Kind::Project> {
  static constexpr std::string_view name = "Project";
  static constexpr std::tuple members{member<Role::Computed>(&Project::computed),
                                      member<Role::Selected>(&Project::selected)};
  static size_t passed_inputs(const Project& /*project*/) { return 1; }
};

// Its whole_calls only record what it was split from, and are not evaluated.
template <>
struct Traits<Kind::Aggregate> {
  static constexpr std::string_view name = "Aggregate";
  static constexpr std::tuple members{member<Role::Passed>(&Aggregate::keys), member<Role::Read>(&Aggregate::sets),
                                      member<Role::Computed>(&Aggregate::calls)};
  static size_t passed_inputs(const Aggregate& /*aggregate*/) { return 0; }
};

template <>
struct Traits<Kind::Window> {
  static constexpr std::string_view name = "Window";
  static constexpr std::tuple members{member<Role::Read>(&Window::partition), member<Role::Computed>(&Window::calls)};
  static size_t passed_inputs(const Window& /*window*/) { return 1; }
};

template <>
struct Traits<Kind::Sort> {
  static constexpr std::string_view name = "Sort";
  static constexpr std::tuple members{member<Role::Evaluated>(&Sort::keys), member<Role::Evaluated>(&Sort::limit),
                                      member<Role::Evaluated>(&Sort::offset)};
  static size_t passed_inputs(const Sort& /*sort*/) { return 1; }
};

template <>
struct Traits<Kind::Unnest> {
  static constexpr std::string_view name = "Unnest";
  static constexpr std::tuple members{member<Role::Computed>(&Unnest::items),
                                      member<Role::Defined>(&Unnest::ordinality)};
  static size_t passed_inputs(const Unnest& /*unnest*/) { return 1; }
};

template <>
struct Traits<Kind::Join> {
  static constexpr std::string_view name = "Join";
  static constexpr std::tuple members{member<Role::Evaluated>(&Join::conjuncts)};
  static size_t passed_inputs(const Join& join) { return yields_right_columns(join.type) ? 2 : 1; }
};

template <>
struct Traits<Kind::Apply> {
  static constexpr std::string_view name = "Apply";
  static constexpr std::tuple members{member<Role::Evaluated>(&Apply::conjuncts), member<Role::Defined>(&Apply::marks)};
  static size_t passed_inputs(const Apply& apply) { return yields_right_columns(apply.type) ? 2 : 1; }
};

template <>
struct Traits<Kind::SetOp> {
  static constexpr std::string_view name = "SetOp";
  static constexpr std::tuple members{member<Role::Defined>(&SetOp::columns), member<Role::Read>(&SetOp::sources)};
  static size_t passed_inputs(const SetOp& /*set_op*/) { return 0; }
};

template <>
struct Traits<Kind::Recursion> {
  static constexpr std::string_view name = "Recursion";
  static constexpr std::tuple members{member<Role::Defined>(&Recursion::columns),
                                      member<Role::Read>(&Recursion::sources)};
  static size_t passed_inputs(const Recursion& /*recursion*/) { return 0; }
};

template <>
struct Traits<Kind::WorkingScan> {
  static constexpr std::string_view name = "WorkingScan";
  static constexpr std::tuple members{member<Role::Defined>(&WorkingScan::columns)};
  static size_t passed_inputs(const WorkingScan& /*scan*/) { return 0; }
};

template <>
struct Traits<Kind::Barrier> {
  static constexpr std::string_view name = "Barrier";
  static constexpr std::tuple members{member<Role::Passed>(&Barrier::columns), member<Role::Read>(&Barrier::unmasked)};
  static size_t passed_inputs(const Barrier& /*barrier*/) { return 0; }
};

template <>
struct Traits<Kind::Custom> {
  static constexpr std::string_view name = "Custom";
  static constexpr std::tuple members{member<Role::Defined>(&Custom::columns), member<Role::Evaluated>(&Custom::args),
                                      member<Role::Read>(&Custom::keys), member<Role::Read>(&Custom::filterable)};
  static size_t passed_inputs(const Custom& custom) { return custom.traits->passes_input ? 1 : 0; }
};

// Its sources are columns of the pushed plan, which is another tree.
template <>
struct Traits<Kind::ConnectorScan> {
  static constexpr std::string_view name = "ConnectorScan";
  static constexpr std::tuple members{member<Role::Defined>(&ConnectorScan::columns)};
  static size_t passed_inputs(const ConnectorScan& /*scan*/) { return 0; }
};

// Calls `visitor` with the node as its own type.
template <class Visitor>
decltype(auto) visit(const Node& node, Visitor&& visitor) {
  switch (node.kind) {
    case Kind::Scan: return visitor(node.to<Scan>());
    case Kind::Values: return visitor(node.to<Values>());
    case Kind::SharedScan: return visitor(node.to<SharedScan>());
    case Kind::Receive: return visitor(node.to<Receive>());
    case Kind::Filter: return visitor(node.to<Filter>());
    case Kind::Project: return visitor(node.to<Project>());
    case Kind::Aggregate: return visitor(node.to<Aggregate>());
    case Kind::Window: return visitor(node.to<Window>());
    case Kind::Sort: return visitor(node.to<Sort>());
    case Kind::Unnest: return visitor(node.to<Unnest>());
    case Kind::Join: return visitor(node.to<Join>());
    case Kind::Apply: return visitor(node.to<Apply>());
    case Kind::Recursion: return visitor(node.to<Recursion>());
    case Kind::WorkingScan: return visitor(node.to<WorkingScan>());
    case Kind::Barrier: return visitor(node.to<Barrier>());
    case Kind::Custom: return visitor(node.to<Custom>());
    case Kind::ConnectorScan: return visitor(node.to<ConnectorScan>());
    case Kind::SetOp: break;
  }
  return visitor(node.to<SetOp>());
}

// Calls `action` with a pointer to each member of the operator T that has one of the roles.
template <class T, Role... roles, class Action>
void for_each_member_pointer(Action&& action) {
  const auto act = [&]<class Member>(const Member& each) {
    if constexpr (((Member::role == roles) || ...)) action(each.pointer);
  };
  std::apply([&](const auto&... members) { (act(members), ...); }, Traits<T::tag>::members);
}

// Calls `action` with each member of the node that has one of the roles.
template <Role... roles, class Action>
void for_each_member(const Node& node, Action&& action) {
  visit(node, [&]<class T>(const T& typed) {
    for_each_member_pointer<T, roles...>([&](auto pointer) { action(typed.*pointer); });
  });
}

}  // namespace tufa::core
