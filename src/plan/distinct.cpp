#include <algorithm>
#include <cmath>

#include "plan/build.h"
#include "plan/estimates.h"
#include "plan/properties.h"

// Follows a column down to the statistics of its table, and narrows them by what happens on the way up.
namespace tufa::core {

struct DistinctMemo {
  ColumnId column;
  Distinct distinct;
  const DistinctMemo* next;
};

namespace {

bool is_declared_key(const Table& table, const TableColumn& column) {
  const auto ordinal = static_cast<uint32_t>(&column - table.columns.data());
  return std::ranges::any_of(table.keys, [&](List<uint32_t> key) { return key.size() == 1 && key[0] == ordinal; });
}

Distinct all_different(const Node& node, Query& query) {
  const double rows = estimate_rows(node, query);
  return {rows, rows, rows, rows, false};
}

// The rows of the table that this column alone refers to, if the query reads that table too.
std::optional<double> parent_rows(const Scan& scan, uint32_t ordinal, const Query& query) {
  for (const ForeignKey& key : scan.table->foreign_keys) {
    if (key.columns.size() > 1 || key.columns[0] != scan.table->column_id(ordinal)) continue;
    for (ColumnId id = 0; id < query.column_count(); ++id) {
      const Table* table = query.column(id).table;
      if (table != nullptr && table->declaration != nullptr && table->id == key.parent) return table->rows;
    }
  }
  return std::nullopt;
}

Distinct distinct_in_scan(ColumnId id, const Scan& scan, const Query& query) {
  const Table& table = *scan.table;
  const uint32_t ordinal = scan.ordinals[position_in(scan.columns, id)];
  const TableColumn& column = table.columns[ordinal];
  const std::optional<double> referred = column.statistics.distinct ? std::nullopt : parent_rows(scan, ordinal, query);
  const double values =
      referred ? std::clamp(*referred, 1.0, std::max(stored_rows(table), 1.0)) : stored_distinct(table, column);
  const ColumnStatistics& known = column.statistics;
  const double span = column.type.is_integer() && known.min && known.max ? *known.max - *known.min + 1 : values;
  return {values,
          values,
          stored_rows(table),
          stored_rows(table),
          table.rows && (known.distinct || is_declared_key(table, column)),
          std::max(span / values, 1.0),
          std::max(stored_share_not_null(table, column), 0.01)};
}

Distinct distinct_in_filter(ColumnId id, const Filter& filter, Query& query) {
  Distinct distinct = estimate_distinct(id, *filter.input(), query);
  const ColumnSet alone{id};
  const Exprs own = filter_list(filter.conjuncts, [&](const Expr* each) { return each->columns == alone; });
  if (null_rejected_by(own).contains(id)) distinct.not_null = 1;
  const TableColumn* stored = query.column(id).source;
  const bool may_be_skewed = stored != nullptr && stored->statistics.distribution != nullptr;
  distinct.present *= own.size() == filter.conjuncts.size() && !may_be_skewed
                          ? estimate_rows(filter, query) / estimate_rows(*filter.input(), query)
                          : estimate_selectivity(own, query, ShareOf::Values);
  // The other side of the join has the same predicate, so the join key's domain shrinks too.
  const Exprs transitive =
      filter_list(own, [](const Expr* each) { return each->redundancy == Redundancy::Transitive; });
  distinct.domain = std::max(distinct.domain * estimate_selectivity(transitive, query, ShareOf::Values), 1.0);
  return distinct;
}

// A table that is joined on its key keeps no more rows than the other side has values. Unlimited for any other
// condition.
double rows_matched_by_key(const Column& column, const Expr& conjunct, const Node& other, Query& query) {
  for (size_t side = 0; side < 2 && conjunct.op == Op::Equal && column.table != nullptr; ++side) {
    if (!conjunct.arg(side).is_column() || !conjunct.arg(1 - side).columns.subset_of(output_of(other))) continue;
    const Column& key = query.column(conjunct.arg(side).id);
    if (key.table == column.table && key.qualifier == column.qualifier && is_declared_key(*key.table, *key.source))
      return estimate_distinct(conjunct.arg(1 - side), other, query).present;
  }
  return HUGE_VAL;
}

Distinct distinct_in_join(ColumnId id, const Node& join, Query& query) {
  const bool on_left = output_of(*join.left()).contains(id);
  const Node& other = *join.inputs[on_left ? 1 : 0];
  if (!on_left && !output_of(*join.right()).contains(id)) return all_different(join, query);
  Distinct distinct = estimate_distinct(id, *join.inputs[on_left ? 0 : 1], query);
  if (join.kind != Kind::Join || keeps_unmatched_left_rows(join.to<Join>().type)) return distinct;
  for (const Expr* conjunct : conjuncts_in(join)) {
    if (!conjunct->columns.contains(id)) {
      distinct.kept_rows = std::min(distinct.kept_rows, rows_matched_by_key(query.column(id), *conjunct, other, query));
      continue;
    }
    const auto equality = as_equality(*conjunct, {id}, output_of(other));
    if (!equality || !equality->left->is_column()) continue;
    distinct.present = std::min(distinct.present, estimate_distinct(*equality->right, other, query).present);
    distinct.not_null = 1;
  }
  return distinct;
}

// The branches are assumed to draw their values from the same domain, so domains do not add up.
Distinct distinct_in_set_op(ColumnId id, const SetOp& set_op, Query& query) {
  const size_t position = position_in(set_op.columns, id);
  Distinct all = estimate_distinct(set_op.sources[0][position], *set_op.input(), query);
  double constants = all.domain <= 1 ? 1 : 0;
  for (size_t i = 1; i < set_op.inputs.size() && set_op.type == SetOp::Type::Union; ++i) {
    const Distinct branch = estimate_distinct(set_op.sources[i][position], *set_op.inputs[i], query);
    constants += branch.domain <= 1 ? 1 : 0;
    all.domain = std::max({all.domain, branch.domain, constants});
    all.present = std::min(all.present + branch.present, all.domain);
    all.table_rows += branch.table_rows;
    all.kept_rows += branch.kept_rows;
    all.measured &= branch.measured;
  }
  return all;
}

Distinct distinct_in_project(ColumnId id, const Project& project, Query& query) {
  if (output_of(*project.input()).contains(id)) return estimate_distinct(id, *project.input(), query);
  return estimate_distinct(*std::ranges::find(project.computed, id, &Computed::id)->value, *project.input(), query);
}

Distinct distinct_in_aggregate(ColumnId id, const Aggregate& aggregate, Query& query) {
  const auto call = std::ranges::find(aggregate.calls, id, &Call::output);
  if (call == aggregate.calls.end()) return estimate_distinct(id, *aggregate.input(), query);
  return call->stands_for_key ? estimate_distinct(*call->args[0], *aggregate.input(), query)
                              : all_different(aggregate, query);
}

Distinct derive_distinct(ColumnId id, const Node& node, Query& query) {
  switch (node.kind) {
    case Kind::Scan: return distinct_in_scan(id, node.to<Scan>(), query);
    case Kind::Recursion:
    case Kind::WorkingScan:
    case Kind::Values: return all_different(node, query);
    case Kind::SharedScan: {
      const auto& scan = node.to<SharedScan>();
      return estimate_distinct(scan.sources[position_in(scan.columns, id)], *scan.shared->root, query);
    }
    case Kind::Receive: {
      const auto& receive = node.to<Receive>();
      return estimate_distinct(receive.from->columns[position_in(receive.columns, id)], *receive.from->root, query);
    }
    case Kind::Filter: return distinct_in_filter(id, node.to<Filter>(), query);
    case Kind::Join:
    case Kind::Apply: return distinct_in_join(id, node, query);
    case Kind::SetOp: return distinct_in_set_op(id, node.to<SetOp>(), query);
    case Kind::Project: return distinct_in_project(id, node.to<Project>(), query);
    case Kind::Aggregate: return distinct_in_aggregate(id, node.to<Aggregate>(), query);
    case Kind::ConnectorScan: {
      const auto& scan = node.to<ConnectorScan>();
      Distinct distinct = estimate_distinct(scan.sources[position_in(scan.columns, id)], *scan.pushed, query);
      distinct.present = std::min(distinct.present, estimate_rows(node, query));
      return distinct;
    }
    case Kind::Custom:
      if (node.inputs.empty()) return all_different(node, query);
      break;
    case Kind::Barrier:
    case Kind::Window:
    case Kind::Sort:
    case Kind::Unnest: break;
  }
  return output_of(*node.input()).contains(id) ? estimate_distinct(id, *node.input(), query)
                                               : all_different(node, query);
}

}  // namespace

double stored_rows(const Table& table) {
  constexpr double unknown_rows = 1'000'000;
  return std::max(table.rows.value_or(unknown_rows), 1.0);
}

double stored_distinct(const Table& table, const TableColumn& column) {
  constexpr double fewest_unknown = 200;
  if (column.statistics.distinct) return std::max(*column.statistics.distinct, 1.0);
  if (is_declared_key(table, column)) return stored_rows(table);
  if (column.type.is(TypeId::Boolean)) return 2;
  return std::min(std::max(fewest_unknown, stored_rows(table) / 100), stored_rows(table));
}

double stored_share_not_null(const Table& table, const TableColumn& column) {
  return std::max(1 - column.statistics.nulls.value_or(0) / stored_rows(table), 0.0);
}

Distinct estimate_distinct(ColumnId column, const Node& node, Query& query) {
  // Only the latest results are searched, or a node with thousands of columns would take quadratic time.
  constexpr int most_searched = 16;
  const DistinctMemo*& memos = properties_of(node).distinct;
  int searched = 0;
  for (const DistinctMemo* memo = memos; memo != nullptr && searched++ < most_searched; memo = memo->next) {
    if (memo->column == column) return memo->distinct;
  }
  Workspace::check_stack();
  // A column that the node does not produce is an outer reference, which has one value in each evaluation.
  Distinct distinct =
      output_of(node).contains(column) ? derive_distinct(column, node, query) : Distinct{1, 1, 1, 1, false};
  distinct.kept_rows = std::min(distinct.kept_rows, estimate_rows(node, query));
  distinct.present = std::clamp(distinct.present, 1.0, distinct.kept_rows);
  memos = make<DistinctMemo>(DistinctMemo{column, distinct, memos});
  return distinct;
}

// An expression is taken to have as many values as its most varied column.
Distinct estimate_distinct(const Expr& value, const Node& node, Query& query) {
  if (value.is_column()) return estimate_distinct(value.id, node, query);
  if (value.is_volatile) return all_different(node, query);
  Distinct most{1, 1, 1, 1, true};
  value.columns.for_each([&](ColumnId id) {
    const Distinct distinct = estimate_distinct(id, node, query);
    if (distinct.domain >= most.domain) most = distinct;
  });
  most.measured &= value.columns.empty() || (value.op == Op::Cast && value.arg(0).is_column());
  return most;
}

double estimate_groups(Columns keys, const Node& input, Query& query) {
  if (keys.empty()) return 1;
  // Columns of one table vary together: they make no more groups than it has rows left.
  constexpr size_t most_keys_read = 32;
  keys = keys.first(std::min(keys.size(), most_keys_read));
  const double rows = estimate_rows(input, query);
  double groups = 1;
  ColumnSet counted;
  for (size_t i = 0; i < keys.size() && groups < rows; ++i) {
    if (counted.contains(keys[i])) continue;
    const Column& first = query.column(keys[i]);
    double of_table = 1;
    double kept_rows = 1;
    for (const ColumnId key : keys.subspan(i, first.table == nullptr ? 1 : std::dynamic_extent)) {
      if (query.column(key).table != first.table || query.column(key).qualifier != first.qualifier) continue;
      counted.add(key);
      const Distinct distinct = estimate_distinct(key, input, query);
      of_table *= distinct.present;
      kept_rows = std::max(kept_rows, distinct.kept_rows);
    }
    groups *= std::min(of_table, kept_rows);
  }
  return std::min(groups, rows);
}

bool groups_are_measured(Columns keys, const Node& input, Query& query) {
  return std::ranges::all_of(keys, [&](ColumnId key) { return estimate_distinct(key, input, query).measured; });
}

}  // namespace tufa::core
