#pragma once

#include "plan/node.h"

// The logical properties of a node. Each is derived when first asked for, and kept with the node.
namespace tufa::core {

struct DistinctMemo;

struct Properties {
  std::optional<ColumnSet> output;
  std::optional<ColumnSet> outer;
  std::optional<ColumnSet> not_null;
  std::optional<List<ColumnSet>> keys;
  std::optional<double> rows;
  std::optional<double> cost;  // Only for showing it.
  const DistinctMemo* distinct = nullptr;
};

inline Properties& properties_of(const Node& node) {
  if (node.properties == nullptr) node.properties = make<Properties>();
  return *node.properties;
}

const ColumnSet& output_of(const Node& node);
// Columns that the subtree reads and does not produce: those of the left side of an Apply above it.
const ColumnSet& outer_columns(const Node& node);
const ColumnSet& not_null_columns(const Node& node);

// An equality between one expression over each of two sets of columns.
struct Equality {
  const Expr* left;
  const Expr* right;
  const Expr* conjunct;
};

// Recognizes = and IS NOT DISTINCT FROM, with the operands in either order.
std::optional<Equality> as_equality(const Expr& conjunct, const ColumnSet& left, const ColumnSet& right);

}  // namespace tufa::core
