#include "catalog/statistics_sql.h"

// Turns what PostgreSQL's ANALYZE has stored into the same results as a scan.
namespace tufa::core {
namespace {

// `stored` comes by way of JSON, whose dates and times read back the same under any DateStyle.
std::string label_of_stored_value(const StatisticsSql& sql) {
  using enum LabelKind;
  std::string cases;
  for (const auto& [kind, type] :
       {std::pair(Date, "date"), std::pair(Timestamp, "timestamp"), std::pair(Instant, "timestamptz"),
        std::pair(Time, "time"), std::pair(Boolean, "boolean"), std::pair(Padded, "bpchar")})
    cases += format("\n    WHEN '{}' THEN {}", name_of(kind), sql.label_of(format("CAST(stored AS {})", type), kind));
  return format("CASE kind{}\n    ELSE {} END", cases, sql.label_of("stored", Text));
}

}  // namespace

// A query reads a table with its children or partitions, so the rows are theirs too, and the statistics are those
// marked `inherited`. A table that was never analyzed has reltuples -1, and perhaps a count of the rows written to
// it. A negative n_distinct is a share of the rows, and 0 means that it is not known.
std::string steps_that_read_pg_stats(const StatisticsSql& sql, std::string_view prefix) {
  return format(
      R"({p}sizes AS MATERIALIZED (
  SELECT table_id, own.relname, nspname, own.relkind = 'p' OR members > 1 AS has_children, table_rows
  FROM {p}tables
  JOIN pg_catalog.pg_class AS own ON own.oid = CAST(relation AS regclass)
  JOIN pg_catalog.pg_namespace AS n ON n.oid = own.relnamespace,
  LATERAL (
    WITH RECURSIVE family (member) AS (
      SELECT own.oid UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = member)
    SELECT count(*) AS members, CASE WHEN count(own_rows) = count(*) THEN sum(own_rows) END AS table_rows
    FROM (SELECT CASE WHEN relkind = 'p' THEN 0 WHEN reltuples > 0 THEN CAST(reltuples AS float8)
            WHEN pg_stat_get_live_tuples(oid) > 0 THEN pg_stat_get_live_tuples(oid)
            WHEN reltuples = 0 OR (relkind = 'r' AND pg_relation_size(oid) = 0) THEN 0 END AS own_rows
          FROM family JOIN pg_catalog.pg_class ON oid = member) AS f) AS r),
{p}stored AS MATERIALIZED (
  SELECT column_id, kind, table_rows, CAST(null_frac AS float8) AS null_frac, CAST(n_distinct AS float8) AS n_distinct,
    coalesce(fixed_width, nullif(avg_width, 0)) AS width, most_common_freqs,
    CASE WHEN {has_common}
      THEN ARRAY(SELECT json_array_elements_text(array_to_json(most_common_vals))) END AS common_values,
    CASE WHEN {has_histogram}
      THEN ARRAY(SELECT json_array_elements_text(array_to_json(histogram_bounds))) END AS bound_values
  FROM {p}columns JOIN {p}sizes AS t USING (table_id),
  LATERAL (SELECT * FROM pg_catalog.pg_stats AS s
           WHERE s.schemaname = t.nspname AND s.tablename = t.relname AND s.attname = CAST(stored_name AS name)
             AND s.inherited = t.has_children LIMIT 1) AS s),
{p}labelled AS MATERIALIZED (
  SELECT column_id, kind, share, place, {label} AS label
  FROM {p}stored, LATERAL (
    SELECT * FROM unnest(common_values, most_common_freqs) WITH ORDINALITY
    UNION ALL SELECT bound, NULL, place FROM unnest(bound_values) WITH ORDINALITY AS b (bound, place)
  ) AS v (stored, share, place)
  WHERE stored IS NOT NULL),
{p}written AS (
  SELECT *, {has_histogram}
    AND (kind IN ('text', 'padded') OR json_value NOT IN ('"Infinity"', '"-Infinity"')) AS may_be_extreme
  FROM (SELECT *, {number} AS number, {json} AS json_value FROM {p}labelled) AS l),
{p}summary AS (
  SELECT column_id,
    (array_agg(label ORDER BY number, label) FILTER (WHERE may_be_extreme))[1] AS low,
    (array_agg(label ORDER BY number DESC, label DESC) FILTER (WHERE may_be_extreme))[1] AS high,
    string_agg('[' || json_value || ',' || share || ']', ',' ORDER BY place) FILTER (WHERE share > 0) AS common,
    string_agg(json_value, ',' ORDER BY number, label) FILTER (WHERE share IS NULL) AS bounds
  FROM {p}written GROUP BY column_id),
{p}results AS (
  SELECT column_id,
    CASE WHEN null_frac = 1 THEN 0 WHEN n_distinct > 0 THEN n_distinct
      WHEN n_distinct < 0 THEN -n_distinct * table_rows END AS distinct_values,
    null_frac * table_rows AS nulls, low, high, width, coalesce(common, '') AS common, coalesce(bounds, '') AS bounds
  FROM {p}stored LEFT JOIN {p}summary USING (column_id)))",
      fmt::arg("p", prefix), fmt::arg("has_common", kind_has_common_values_sql()),
      fmt::arg("has_histogram", kind_has_histogram_sql()), fmt::arg("label", label_of_stored_value(sql)),
      fmt::arg("number", sql.number_of("label")), fmt::arg("json", sql.json_of("label")));
}

}  // namespace tufa::core
