#include <algorithm>
#include <cmath>

#include "plan/estimates.h"
#include "plan/value_shares.h"

namespace tufa::core {
namespace {

int64_t probe_count(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const Value& value = values[0];
  return bucket_of(value.kind == Value::Kind::Array ? static_cast<double>(value.items.size()) : value.to_double());
}

enum class Bounds : uint8_t { Lower, Upper, Both };

template <Bounds bounds>
int64_t probe_range(List<Value> values, Type /*type*/, const void* subject) {
  const auto& statistics = *static_cast<const ColumnStatistics*>(subject);
  const double min = statistics.min.value_or(0);
  const double max = statistics.max.value_or(0);
  const double low = bounds == Bounds::Upper ? min : std::max(min, values.front().to_double());
  const double high = bounds == Bounds::Lower ? max : std::min(max, values.back().to_double());
  const double one_value = 1 / std::max(statistics.distinct.value_or(100), 1.0);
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

double equality_selectivity(const Expr& value, const Query& query) {
  const Column* column = stored_column(value, query);
  return column != nullptr ? 1 / stored_distinct(*column->table, *column->source) : 0.1;
}

// The share of the rows that have one of so many values. Text with many values is seldom spread evenly, and queries
// name the common ones. Under Zipf's law, the value of a random row is that of a few percent of the rows, however many
// others there are.
double share_of_literals(double count, const Expr& value, const Query& query) {
  constexpr double many_values = 100;
  constexpr double share_of_a_common_text = 0.03;
  const Column* column = stored_column(value, query);
  if (column == nullptr) return std::min(count * equality_selectivity(value, query), 1.0);
  const ColumnStatistics& known = column->source->statistics;
  const double values = stored_distinct(*column->table, *column->source);
  const double not_null =
      std::max(stored_share_not_null(*column->table, *column->source), 1 / stored_rows(*column->table));
  const bool has_long_tail =
      column->type.is(TypeId::Varchar) && known.distinct > many_values && known.distribution == nullptr;
  const double repeated = has_long_tail ? not_null - values / stored_rows(*column->table) : 0;
  return std::min(std::max(count * not_null / values, std::sqrt(count) * repeated * share_of_a_common_text), not_null);
}

// Whether it asks for only one or two letters. Each further kind of pattern would be another plan in the cache.
int64_t probe_pattern(List<Value> values, Type /*type*/, const void* /*subject*/) {
  const std::string_view pattern = values[0].text;
  const auto letters = std::ranges::count_if(pattern, [](char c) { return c != '%' && c != '_'; });
  return letters > 0 && letters <= 2 && letters < std::ssize(pattern) ? 1 : 0;
}

double like_selectivity(const Expr& like, Query& query) {
  if (like.arg(1).op != Op::Literal) return pattern_selectivity;
  return query.literals.observe(probe_pattern, {&like.arg(1).id, 1}, "whether its pattern is short") == 1 ? 0.25 : 0.05;
}

// The statistics of the column that `conjunct` compares with a literal, where they give its range.
const ColumnStatistics* range_statistics(const Expr& conjunct, const Query& query) {
  if (!is_range_comparison(conjunct.op) || conjunct.arg(1).op != Op::Literal) return nullptr;
  const Column* column = stored_column(conjunct.arg(0), query);
  if (column == nullptr || !column->source->statistics.min || !column->source->statistics.max) return nullptr;
  const Type type = conjunct.arg(1).type;
  return type.id == column->type.id || (type.is_number() && column->type.is_number()) ? &column->source->statistics
                                                                                      : nullptr;
}

bool is_upper_bound(const Expr& comparison) { return is_upper_bound(comparison.op); }

double range_selectivity(Probe probe, List<Slot> bounds, const ColumnStatistics* statistics, Query& query) {
  return middle_of(query.literals.observe(probe, bounds, "the share of rows that its range selects", {}, statistics));
}

// Nothing unless they are a lower and an upper bound on one column that has statistics.
std::optional<double> between_selectivity(const Expr& first, const Expr& second, Query& query) {
  if (!is_range_comparison(first.op) || !is_range_comparison(second.op) ||
      is_upper_bound(first) == is_upper_bound(second) || first.columns != second.columns)
    return std::nullopt;
  const auto [low, high] = is_upper_bound(first) ? std::pair(&second, &first) : std::pair(&first, &second);
  if (const std::optional<double> share = measured_share_between(*low, *high, query)) return share;
  const ColumnStatistics* statistics = range_statistics(first, query);
  if (statistics == nullptr || range_statistics(second, query) != statistics) return std::nullopt;
  return range_selectivity(probe_range<Bounds::Both>, {{low->arg(1).id, high->arg(1).id}}, statistics, query);
}

double selectivity(const Expr& condition, Query& query, ShareOf counted) {
  Workspace::check_stack();
  if (const std::optional<double> share = measured_share(condition, counted, query)) return *share;
  switch (condition.op) {
    case Op::False:
    case Op::Null: return 0;
    case Op::And: return estimate_selectivity(condition.args, query, counted);
    case Op::Or: {
      double rejected = 1;
      for (const Expr* arg : condition.args) rejected *= 1 - selectivity(*arg, query, counted);
      return 1 - rejected;
    }
    case Op::Not: return std::max(1 - selectivity(condition.arg(0), query, counted), 0.1);
    case Op::Equal:
    case Op::Same:
      if (condition.arg(1).columns.empty()) return share_of_literals(1, condition.arg(0), query);
      return std::min(equality_selectivity(condition.arg(0), query), equality_selectivity(condition.arg(1), query));
    case Op::NotEqual: return std::max(1 - equality_selectivity(condition.arg(0), query), 0.5);
    case Op::In: return share_of_literals(static_cast<double>(condition.args.size() - 1), condition.arg(0), query);
    case Op::InSet:
      return share_of_literals(estimate_count(condition.arg(1), "the length of its list", query), condition.arg(0),
                               query);
    case Op::Like:
    case Op::ILike: return like_selectivity(condition, query);
    case Op::IsNull:
    case Op::IsNotNull: {
      const Column* column = stored_column(condition.arg(0), query);
      const double nulls =
          column != nullptr ? column->source->statistics.nulls.value_or(-1) / stored_rows(*column->table) : -1;
      // An outer join adds NULLs that the statistics do not count.
      const double share = nulls < 0 ? 0.1 : std::clamp(nulls, 0.01, 0.99);
      return condition.op == Op::IsNull ? share : 1 - share;
    }
    default:
      const ColumnStatistics* statistics = range_statistics(condition, query);
      // Of two columns, either is as likely to be the greater.
      if (is_range_comparison(condition.op) && !condition.arg(1).columns.empty()) return 0.5;
      if (statistics == nullptr) return unknown_selectivity;
      return range_selectivity(is_upper_bound(condition) ? probe_range<Bounds::Upper> : probe_range<Bounds::Lower>,
                               {&condition.arg(1).id, 1}, statistics, query);
  }
}

}  // namespace

double estimate_count(const Expr& literal, std::string_view why, Query& query) {
  return middle_of(query.literals.observe(probe_count, {&literal.id, 1}, why));
}

double estimate_selectivity(Exprs conjuncts, Query& query, ShareOf counted) {
  double product = 1;
  double least = 1;
  for (size_t i = 0; i < conjuncts.size(); ++i) {
    // Two adjacent bounds on one column, as BETWEEN leaves them, are estimated as one range.
    const Expr& first = *conjuncts[i];
    const Expr* second = i + 1 < conjuncts.size() ? conjuncts[i + 1] : nullptr;
    const std::optional<double> both = second != nullptr ? between_selectivity(first, *second, query) : std::nullopt;
    const double share = both                                         ? *both
                         : first.redundancy == Redundancy::PushedDown ? 0.5
                         : first.redundancy == Redundancy::Relaxed    ? selectivity(first.arg(0), query, counted)
                                                                      : selectivity(first, query, counted);
    i += both ? 1 : 0;
    product *= share;
    least = std::min(least, share);
  }
  // Conditions on one row tend to go together, so all but the strongest count for a little less.
  return product == least || least == 0 ? product : least * std::pow(product / least, 0.8);
}

}  // namespace tufa::core
