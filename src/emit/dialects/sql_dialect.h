#pragma once

#include <string>

#include "base/name.h"
#include "types/engine.h"
#include "types/signature.h"

// All that differs between the engines whose SQL tufa writes. Each has a file in this folder that fills in a
// SqlDialect, and the writers read that, never the target.
//
// A pattern is SQL with these codes:
//   $1 ... $9  an argument                    $*  all the arguments
//   $N  the function's name                   $T  the result's type
//   $<  DISTINCT, if any                      $>  ORDER BY and IGNORE NULLS, if any
//   $@  FILTER and OVER, if any               $O  ORDER BY the call's order, or else its first argument
//   $/  the operator of integer division      $P  the second argument, a fraction, in percent
//   $U  the unit of time, as a string         $$  a dollar sign
//   $S  the first argument's values as an array in the call's order, for an engine whose aggregates take none
//
// A pattern keeps tufa's meaning. So it casts a result whose type in the engine would divide or overflow differently,
// and a divisor of zero gives NULL, since an engine may divide on rows that a later filter drops.
namespace tufa::core {

// The cases of an operator or a function that an engine may have to spell apart.
enum class Variant : uint8_t {
  Any,
  // By the first argument.
  OfFloating,
  OfBigInt,
  OfText,
  OfBoolean,
  OfFloatingWithDigits,  // ROUND with a second argument.
  // Engines differ on positions below 1 and counts below 0. Here all are literals, and none is so.
  WithPlainCounts,
  // Division. ByConstant is by a literal other than zero.
  OfIntegers,
  ByConstant,
  OfIntegersByConstant,
  WithoutBackslash,  // LIKE with a literal pattern that has none.
  OfDays,            // A date plus a count.
  OfDates,           // A date minus a date.
  // Casts. To an integer, a decimal rounds half away from zero, and a floating number half to even.
  DecimalToInteger,
  FloatingToInteger,
  FloatingToDecimal,
  BooleanToNumber,
  NumberToBoolean,
  TimestampToText,
  BooleanToText,
  OtherToText,
  InstantToUtc,
  UtcToInstant,
  // Aggregates.
  Ordered,     // One that takes the first value, with ORDER BY.
  OverWindow,  // Only for a row that says `unsupported`.
  Exact,       // What stands in for an estimate.
};

// Which calls a row is for.
struct SpellingCase {
  Variant variant = Variant::Any;
  std::optional<size_t> arguments = {};

  constexpr SpellingCase() = default;
  constexpr SpellingCase(Variant of) : variant(of) {}
};

constexpr SpellingCase with_arguments(size_t count) {
  SpellingCase when;
  when.arguments = count;
  return when;
}

// Text, or code that writes it from the call's types and constants. Code writes nothing for a call that it cannot say.
struct Pattern {
  std::string_view text;
  std::string (*write)(const CallArguments& call) = nullptr;

  constexpr Pattern(const char* fixed) : text(fixed) {}
  constexpr Pattern(std::string (*writer)(const CallArguments&)) : write(writer) {}
};

// For a case that differs from the general one.
inline constexpr Pattern unsupported = "";
inline constexpr Pattern own_name = "$N($<$*$>)$@";

struct CallSpelling {
  std::string_view name;  // Of an operator or a function in the JSON plan, or of a DatePart.
  Pattern pattern;
  SpellingCase when = {};
};

struct TypeSpelling {
  TypeId id;
  std::string_view name;
  bool is_sized = false;  // The precision and the scale follow the name.
};

struct Brackets {
  std::string_view before;
  std::string_view after;

  std::string around(std::string_view text) const { return format("{}{}{}", before, text, after); }
};

enum class DateAddSyntax : uint8_t {
  TimestampAdd,  // timestampadd(DAY, 1, d)
  DateAdd,       // date_add('day', 1, d)
};

enum class SemiJoinSyntax : uint8_t {
  Join,    // SEMI JOIN and ANTI JOIN.
  Exists,  // A correlated subquery.
  In,      // It has no correlated subqueries, and so only semi-joins on one equality.
};

enum class UnnestSyntax : uint8_t {
  OneArray,      // CROSS JOIN UNNEST of one array, without ordinality.
  Standard,      // The same of several, and WITH ORDINALITY.
  PosExplode,    // CROSS JOIN LATERAL posexplode of one array, which gives a position from 0 first.
  ArrayJoin,     // ARRAY JOIN of one array.
  InSelectList,  // Calls of unnest that advance together and pad the shorter arrays.
};

enum class RecursionSupport : uint8_t {
  None,
  Linear,  // The step may read its working table once, and only to filter and join its rows.
  Any,
};

// The defaults are what most engines do.
struct SqlDialect {
  Target target;
  std::string_view title;  // For messages.
  // An operator or a function is refused unless one of these two has it, or `has_all_own_names` holds.
  List<std::string_view> own_names = {};  // It is called as tufa calls it, and means the same.
  List<CallSpelling> spellings = {};
  List<const List<CallSpelling>*> more_spellings = {};  // Tables in other files.
  List<TypeSpelling> types = {};
  bool has_all_own_names = false;
  std::string_view preamble = {};                // Statements that switch off defaults that would change the result.
  std::string_view allows_distinct_counts = {};  // One that it needs for more than one in an aggregate.
  std::string_view settings = {};                // A clause after the query, which does what a preamble does.
  bool takes_options_and_hints = false;  // As tufa reads them. It cuts groups in silence unless it is told not to.

  // Types, names and literals.
  Brackets array_type = {"", " ARRAY"};
  bool has_nested_arrays = false;
  Brackets nullable_type = {};                    // Where a type by itself holds no NULL.
  bool has_null_arrays = true;                    // Otherwise an empty one takes the place of NULL.
  std::optional<std::pair<int, int>> years = {};  // The first and the last that its dates hold, if not all.
  bool has_enums = false;                         // Without them it holds the labels as text, which sort otherwise.
  char name_quote = '"';
  // After AS or a dot, any word is a name. No name is cut short, and only ASCII letters are folded.
  bool takes_any_name = false;
  bool folds_unquoted_names = false;   // To lower case, and a quoted name must match in case.
  bool substitutes_variables = false;  // It replaces ${name}, even between quotes.
  bool has_backslash_escapes = false;
  bool escapes_names = false;           // A backslash is an escape there too.
  bool needs_distinct_aliases = false;  // Each item of a select list needs one, which no other has.
  bool casts_decimal_literals = false;  // 0.1 would be a double.
  bool allows_nul_in_text = true;
  Brackets bytes_literal = {"X'", "'"};
  bool casts_double_literals = false;    // 1e0 would be a decimal.
  bool casts_temporal_literals = false;  // It has no DATE '...'.
  bool marks_whole_decimals = false;     // As DECIMAL '1': bare digits must fit a BIGINT.
  bool has_microseconds = true;
  bool ingests_times_as_numbers = false;   // A cube's times are stored as milliseconds, and its truth values as 0 or 1.
  std::string_view utc_suffix = "+00:00";  // In the literal of an instant. Empty where all timestamps are in UTC.
  std::string_view parameter_prefix = {};  // Before its number. Empty where there are no numbered parameters.

  // Expressions.
  // Works {0} out once, and then {2}, in which {1} names it. Empty where the engine has no way to.
  std::string_view let = {};
  std::string_view integer_division = "/";
  // For an engine whose own casts and arithmetic wrap or cut digits off: a pattern, or nothing for what it cannot say.
  std::string (*cast_pattern)(Type from, Type to) = nullptr;
  std::string (*arithmetic_pattern)(std::string_view symbol, Type left, Type right, Type result) = nullptr;
  bool in_skips_null = false;                // IN is false, and not NULL, where no item matches and one is NULL.
  bool spells_floating_comparisons = false;  // Its own follow IEEE 754, where NaN is not the greatest number.
  bool coalesce_is_eager = false;            // It works out all the arguments.
  bool hashes_signed_zeros = false;          // As a key, -0.0 differs from 0.0.
  bool sorts_arrays_by_key = false;          // And not by a comparison. It decides what $S stands for.
  bool rounds_wide_decimals = false;         // To 6 digits after the point, where a result needs more than 38 in all.
  std::string_view bytewise_collation = {};  // What makes text sort by its bytes, where it does not already.
  std::string_view substring_function = "substr";
  bool writes_like_as_regex = false;
  bool has_interval_arithmetic = false;
  bool only_counts_distinct = false;  // No other aggregate takes DISTINCT.
  DateAddSyntax date_add = DateAddSyntax::TimestampAdd;
  bool orders_nested_values = true;  // With a NULL inside one above any value.
  bool has_null_order = true;        // NULLS FIRST and NULLS LAST. Without them, NULL is the least value.

  // Windows.
  List<std::string_view> window_aggregates = {};  // Empty where any aggregate takes OVER.
  bool has_range_offsets = true;
  bool has_variable_offsets = true;  // In a frame.
  bool has_groups_frames = false;
  bool has_frame_exclusion = false;
  bool has_interval_frames = false;
  bool has_window_filter = false;
  bool has_ignore_nulls = true;
  bool needs_window_order = false;  // For a ranking function or a frame.
  bool ranks_without_order = true;
  bool values_follow_frame = true;  // Otherwise FIRST_VALUE and LAST_VALUE read the whole partition.

  // Queries.
  SemiJoinSyntax semi_join = SemiJoinSyntax::Exists;
  bool semi_joins_on_interval_inequality = true;
  UnnestSyntax unnest = UnnestSyntax::OneArray;
  bool has_series_in_from = false;  // generate_series(start, end, step), though no array of that name.
  bool full_join_needs_equality = false;
  bool only_inner_joins_lack_keys = false;  // Any other needs an equality between its sides.
  bool has_nested_joins = true;             // In brackets, as the right side of another.
  bool has_set_operations = true;
  RecursionSupport recursion = RecursionSupport::None;
  bool has_any_value_of_all_types = false;
  bool has_empty_group_by = false;         // GROUP BY ().
  bool omits_empty_grouping_set = false;   // Over no rows, it leaves out that set's row.
  bool empty_set_needs_aggregate = false;  // It leaves out that set's row unless an aggregate is read.
  bool materializes_with = false;          // WITH ... AS MATERIALIZED runs its query once.
  bool offset_is_a_fence = false;          // Its optimizer moves no condition below an OFFSET.
  bool has_table_functions = false;        // As f(x) in FROM, which may be LATERAL.
  bool fences_row_numbers = false;         // A filter on one must be kept from its window. See SqlWriter::fence.
  bool offset_precedes_limit = false;
  bool has_64_bit_limits = false;

  // Statements that write.
  bool has_writes = false;  // INSERT INTO and CREATE TABLE AS, with no clause of its own.
  bool replaces_tables = false;
  bool has_temporary_tables = false;
  bool insert_sees_own_rows = false;  // A later branch of a UNION ALL reads what an earlier one has inserted.
};

extern const SqlDialect duckdb_dialect, spark_dialect, trino_dialect, postgres_dialect, druid_dialect, pinot_dialect,
    clickhouse_dialect;

const SqlDialect& dialect_of(Target target);

// A row for the variant wins over one for the number of arguments, and that over a general one. Null where the engine
// cannot say it.
const Pattern* find_pattern(const SqlDialect& dialect, std::string_view name, size_t arguments,
                            Variant variant = Variant::Any);

// Empty where the engine has no such type.
std::string type_name_in(const SqlDialect& dialect, Type type);

// In the engine's own quotes.
std::string quoted_name(const SqlDialect& dialect, std::string_view name);
// The name of a stored table or column, as the engine keeps it.
std::string_view stored_name(const SqlDialect& dialect, const Name& name);

[[noreturn]] void refuse_in(const SqlDialect& dialect, std::string_view what, std::string_view hint = {});

// For messages.
std::string_view describe(Variant variant);

}  // namespace tufa::core
