#include <algorithm>

#include "binder/bind.h"
#include "plan/traverse.h"
#include "types/registry.h"

// An unsigned column has a wider signed type in a plan. That holds all its values, but has more bits to flip.
namespace tufa::core {
namespace {

bool complements_other_than(const Expr& expr, const ColumnSet& columns) {
  static const Function& bitwise_not = builtin("BITWISE_NOT");
  if (expr.function == &bitwise_not) return !expr.columns.subset_of(columns) || expr.free_variables != 0;
  Workspace::check_stack();
  return std::ranges::any_of(expr.args, [&](const Expr* arg) { return complements_other_than(*arg, columns); });
}

}  // namespace

// No type says that a value is unsigned. So once the query reads such a column, any computed column may be.
void check_unsigned_values(Query& query, Span span) {
  const auto has_unsigned = [](const Table* table) {
    return std::ranges::any_of(table->columns, &TableColumn::is_unsigned);
  };
  if (std::ranges::none_of(query.tables, has_unsigned)) return;
  const auto for_all_nodes = [&](FunctionRef<void(const Node&)> visit) {
    for_each_node(*query.root, all_kinds, visit);
    for (const Shared* shared : query.shared_plans()) for_each_node(*shared->root, all_kinds, visit);
  };
  ColumnSet read;
  ColumnSet signed_columns;
  ColumnSet unsigned_columns;
  for (const Shared* shared : query.shared_plans()) {
    for (const ColumnId id : shared->columns) read.add(id);
  }
  for_all_nodes([&](const Node& node) {
    read |= used_columns(node);
    const auto* scan = node.as<Scan>();
    for (size_t i = 0; scan != nullptr && i < scan->columns.size(); ++i)
      (scan->table->columns[scan->ordinals[i]].is_unsigned ? unsigned_columns : signed_columns).add(scan->columns[i]);
  });
  for (const SortKey& key : query.order) read |= key.value->columns;
  if (!read.intersects(unsigned_columns)) return;
  const auto check = [&](const Expr& expr) {
    if (complements_other_than(expr, signed_columns))
      refuse(span, "~ of a value that may be unsigned",
             "use XOR with the bits to flip, as in XOR(x, 255) or XOR(x, -1)");
  };
  for_all_nodes([&](const Node& node) { for_each_expr(node, check); });
  for (const SortKey& key : query.order) check(*key.value);
}

}  // namespace tufa::core
