#include <algorithm>

#include "catalog/statistics_sql.h"

// Measures tables in two passes: one counts rows and NULLs and finds extremes, and the other draws a sample.
namespace tufa::core {
namespace {

// A wider table is read in parts, since a row of PostgreSQL's partial aggregates has at most 1,664 values.
constexpr size_t most_columns_in_a_part = 400;
constexpr int most_common_values = 100;
constexpr int histogram_buckets = 100;
// Under this, chance decides a sampled count by more than a fifth.
constexpr int fewest_sampled_copies = 25;

struct ScannedPart {
  const Table* table;
  size_t table_id;
  List<TableColumn> columns;
  size_t first_column_id;
};

std::vector<ScannedPart> scanned_parts_of(List<const Table*> tables) {
  std::vector<ScannedPart> parts;
  size_t column_id = 0;
  for (size_t table_id = 0; table_id < tables.size(); ++table_id) {
    List<TableColumn> rest = tables[table_id]->columns;
    do {
      const size_t count = std::min(rest.size(), most_columns_in_a_part);
      parts.push_back({tables[table_id], table_id, rest.first(count), column_id});
      column_id += count;
      rest = rest.subspan(count);
    } while (!rest.empty());
  }
  return parts;
}

int64_t default_sample_rows(const Table& table) {
  constexpr int64_t most_values = 3'000'000;
  const auto columns = static_cast<int64_t>(std::max<size_t>(table.columns.size(), 1));
  return std::clamp<int64_t>(most_values / columns, 10'000, 100'000);
}

// An array with what `item` writes for each column, from the SQL for its value.
template <class Item>
std::string array_over(const StatisticsSql& sql, const ScannedPart& part, std::string_view type, Item&& item) {
  const auto write = [&](const TableColumn& column) {
    return item("t." + quote(sql.stored_name(column.name), '"'), column);
  };
  return format("CAST(ARRAY[{}] AS {}[])", join(part.columns, ",\n      ", write), type);
}

std::string column_ids_of(const ScannedPart& part) {
  size_t id = part.first_column_id;
  return format("CAST(ARRAY[{}] AS integer[])",
                join(part.columns, ", ", [&](const TableColumn&) { return std::to_string(id++); }));
}

std::string select_totals(const StatisticsSql& sql, const ScannedPart& part) {
  const auto extremes = [&](std::string_view aggregate) {
    return array_over(sql, part, "text", [&](const std::string& value, const TableColumn& column) {
      const LabelKind kind = label_kind_of(column);
      return has_extremes(kind) ? sql.extreme_of(aggregate, value, column.type, kind) : "NULL";
    });
  };
  const std::string counts = array_over(
      sql, part, "bigint", [](const std::string& value, const TableColumn&) { return format("count({})", value); });
  return format("SELECT {}, count(*), {},\n    {},\n    {},\n    {}\n  FROM {} AS t", part.table_id,
                column_ids_of(part), counts, extremes("min"), extremes("max"), sql.table_name(*part.table));
}

// Each row has the same chance. PostgreSQL's TABLESAMPLE would refuse a foreign table.
std::string select_sample(const StatisticsSql& sql, const ScannedPart& part, std::string_view prefix, int64_t rows) {
  const std::string labels = array_over(sql, part, "text", [&](const std::string& value, const TableColumn& column) {
    return sql.label_of(value, label_kind_of(column));
  });
  const std::string sample = sql.is_postgres
                                 ? format("WHERE random() * (SELECT table_rows FROM {}sizes WHERE table_id = {}) < {}",
                                          prefix, part.table_id, rows)
                                 : format("TABLESAMPLE reservoir({} ROWS) REPEATABLE (1)", rows);
  return format("SELECT unnest({}),\n    unnest({})\n  FROM {} AS t {}", column_ids_of(part), labels,
                sql.table_name(*part.table), rows == 0 ? "" : sample);
}

}  // namespace

// A value is common if the column has so few that all can be listed, or if it is well above the average. Distinct
// values are scaled up by Haas and Stokes's first-order jackknife, which goes by how many the sample has only once.
std::string steps_that_scan(const StatisticsSql& sql, std::string_view prefix, List<const Table*> tables,
                            std::optional<int64_t> sample_rows) {
  const std::vector<ScannedPart> parts = scanned_parts_of(tables);
  constexpr std::string_view union_all = "\n  UNION ALL\n  ";
  const std::string totals = join(parts, union_all, [&](const ScannedPart& part) { return select_totals(sql, part); });
  const std::string samples = join(parts, union_all, [&](const ScannedPart& part) {
    return select_sample(sql, part, prefix, sample_rows.value_or(default_sample_rows(*part.table)));
  });
  return format(
      R"({p}totals (table_id, table_rows, column_ids, counts, lows, highs) AS MATERIALIZED (
  {totals}),
{p}sizes AS MATERIALIZED (SELECT table_id, max(table_rows) AS table_rows FROM {p}totals GROUP BY table_id),
{p}column_totals AS MATERIALIZED (
  SELECT column_id, kind, fixed_width, table_rows, present, low, high
  FROM (SELECT table_rows, unnest(column_ids) AS column_id, unnest(counts) AS present,
          unnest(lows) AS low, unnest(highs) AS high FROM {p}totals) AS t
  JOIN {p}columns USING (column_id)),
{p}sample (column_id, whole_label) AS (
  {samples}),
{p}counted AS (
  SELECT column_id, left(whole_label, {longest}) AS label,
    CASE WHEN length(whole_label) > {longest} THEN {hash} END AS long_hash,
    CAST(count(*) AS float8) AS copies, CAST(sum({bytes}(whole_label)) AS float8) AS bytes
  FROM {p}sample WHERE whole_label IS NOT NULL GROUP BY 1, 2, 3),
{p}ranked AS (
  SELECT column_id, kind, table_rows, present, label, long_hash, copies, bytes,
    row_number() OVER by_copies AS place, count(*) OVER by_copies AS seen, sum(copies) OVER by_copies AS sampled
  FROM {p}counted JOIN {p}column_totals USING (column_id)
  WINDOW by_copies AS (PARTITION BY column_id ORDER BY copies DESC, label, long_hash
                       ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)),
{p}marked AS (
  SELECT *, CASE WHEN long_hash IS NULL AND place <= {most_common}
      AND (seen <= {most_common} OR (copies > 1.25 * sampled / seen
                           AND copies >= CASE WHEN sampled < present THEN {fewest_copies} ELSE 2 END))
    THEN 0 ELSE copies END AS uncommon
  FROM {p}ranked),
{p}summed AS (
  SELECT *, sum(uncommon) OVER (by_value ROWS UNBOUNDED PRECEDING) AS so_far,
    sum(uncommon) OVER (by_value ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS all_uncommon
  FROM {p}marked
  WINDOW by_value AS (PARTITION BY column_id ORDER BY {number}, label, long_hash)),
{p}bounded AS (
  SELECT *, CASE WHEN uncommon = 0 THEN 0 ELSE CAST(
      floor(so_far * least(all_uncommon, {buckets}) / all_uncommon)
      - floor((so_far - uncommon) * least(all_uncommon, {buckets}) / all_uncommon)
      + CASE WHEN so_far = uncommon THEN 1 ELSE 0 END AS integer) END AS times_a_bound
  FROM {p}summed),
{p}written AS (
  SELECT *, CASE WHEN uncommon = 0 OR times_a_bound > 0 THEN {json} END AS json_value
  FROM {p}bounded),
{p}summary AS (
  SELECT column_id, count(*) AS seen, sum(copies) AS sampled, sum(bytes) AS bytes,
    sum(CASE WHEN copies = 1 THEN 1 ELSE 0 END) AS seen_once,
    string_agg('[' || json_value || ',' || CAST(copies / sampled * present / table_rows AS real) || ']', ','
               ORDER BY place) FILTER (WHERE uncommon = 0) AS common,
    substr(string_agg(repeat(',' || json_value, times_a_bound), '' ORDER BY so_far)
           FILTER (WHERE times_a_bound > 0), 2) AS bounds
  FROM {p}written GROUP BY column_id),
{p}results AS (
  SELECT column_id,
    coalesce(sampled * seen / (sampled - seen_once + seen_once * sampled / present), present) AS distinct_values,
    table_rows - present AS nulls, low, high,
    coalesce(fixed_width, bytes / sampled / CASE WHEN kind = 'bytes' THEN 2 ELSE 1 END) AS width,
    coalesce(common, '') AS common, coalesce(bounds, '') AS bounds
  FROM {p}column_totals LEFT JOIN {p}summary USING (column_id)))",
      fmt::arg("p", prefix), fmt::arg("totals", totals), fmt::arg("samples", samples),
      fmt::arg("longest", longest_label), fmt::arg("most_common", most_common_values),
      fmt::arg("fewest_copies", fewest_sampled_copies), fmt::arg("buckets", histogram_buckets),
      fmt::arg("hash", sql.is_postgres ? "hashtextextended(whole_label, 0)" : "hash(whole_label)"),
      fmt::arg("bytes", sql.is_postgres ? "octet_length" : "strlen"), fmt::arg("number", sql.number_of("label")),
      fmt::arg("json", sql.json_of("label")));
}

}  // namespace tufa::core
