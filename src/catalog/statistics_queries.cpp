#include "catalog/statistics_queries.h"

#include <algorithm>
#include <unordered_set>

#include "catalog/json_names.h"
#include "catalog/statistics_sql.h"

namespace tufa::core {
namespace {

// PostgreSQL locks every table and index of a query at once, and has room for a few thousand.
constexpr size_t most_tables_locked = 500;
// The most that DuckDB takes.
constexpr int64_t largest_sample = 1'000'000'000;

void check_request(const StatisticsRequest& request) {
  if (request.target != Target::DuckDb && request.target != Target::Postgres)
    refuse({}, format("measuring tables in {}", name_of(request.target)), "duckdb and postgres can");
  if (request.from_pg_stats && request.target != Target::Postgres)
    fail(Code::BadSetting, {}, "only PostgreSQL has pg_stats");
  if (request.from_pg_stats && request.sample_rows)
    fail(Code::BadSetting, {}, "pg_stats is read without a sample", "PostgreSQL's ANALYZE has chosen its size");
  if (const int64_t rows = request.sample_rows.value_or(0); rows < 0 || rows > largest_sample)
    fail(Code::BadSetting, {}, format("a sample has up to {} rows", largest_sample), "0 reads all the rows");
}

std::vector<const Table*> tables_to_measure(const Catalog& catalog, const std::vector<std::string>& keys) {
  std::vector<const Table*> tables;
  if (keys.empty()) {
    for (const Table* table : catalog.tables()) {
      if (table->view.empty() && table->why_unusable.empty()) tables.push_back(table);
    }
  }
  std::unordered_set<const Table*> named;
  for (const std::string& key : keys) {
    const Table& table = table_with_key(catalog, key);
    if (!table.why_unusable.empty())
      fail(Code::BadCatalog, {}, format("{} cannot be measured: {}", excerpt(key), table.why_unusable));
    if (!table.view.empty())
      fail(Code::BadSetting, {}, format("{} is a view", excerpt(key)), "measure the tables that it reads");
    if (named.insert(&table).second) tables.push_back(&table);
  }
  if (tables.empty()) fail(Code::BadCatalog, {}, "the catalog has no table to measure");
  return tables;
}

// In bytes, or NULL where it depends on the value.
std::string fixed_width_sql(Type type) {
  if (type.is_integer()) return std::to_string(type.bits() / 8);
  switch (type.id) {
    case TypeId::Boolean: return "1";
    case TypeId::Real:
    case TypeId::Date: return "4";
    case TypeId::Double:
    case TypeId::Time:
    case TypeId::Timestamp:
    case TypeId::TimestampTz: return "8";
    case TypeId::Decimal: return type.precision <= 18 ? "8" : "16";
    case TypeId::Interval:
    case TypeId::Uuid: return "16";
    default: return "CAST(NULL AS integer)";
  }
}

std::string steps_that_list(const StatisticsSql& sql, const Catalog& catalog, List<const Table*> tables) {
  std::vector<std::string> table_rows;
  std::vector<std::string> column_rows;
  for (const Table* table : tables) {
    for (const TableColumn& column : table->columns) {
      column_rows.push_back(format("({}, {}, {}, {}, '{}', {})", table_rows.size(), column_rows.size(),
                                   sql.literal(column.name.text), sql.literal(sql.stored_name(column.name)),
                                   name_of(label_kind_of(column)), fixed_width_sql(column.type)));
    }
    table_rows.push_back(format("({}, {}, {})", table_rows.size(), sql.literal(key_of_table(catalog, *table)),
                                sql.literal(sql.table_name(*table))));
  }
  // PostgreSQL has tables without columns, but no VALUES without rows.
  if (column_rows.empty()) column_rows.emplace_back("(-1, -1, '', '', '', 0)");
  return format(R"({0}tables (table_id, name, relation) AS (VALUES
  {1}),
{0}columns (table_id, column_id, name, stored_name, kind, fixed_width) AS (VALUES
  {2}))",
                catalog.unused_prefix(), join(table_rows, ",\n  "), join(column_rows, ",\n  "));
}

// A NULL makes its whole field NULL, which concat_ws leaves out.
std::string select_catalogs(const StatisticsSql& sql, std::string_view prefix) {
  return format(R"({p}fields AS (
  SELECT table_id, string_agg(CAST(to_json(name) AS text) || ':{{' || concat_ws(',',
    '"distinct":' || CAST(distinct_values AS bigint),
    '"nulls":' || CAST(nulls AS bigint),
    '"min":' || {low},
    '"max":' || {high},
    '"width":' || CAST(width AS real),
    CASE WHEN {has_common} THEN '"mostCommon":[' || common || ']' END,
    CASE WHEN {has_histogram} THEN '"histogram":[' || bounds || ']' END
    ) || '}}', ',' ORDER BY column_id) AS fields
  FROM {p}columns JOIN {p}results USING (column_id) GROUP BY table_id)
SELECT '{{"version":1,"tables":{{' || CAST(to_json(name) AS text) || ':{{'
  || concat_ws(',', '"rows":' || CAST(table_rows AS bigint), '"columns":{{' || fields || '}}') || '}}}}}}' AS statistics
FROM {p}tables JOIN {p}sizes USING (table_id) LEFT JOIN {p}fields USING (table_id)
ORDER BY table_id)",
                fmt::arg("p", prefix), fmt::arg("low", sql.json_of("low")), fmt::arg("high", sql.json_of("high")),
                fmt::arg("has_common", kind_has_common_values_sql()),
                fmt::arg("has_histogram", kind_has_histogram_sql()));
}

}  // namespace

std::vector<std::string> statistics_queries(const Catalog& catalog, const StatisticsRequest& request) {
  check_request(request);
  const StatisticsSql sql{request.target == Target::Postgres};
  // No step hides a table that a later step reads.
  const std::string_view prefix = catalog.unused_prefix();
  const std::vector<const Table*> all = tables_to_measure(catalog, request.tables);
  const size_t most_tables = sql.is_postgres && !request.from_pg_stats ? most_tables_locked : all.size();
  std::vector<std::string> queries;
  for (List<const Table*> rest = all; !rest.empty();) {
    const List<const Table*> tables = rest.first(std::min(rest.size(), most_tables));
    rest = rest.subspan(tables.size());
    queries.push_back(format("WITH {},\n{},\n{}", steps_that_list(sql, catalog, tables),
                             request.from_pg_stats ? steps_that_read_pg_stats(sql, prefix)
                                                   : steps_that_scan(sql, prefix, tables, request.sample_rows),
                             select_catalogs(sql, prefix)));
  }
  return queries;
}

}  // namespace tufa::core
