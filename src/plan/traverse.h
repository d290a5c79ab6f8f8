#pragma once

#include "plan/node.h"

// What can be done to a node of any kind. It all follows from plan/traits.h.
namespace tufa::core {

// The kind that name_of gives this name, in any letter case.
std::optional<Kind> kind_named(std::string_view name);

using ExprMap = FunctionRef<const Expr*(const Expr*)>;

// The node's own expressions, not its inputs'. Returns `node` itself where nothing changed.
const Node* map_exprs(const Node& node, ExprMap change);
Call map_exprs(const Call& call, ExprMap change);
void for_each_expr(const Node& node, FunctionRef<void(const Expr&)> visit);
void for_each_expr(const Call& call, FunctionRef<void(const Expr&)> visit);
// The columns that the node itself reads, of its inputs or of an outer query.
ColumnSet used_columns(const Node& node);
ColumnSet used_columns(const Call& call);
bool is_volatile(const Node& node);
// Whether evaluating the subtree twice may give different rows: it has a LIMIT, a volatile call or an unknown operator.
bool may_differ_between_runs(const Node& root);

// Appends the columns that the node adds to those it passes on.
void add_defined_columns(const Node& node, Vec<ColumnId>& columns);
// The inputs whose columns it passes on.
Nodes passed_inputs(const Node& node);
// The node's columns, in the order in which a physical plan has them.
Columns ordered_output(const Node& node);
// The same as a set. Use output_of, which caches it.
ColumnSet derive_output(const Node& node);

// The aggregate or window calls of a node, if it has any.
List<Call> calls_of(const Node& node);

// Visits the nodes of the given kinds, inputs first.
void for_each_node(const Node& root, KindMask kinds, FunctionRef<void(const Node&)> visit);
// Rebuilds the tree from the leaves, replacing the nodes of the given kinds.
const Node* transform_up(const Node* root, KindMask kinds, FunctionRef<const Node*(const Node*)> change);

}  // namespace tufa::core
