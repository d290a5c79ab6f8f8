#include <array>

#include "emit/dialects/duckdb_spellings.h"
#include "emit/dialects/duckdb_time.h"
#include "emit/dialects/sql_dialect.h"

// DuckDB 1.5. It decides what tufa's functions mean, so most need no row. DuckDbWriter has its types and operators.
namespace tufa::core {
namespace {

constexpr auto duckdb_spellings = std::to_array<CallSpelling>({
    // Operators.
    {"ITEM", "list_extract($1, CAST($2 AS BIGINT))"},
    {"SINGLE_ROW", "CASE WHEN $2 > 1 THEN error('a scalar subquery has more than one row') ELSE $1 END"},

    // Text.
    {"OCTET_LENGTH", "strlen($1)"},
    {"POSITION", "strpos($2, $1)"},
    {"REGEXP_LIKE", "regexp_matches($*)"},

    // Dates and times.
    {"EXTRACT", "date_part($*)"},
    {"CURRENT_DATE", "CAST(epoch_ms(epoch_ms(now())) AS DATE)"},
    {"CURRENT_TIMESTAMP", "epoch_ms(epoch_ms(now()))"},
    {"NOW", "epoch_ms(now())"},
    {"AGO", duckdb_time::ago},
    {"DATETRUNC", duckdb_time::date_trunc},
    {"DATETIMECONVERT", duckdb_time::date_time_convert},
    {"TIMECONVERT", duckdb_time::time_convert},
    {"DATEBIN", duckdb_time::date_bin},
    {"TODATETIME", duckdb_time::to_date_time},
    {"FROMDATETIME", duckdb_time::from_date_time},
    {"TIMESTAMPADD", duckdb_time::timestamp_add},
    {"TIMESTAMPDIFF", duckdb_time::timestamp_diff},

    // Aggregates. duckdb_aggregates.cpp has the other distinct counts and percentiles, and the parts of a split one.
    {"COUNT", "count(*)$@", with_arguments(0)},
    {"COUNT", "count($<$1)$@"},
    {"REGR_COUNT", "regr_count($<$*)$@"},
    {"COUNTMV", "CAST(coalesce(sum(list_count($1))$@, 0) AS BIGINT)"},
    {"PERCENTILE_CONT", "quantile_cont($<$1, $2$>)$@"},
    {"PERCENTILE_DISC", "quantile_disc($<$1, $2$>)$@"},
});

constexpr std::array duckdb_tables{&duckdb_conversion_spellings, &duckdb_nested_spellings, &duckdb_pinot_spellings};

}  // namespace

constexpr SqlDialect duckdb_dialect{
    .target = Target::DuckDb,
    .title = "DuckDB",
    .spellings = duckdb_spellings,
    .more_spellings = duckdb_tables,
    .has_all_own_names = true,
    .takes_any_name = true,
    .integer_division = "//",
    .semi_join = SemiJoinSyntax::Join,
    .semi_joins_on_interval_inequality = false,
    .unnest = UnnestSyntax::InSelectList,
    .has_any_value_of_all_types = true,
    .has_empty_group_by = true,
    .materializes_with = true,
    .offset_is_a_fence = true,
    .has_64_bit_limits = true,
};

}  // namespace tufa::core
