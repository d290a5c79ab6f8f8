#include "emit/dialects/duckdb_aggregates.h"

#include <algorithm>

#include "emit/dialects/duckdb_writer.h"
#include "plan/formula.h"

namespace tufa::core {
namespace {

std::string accumulate_sql(const Component& component) {
  using enum Component::Operands;
  const std::string_view operands = component.operands == All ? "$*" : component.operands == First ? "$1" : "$1, $1";
  const std::string call = format("{}({})$@", lower(component.accumulate), operands);
  // DuckDB's REGR_COUNT is a 32-bit integer.
  return component.type({}, {}).is(TypeId::BigInt) && component.operands == All ? format("CAST({} AS BIGINT)", call)
                                                                                : call;
}

std::string mean_sql(std::string_view name) { return format("(sum($1.n * $1.{}) / sum($1.n))", name); }

// See rounding_per_row.
std::string is_constant_sql(char variable) {
  const std::string error =
      format("abs($1.{}) * CASE WHEN $1.n > 2 THEN $1.n * {} ELSE 0 END", variable, rounding_per_row);
  return format("max($1.{0}{0}) = 0 AND max($1.{0} - {1}) <= min($1.{0} + {1})", variable, error);
}

// Chan's formula: each part's own sum, plus what its distance from the common mean adds.
std::string products_sql(std::string_view name) {
  const auto distance = [&](size_t i) { return format("(part.{} - {})", name[i], mean_sql(name.substr(i, 1))); };
  return format(
      "CASE WHEN {}{} THEN 0 ELSE list_sum(list_transform(list($1), lambda part: part.{} + part.n * {} * {})) END",
      is_constant_sql(name[0]), name[0] == name[1] ? "" : " OR " + is_constant_sql(name[1]), name, distance(0),
      distance(1));
}

std::string merge_sql(const Component& component) {
  if (component.merge == Component::Merge::Mean) return mean_sql(component.name);
  if (component.merge == Component::Merge::Products) return products_sql(component.name);
  return format("sum($1.{})", component.name);
}

// list_distinct goes by the bytes of a NaN, though all are equal.
std::string distinct_items_sql(std::string_view list, Type item) {
  if (!item.is_floating()) return format("list_distinct({})", list);
  return format("list_distinct(list_transform({}, lambda item: CASE WHEN isnan(item) THEN 'nan' ELSE item END))", list);
}

// The group's values as one list. An array stands for its items.
std::string_view values_sql(Type argument) { return argument.is_array() ? "flatten(list($1)$@)" : "list($<$1)$@"; }

std::string distinct_count_sql(Type argument, AggregateStep step) {
  if (step != AggregateStep::Accumulate && !argument.is_array()) return "count(DISTINCT $1)$@";
  const std::string set = distinct_items_sql(values_sql(argument), argument.element());
  return step == AggregateStep::Accumulate ? set : format("coalesce(len({}), 0)", set);
}

// Pinot's formula: of n sorted values, the one at floor(n * p / whole) counted from 0, or the last.
std::string percentile_sql(Type argument, AggregateStep step, int whole) {
  std::string values = format("list_filter({}, lambda item: item IS NOT NULL)", values_sql(argument));
  if (step == AggregateStep::Accumulate) return values;
  return format(
      "CAST(list_transform([list_sort({})], lambda items: items[least(CAST(floor(len(items) * $2 / {}) AS BIGINT) + 1, "
      "len(items))])[1] AS $T)",
      values, whole);
}

}  // namespace

std::string merge_value_sets_sql(const Function& function, Type value) {
  const std::string merged =
      format("list_aggregate({}, '{}')", distinct_items_sql("flatten(list($1))", value), lower(function.name));
  return function.nulls == Nulls::Never ? format("coalesce({}, 0)", merged) : merged;
}

std::string exact_measure_sql(const Function& function, Type argument, AggregateStep step) {
  if (function.measures == Estimate::DistinctCount) return distinct_count_sql(argument, step);
  return percentile_sql(argument, step, function.takes_percent() ? 100 : 1);
}

std::string accumulate_components_sql(const Decomposition& decomposition) {
  return format("struct_pack({})", join(decomposition.components, ", ", [](const Component& component) {
                  return format("{} := {}", component.name, accumulate_sql(component));
                }));
}

std::string merge_components_sql(const Decomposition& decomposition, const Options& options) {
  // The formula is written as any expression, whose columns are the merged components.
  const List<Component> components = decomposition.components;
  const auto column = [&](std::string_view name) {
    const auto found = std::ranges::find(components, name, &Component::name);
    return make_leaf(Op::Column, found->merge == Component::Merge::Sum ? TypeId::BigInt : TypeId::Double,
                     static_cast<uint32_t>(found - components.begin()));
  };
  const auto column_text = [&](ColumnId position) { return keep(merge_sql(components[position])); };
  Literals literals;
  const Expr* result = make_formula(decomposition.result(), column, literals);
  return format("({})",
                DuckDbWriter(options, literals.values(), column_text, DuckDbWriter::Sketches::Exact).text(*result));
}

}  // namespace tufa::core
