#include <array>

#include "emit/dialects/duckdb_aggregates.h"
#include "emit/dialects/duckdb_spellings.h"
#include "emit/dialects/duckdb_time.h"
#include "emit/dialects/sql_dialect.h"

// DuckDB 1.5. It decides what tufa's functions mean, so most need no row. DuckDbWriter has its types and operators.
namespace tufa::core {
namespace {

std::string octet_length_sql(const CallArguments& call) {
  return call.types[0].is(TypeId::Varbinary) ? "octet_length($1)" : "strlen($1)";
}

// DuckDB has no OVERLAY, so this is the standard's definition.
std::string overlay_sql(const CallArguments& call) {
  return format(
      "CASE WHEN $3 < 1 THEN error('OVERLAY counts from 1') ELSE left($1, $3 - 1) || $2 || "
      "substring($1, CASE WHEN {0} < 1 THEN 1 ELSE {0} END) END",
      call.types.size() > 3 ? "CAST($3 AS BIGINT) + $4" : "$3 + length($2)");
}

constexpr auto duckdb_spellings = std::to_array<CallSpelling>({
    // Operators.
    {"ITEM", "list_extract($1, CAST($2 AS BIGINT))"},
    {"SINGLE_ROW", "CASE WHEN $2 > 1 THEN error('a scalar subquery has more than one row') ELSE $1 END"},

    // Numbers.
    {"BITWISE_AND", "($1 & $2)"},
    {"BITWISE_OR", "($1 | $2)"},
    {"BITWISE_XOR", "xor($*)"},
    {"BITWISE_NOT", "(~ $1)"},
    {"SHIFT_LEFT", "($1 << $2)"},
    {"SHIFT_RIGHT", "($1 >> $2)"},
    {"FACTORIAL", "CAST(factorial($1) AS $T)"},

    // Text.
    {"OCTET_LENGTH", octet_length_sql},
    {"OVERLAY", overlay_sql},
    {"POSITION", "strpos($2, $1)"},
    {"REGEXP_LIKE", "regexp_matches($*)"},

    // Dates and times.
    {"EXTRACT", "date_part($*)"},
    {"DATE_PART", "CAST(date_part($*) AS BIGINT)"},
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
    {"ARG_MIN_N", "arg_min($<$*$>)$@"},
    {"ARG_MAX_N", "arg_max($<$*$>)$@"},
});

constexpr std::array duckdb_tables{&duckdb_step_spellings, &duckdb_conversion_spellings, &duckdb_nested_spellings,
                                   &duckdb_numeric_spellings};

}  // namespace

constexpr SqlDialect duckdb_dialect{
    .target = Target::DuckDb,
    .title = "DuckDB",
    .spellings = duckdb_spellings,
    .more_spellings = duckdb_tables,
    .has_all_own_names = true,
    .takes_any_name = true,
    .let = "list_transform([{0}], lambda {1}: {2})[1]",
    .integer_division = "//",
    .semi_join = SemiJoinSyntax::Join,
    .semi_joins_on_interval_inequality = false,
    .unnest = UnnestSyntax::InSelectList,
    .recursion = RecursionSupport::Any,
    .has_any_value_of_all_types = true,
    .has_empty_group_by = true,
    .materializes_with = true,
    .offset_is_a_fence = true,
    .has_table_functions = true,
    .fences_row_numbers = true,
    .has_64_bit_limits = true,
    .has_writes = true,
    .replaces_tables = true,
    .has_temporary_tables = true,
    .insert_sees_own_rows = true,
};

}  // namespace tufa::core
