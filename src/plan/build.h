#pragma once

#include "plan/node.h"

// Constructors of nodes. They rewrite nothing, except that an operator with nothing to do is left out.
namespace tufa::core {

// Gives a node its inputs. Its cached properties are cleared, since it may be a copy of another node.
void link(Node& node, Kind kind, Nodes inputs);

template <class T>
T* make_node(Nodes inputs = {}) {
  T* node = make<T>();
  link(*node, T::tag, inputs);
  return node;
}

template <class T>
T* make_node(const Node* input) {
  return make_node<T>(keep({input}));
}

// A mutable copy. Change it only before it becomes part of a plan.
template <class T>
T* copy_node(const T& original, Nodes inputs) {
  T* node = make<T>(original);
  link(*node, T::tag, inputs);
  return node;
}

template <class T>
T* copy_node(const T& original) {
  return copy_node(original, original.inputs);
}

template <class T>
T* copy_node(const T& original, const Node* input) {
  return copy_node(original, keep({input}));
}

const Node* with_inputs(const Node& node, Nodes inputs);
const Node* with_input(const Node& node, const Node* input);

// The condition of a Filter, a Join or an Apply. Empty for other nodes.
Exprs conjuncts_in(const Node& node);
const Node* with_conjuncts(const Node& node, Exprs conjuncts);

const Node* make_one_row();
const Node* make_empty(Columns columns);
const Node* make_filter(const Node* input, Exprs conjuncts);
const Node* make_project(const Node* input, List<Computed> computed);
const Node* make_aggregate(const Node* input, Columns keys, List<Call> calls = {});
const Node* make_join(JoinType type, const Node* left, const Node* right, Exprs conjuncts = {},
                      const Hints* hints = nullptr);
// A join that replaces `original`, a Join or an Apply, and keeps its hints.
const Node* rejoin(const Node& original, JoinType type, const Node* left, const Node* right, Exprs conjuncts);
const Node* make_apply(JoinType type, const Node* left, const Node* right, Exprs conjuncts = {}, ColumnId mark = 0);
const Node* make_union(Nodes inputs, Columns columns, List<Columns> sources);

// Finds the expressions of a Project's columns.
class ComputedIndex {
 public:
  explicit ComputedIndex(List<Computed> computed);

  const ColumnSet& columns() const { return columns_; }
  const Expr* value_of(ColumnId column) const;
  // `expr` in terms of the Project's input.
  const Expr* inline_into(const Expr* expr) const;

 private:
  Vec<Computed> sorted_;
  ColumnSet columns_;
};

}  // namespace tufa::core
