#pragma once

#include "plan/node.h"

// What can be done to a node of any kind.
namespace tufa::core {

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
    case Kind::SetOp: break;
  }
  return visitor(node.to<SetOp>());
}

using ExprMap = FunctionRef<const Expr*(const Expr*)>;

// The node's own expressions, not its inputs'. Returns `node` itself where nothing changed.
const Node* map_exprs(const Node& node, ExprMap change);
Call map_exprs(const Call& call, ExprMap change);
void for_each_expr(const Node& node, FunctionRef<void(const Expr&)> visit);
void for_each_expr(const Call& call, FunctionRef<void(const Expr&)> visit);
// Columns that the node itself reads.
ColumnSet used_columns(const Node& node);
ColumnSet used_columns(const Call& call);
bool is_volatile(const Node& node);

// Appends the columns that the node adds to those it passes on.
void add_defined_columns(const Node& node, Vec<ColumnId>& columns);
// The inputs whose columns it passes on.
Nodes passed_inputs(const Node& node);
// Its columns in the order in which a physical plan has them.
Columns ordered_output(const Node& node);

// The aggregate or window calls of a node, if it has any.
List<Call> calls_of(const Node& node);

// Visits the nodes of the given kinds, inputs first.
void for_each_node(const Node& root, KindMask kinds, FunctionRef<void(const Node&)> visit);
// Rebuilds the tree from the leaves, replacing the nodes of the given kinds.
const Node* transform_up(const Node* root, KindMask kinds, FunctionRef<const Node*(const Node*)> change);

}  // namespace tufa::core
