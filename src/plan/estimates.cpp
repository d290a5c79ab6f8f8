#include "plan/estimates.h"

#include <algorithm>
#include <cmath>

#include "plan/properties.h"

namespace tufa::core {
namespace {

constexpr double unknown_table_rows = 1'000'000;
constexpr double unknown_distinct = 200;
constexpr double unknown_selectivity = 0.33;

double rows_of(const Table& table) { return std::max(table.rows.value_or(unknown_table_rows), 1.0); }

// Magnitudes are rounded to a power of two.
int64_t bucket_of(double magnitude) { return std::lround(std::log2(std::max(magnitude, 1e-12))); }
double middle_of(int64_t bucket) { return std::ldexp(1, static_cast<int>(bucket)); }

int64_t probe_count(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const Value& value = values[0];
  return bucket_of(value.kind == Value::Kind::Many ? static_cast<double>(value.items.size()) : value.to_double());
}

enum class Bounds : uint8_t { Lower, Upper, Both };

template <Bounds bounds>
int64_t probe_range(List<Value> values, Type /*type*/, const void* subject) {
  const auto& statistics = *static_cast<const ColumnStatistics*>(subject);
  const double min = statistics.min.value_or(0);
  const double max = statistics.max.value_or(0);
  const double low = bounds == Bounds::Upper ? min : std::max(min, values.front().to_double());
  const double high = bounds == Bounds::Lower ? max : std::min(max, values.back().to_double());
  const double one_value = 1 / std::max(statistics.distinct.value_or(unknown_distinct), 1.0);
  const double share = (high - low) / (max - min) + one_value;
  return bucket_of(std::isfinite(share) ? std::clamp(share, one_value, 1.0) : 1);
}

const Expr& without_casts(const Expr& expr) {
  const Expr* inner = &expr;
  while (inner->op == Op::Cast) inner = inner->args[0];
  return *inner;
}

const Column* stored_column(const Expr& expr, const Query& query) {
  const Expr& inner = without_casts(expr);
  return inner.is_column() && query.column(inner.id).source != nullptr ? &query.column(inner.id) : nullptr;
}

double stored_distinct(const Column& column) {
  if (column.source->statistics.distinct) return std::max(*column.source->statistics.distinct, 1.0);
  const auto ordinal = static_cast<uint32_t>(column.source - column.table->columns.data());
  const auto is_key = [&](List<uint32_t> key) { return key.size() == 1 && key[0] == ordinal; };
  if (std::ranges::any_of(column.table->keys, is_key)) return rows_of(*column.table);
  return column.type.is(TypeId::Boolean) ? 2 : std::max(unknown_distinct, rows_of(*column.table) / 100);
}

double equality_selectivity(const Expr& value, const Query& query) {
  const Column* column = stored_column(value, query);
  return column != nullptr ? 1 / stored_distinct(*column) : 0.1;
}

// The statistics of the column that `conjunct` compares with a literal, where they give its range.
const ColumnStatistics* range_statistics(const Expr& conjunct, const Query& query) {
  if (conjunct.op < Op::Less || conjunct.op > Op::GreaterOrEqual || conjunct.arg(1).op != Op::Literal) return nullptr;
  const Column* column = stored_column(conjunct.arg(0), query);
  if (column == nullptr || !column->source->statistics.min || !column->source->statistics.max) return nullptr;
  const Type type = conjunct.arg(1).type;
  return type.id == column->type.id || (type.is_number() && column->type.is_number()) ? &column->source->statistics
                                                                                      : nullptr;
}

bool is_upper_bound(const Expr& comparison) { return comparison.op <= Op::LessOrEqual; }

double range_selectivity(Probe probe, List<Slot> bounds, const ColumnStatistics* statistics, Query& query) {
  return middle_of(query.literals.observe(probe, bounds, "the share of rows that its range selects", {}, statistics));
}

double selectivity(const Expr& condition, Query& query) {
  Workspace::check_stack();
  switch (condition.op) {
    case Op::False:
    case Op::Null: return 0;
    case Op::And: return estimate_selectivity(condition.args, query);
    case Op::Or: {
      double rejected = 1;
      for (const Expr* arg : condition.args) rejected *= 1 - selectivity(*arg, query);
      return 1 - rejected;
    }
    case Op::Not: return std::max(1 - selectivity(condition.arg(0), query), 0.1);
    case Op::Equal:
    case Op::Same:
      return std::min(equality_selectivity(condition.arg(0), query),
                      condition.arg(1).columns.empty() ? 1 : equality_selectivity(condition.arg(1), query));
    case Op::NotEqual: return std::max(1 - equality_selectivity(condition.arg(0), query), 0.5);
    case Op::In:
      return std::min(static_cast<double>(condition.args.size() - 1) * equality_selectivity(condition.arg(0), query),
                      1.0);
    case Op::InSet: {
      const int64_t length = query.literals.observe(probe_count, {&condition.arg(1).id, 1}, "the length of its list");
      return std::min(middle_of(length) * equality_selectivity(condition.arg(0), query), 1.0);
    }
    case Op::Like:
    case Op::ILike: return 0.1;
    case Op::IsNull:
    case Op::IsNotNull: {
      const Column* column = stored_column(condition.arg(0), query);
      const double nulls =
          column != nullptr ? column->source->statistics.nulls.value_or(-1) / rows_of(*column->table) : -1;
      // An outer join adds NULLs that the statistics do not count.
      const double share = nulls < 0 ? 0.1 : std::clamp(nulls, 0.01, 0.99);
      return condition.op == Op::IsNull ? share : 1 - share;
    }
    default:
      const ColumnStatistics* statistics = range_statistics(condition, query);
      if (statistics == nullptr) return unknown_selectivity;
      return range_selectivity(is_upper_bound(condition) ? probe_range<Bounds::Upper> : probe_range<Bounds::Lower>,
                               {&condition.arg(1).id, 1}, statistics, query);
  }
}

double join_rows(const Node& join, JoinType type, Exprs conjuncts, Query& query) {
  const double left = estimate_rows(*join.left(), query);
  const double right = estimate_rows(*join.right(), query);
  // Several equalities are most often the parts of one key, so the strongest stands for all.
  double distinct = 1;
  double matched = 1;
  double rest = 1;
  for (const Expr* conjunct : conjuncts) {
    if (const auto equality = as_equality(*conjunct, output_of(*join.left()), output_of(*join.right()))) {
      const double on_left = estimate_distinct(*equality->left, left, query);
      const double on_right = estimate_distinct(*equality->right, right, query);
      distinct = std::max(std::min(distinct * std::max(on_left, on_right), std::min(left, right)),
                          std::max({distinct, on_left, on_right}));
      matched = std::min(matched, on_right / on_left);
    } else {
      rest *= selectivity(*conjunct, query);
    }
  }
  const double inner = left * right / distinct * rest;
  switch (type) {
    case JoinType::Inner: return inner;
    case JoinType::Left: return std::max(inner, left);
    case JoinType::Full: return std::max({inner, left, right});
    case JoinType::Semi: return std::min(left * matched * 0.9, inner);
    case JoinType::Anti: return left * std::clamp(1 - matched, 0.2, 0.9);
    default: return left;
  }
}

double aggregate_rows(const Aggregate& aggregate, Query& query) {
  if (aggregate.keys.empty()) return 1;
  const double input = estimate_rows(*aggregate.input(), query);
  if (aggregate.sets.empty()) return estimate_groups(aggregate.keys, input, query);
  double rows = 0;
  for (const ColumnSet& set : aggregate.sets) rows += estimate_groups(set.list(), input, query);
  return rows;
}

double derive_rows(const Node& node, Query& query) {
  switch (node.kind) {
    case Kind::Scan: return rows_of(*node.to<Scan>().table) * estimate_selectivity(node.to<Scan>().conjuncts, query);
    case Kind::Values: return static_cast<double>(node.to<Values>().rows.size());
    case Kind::SharedScan: return estimate_rows(*node.to<SharedScan>().shared->root, query);
    case Kind::Receive: return estimate_rows(*node.to<Receive>().from->root, query);
    case Kind::Filter:
      return estimate_rows(*node.input(), query) * estimate_selectivity(node.to<Filter>().conjuncts, query);
    case Kind::Aggregate: return aggregate_rows(node.to<Aggregate>(), query);
    case Kind::Unnest: return estimate_rows(*node.input(), query) * 4;
    case Kind::Join: return join_rows(node, node.to<Join>().type, node.to<Join>().conjuncts, query);
    case Kind::Apply: return join_rows(node, node.to<Apply>().type, node.to<Apply>().conjuncts, query);
    case Kind::Sort: {
      const Expr* limit = node.to<Sort>().limit;
      const double input = estimate_rows(*node.input(), query);
      if (limit == nullptr || limit->op != Op::Literal) return input;
      return std::min(input, middle_of(query.literals.observe(probe_count, {&limit->id, 1}, "the size of the limit")));
    }
    case Kind::SetOp: {
      double rows = estimate_rows(*node.input(), query);
      for (const Node* input : node.inputs.subspan(1)) {
        if (node.to<SetOp>().type == SetOp::Type::Union) rows += estimate_rows(*input, query);
        if (node.to<SetOp>().type == SetOp::Type::Intersect) rows = std::min(rows, estimate_rows(*input, query));
      }
      return rows;
    }
    default: return estimate_rows(*node.input(), query);
  }
}

}  // namespace

double estimate_rows(const Node& node, Query& query) {
  std::optional<double>& known = properties_of(node).rows;
  if (known) return *known;
  Workspace::check_stack();
  return known.emplace(std::clamp(derive_rows(node, query), 1.0, 1e30));
}

void assume_rows(const Node& node, double rows) { properties_of(node).rows = rows; }

double estimate_distinct(const Expr& value, double rows, const Query& query) {
  if (const Column* column = stored_column(value, query)) return std::min(stored_distinct(*column), rows);
  double distinct = 1;
  value.columns.for_each([&](ColumnId id) {
    const Column& column = query.column(id);
    distinct = std::max(distinct, column.source != nullptr ? stored_distinct(column) : rows);
  });
  return std::min(distinct, rows);
}

double estimate_groups(Columns keys, double rows, const Query& query) {
  // Columns of one table vary together: they make no more groups than it has rows.
  double groups = 1;
  ColumnSet counted;
  for (size_t i = 0; i < keys.size() && groups < rows; ++i) {
    if (counted.contains(keys[i])) continue;
    const Column& first = query.column(keys[i]);
    double of_table = 1;
    for (const ColumnId key : keys.subspan(i, first.table == nullptr ? 1 : std::min<size_t>(keys.size() - i, 32))) {
      if (query.column(key).table != first.table || query.column(key).qualifier != first.qualifier) continue;
      counted.add(key);
      of_table *= estimate_distinct(*query.reference(key), rows, query);
    }
    groups *= first.table == nullptr ? of_table : std::min(of_table, rows_of(*first.table));
  }
  return std::min(groups, rows);
}

double estimate_selectivity(Exprs conjuncts, Query& query) {
  double share = 1;
  for (size_t i = 0; i < conjuncts.size(); ++i) {
    // BETWEEN, and its like written by hand, leave their two bounds side by side.
    const Expr& first = *conjuncts[i];
    const Expr* second = i + 1 < conjuncts.size() ? conjuncts[i + 1] : nullptr;
    const ColumnStatistics* statistics = range_statistics(first, query);
    if (statistics != nullptr && second != nullptr && range_statistics(*second, query) == statistics &&
        first.columns == second->columns && is_upper_bound(first) != is_upper_bound(*second)) {
      const auto [low, high] = is_upper_bound(first) ? std::pair(second, &first) : std::pair(&first, second);
      share *= range_selectivity(probe_range<Bounds::Both>, {{low->arg(1).id, high->arg(1).id}}, statistics, query);
      ++i;
    } else {
      share *= selectivity(first, query);
    }
  }
  return share;
}

}  // namespace tufa::core
