#pragma once

#include <tufa/view.h>

#include <bit>

#include "planner/compile.h"

namespace tufa::core {

// Makes the public view's objects from a lowered plan's. A view::Position holds the BoundPlan, the lowered::Node whose
// columns are meant, and the thing itself.
struct ViewAccess {
  static const BoundPlan& plan_at(const view::Position& at) { return *static_cast<const BoundPlan*>(at.plan); }
  static const lowered::Node& node_at(const view::Position& at) { return *static_cast<const lowered::Node*>(at.node); }

  // `make` turns a position and an item of the list into what the view shows of it.
  template <auto make, class Item>
  static auto items(const view::Position& at, List<Item> list) {
    view::Items<decltype(make(at, list[0]))> all;
    all.first_ = {at.plan, at.node, list.data()};
    all.size_ = list.size();
    all.at_ = [](const view::Position& first, size_t index) {
      return make(first, static_cast<const Item*>(first.item)[index]);
    };
    return all;
  }

  static view::Type wrap(Type type) {
    view::Type wrapped;
    wrapped.bytes_ = std::bit_cast<decltype(wrapped.bytes_)>(type);
    return wrapped;
  }
  static Type unwrap(const view::Type& type) { return std::bit_cast<Type>(type.bytes_); }

  static view::Position& position_of(view::Expr& expr) { return expr.at_; }
  static view::Position& position_of(view::Node& node) { return node.at_; }
};

view::ExprKind view_enum(Op it);
view::FrameUnit view_enum(FrameUnit it);
view::FrameEdge view_enum(FrameEdge it);
view::FrameExclusion view_enum(FrameExclusion it);
view::WriteMode view_enum(WriteMode it);
view::Expr view_of_expr(const view::Position& at, const Expr* const& expr);
view::Signature view_of_signature(const Function& function, Exprs args, Type result);

inline view::Items<view::Expr> view_of_exprs(const view::Position& at, const Exprs& exprs) {
  return ViewAccess::items<view_of_expr>(at, exprs);
}

}  // namespace tufa::core
