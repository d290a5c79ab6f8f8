#pragma once

#include "catalog/catalog.h"

// The parts of a query that measures tables. It turns every value into text, its label, so that one series of steps
// serves all columns of all tables, and a column adds only a few expressions.
namespace tufa::core {

// A scan keeps this many characters of a value.
constexpr int longest_label = 100;

// What the query does with a column's values.
enum class LabelKind : uint8_t {
  // These have extremes, common values and a histogram.
  Number,
  Date,
  Timestamp,
  Instant,
  Time,
  Text,
  Padded,
  // These have common values.
  Unordered,
  Boolean,
  // These are only counted.
  Caseless,
  Bytes,
  Other,
};

LabelKind label_kind_of(const TableColumn& column);
// As the query's column `kind` has it.
std::string_view name_of(LabelKind kind);
inline bool has_extremes(LabelKind kind) { return kind <= LabelKind::Padded; }
// Conditions on the query's column `kind`.
std::string kind_has_histogram_sql();
std::string kind_has_common_values_sql();

// Expressions in DuckDB's SQL or PostgreSQL's. Arguments named `value` and `label` are SQL too.
struct StatisticsSql {
  bool is_postgres;

  std::string literal(std::string_view text) const;
  std::string stored_name(const Name& name) const;
  std::string table_name(const Table& table) const;

  // Equal values have equal labels, whatever the session's settings. Those of anything but numbers sort as their
  // values do, by bytes. A date or a time beyond tufa's range is Infinity or -Infinity.
  std::string label_of(std::string_view value, LabelKind kind) const;
  // The label of the least or the greatest finite value.
  std::string extreme_of(std::string_view aggregate, std::string_view value, Type type, LabelKind kind) const;
  // These read the column `kind`. The first is NULL for all but numbers.
  std::string number_of(std::string_view label) const;
  std::string json_of(std::string_view label) const;
};

// The two ways to measure. Each reads the steps `tables` (table_id, name, relation) and `columns` (table_id,
// column_id, name, stored_name, kind, fixed_width), and writes steps of a WITH that include `sizes` (table_id,
// table_rows) and `results` (column_id, distinct_values, nulls, low, high, width, common, bounds). Tables and columns
// are numbered in order from 0. `prefix` starts the name of each step.
std::string steps_that_scan(const StatisticsSql& sql, std::string_view prefix, List<const Table*> tables,
                            std::optional<int64_t> sample_rows);
std::string steps_that_read_pg_stats(const StatisticsSql& sql, std::string_view prefix);

}  // namespace tufa::core
