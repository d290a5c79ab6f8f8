#pragma once

#include <cstdint>

// The numbers of Substrait's fields and enumerators, old and new. A number is never used again for another field.
namespace tufa::core::substrait::pb {

// Of a message that has one field, or one that matters.
inline constexpr uint32_t first = 1;

// clang-format off
namespace plan { inline constexpr uint32_t extension_uris = 1, extensions = 2, relations = 3,
    advanced_extensions = 4, expected_type_urls = 5, version = 6, extension_urns = 8, execution_behavior = 10; }
namespace version { inline constexpr uint32_t minor_number = 2, producer = 5; }
// SimpleExtensionURI and SimpleExtensionURN
namespace extension_file { inline constexpr uint32_t anchor = 1, name = 2; }
// SimpleExtensionDeclaration
namespace declaration { inline constexpr uint32_t type = 1, type_variation = 2, function = 3; }
// Each of those three
namespace declared { inline constexpr uint32_t uri = 1, anchor = 2, name = 3, urn = 4; }
// AdvancedExtension
namespace advanced { inline constexpr uint32_t enhancement = 2; }
namespace plan_rel { inline constexpr uint32_t rel = 1, root = 2; }
// RelRoot
namespace root { inline constexpr uint32_t input = 1, names = 2; }
namespace rel { inline constexpr uint32_t read = 1, filter = 2, fetch = 3, aggregate = 4, sort = 5, join = 6,
    project = 7, set = 8, extension_single = 9, extension_multi = 10, extension_leaf = 11, cross = 12,
    hash_join = 13, merge_join = 14, exchange = 15, expand = 16, window = 17, nested_loop_join = 18, write = 19,
    ddl = 20, reference = 21, update = 22, top_n = 23, lateral_join = 24; }
// What most relations have
namespace any_rel { inline constexpr uint32_t common = 1, input = 2, right = 3, advanced_extension = 10; }
// RelCommon
namespace common { inline constexpr uint32_t direct = 1, emit = 2, hint = 3, advanced_extension = 4, rel_anchor = 5; }
// ReadRel
namespace read { inline constexpr uint32_t base_schema = 2, filter = 3, projection = 4, virtual_table = 5,
    local_files = 6, named_table = 7, extension_table = 8, iceberg_table = 9, best_effort_filter = 11; }
namespace named_struct { inline constexpr uint32_t names = 1, types = 2; }
namespace virtual_table { inline constexpr uint32_t values = 1, expressions = 2; }
// FilterRel
namespace filter { inline constexpr uint32_t condition = 3; }
// ProjectRel
namespace project { inline constexpr uint32_t expressions = 3; }
// FetchRel
namespace fetch { inline constexpr uint32_t offset = 3, count = 4, offset_expr = 5, count_expr = 6; }
// SortRel and TopNRel
namespace sort { inline constexpr uint32_t sorts = 3, offset = 4, count = 5, mode = 6, advanced_extension = 7; }
namespace sort_field { inline constexpr uint32_t expr = 1, direction = 2; }
// JoinRel and LateralJoinRel
namespace join { inline constexpr uint32_t expression = 4, post_join_filter = 5, type = 6; }
// NestedLoopJoinRel
namespace loop_join { inline constexpr uint32_t type = 5; }
// HashJoinRel and MergeJoinRel
namespace keyed_join { inline constexpr uint32_t left_keys = 4, right_keys = 5, post_join_filter = 6, type = 7,
    keys = 8, build_input = 9, merge_residual = 9, hash_residual = 11; }
// ComparisonJoinKey
namespace join_key { inline constexpr uint32_t left = 1, right = 2, comparison = 3; }
// SetRel
namespace set { inline constexpr uint32_t inputs = 2, op = 3; }
// AggregateRel
namespace aggregate { inline constexpr uint32_t groupings = 3, measures = 4, grouping_expressions = 5; }
namespace grouping { inline constexpr uint32_t expressions = 1, references = 2; }
namespace measure { inline constexpr uint32_t function = 1, filter = 2; }
// ConsistentPartitionWindowRel
namespace window { inline constexpr uint32_t functions = 3, partitions = 4, sorts = 5; }
// ExchangeRel
namespace exchange { inline constexpr uint32_t partition_count = 3, targets = 4, by_fields = 5, single_target = 6,
    round_robin = 8; }
namespace expression { inline constexpr uint32_t literal = 1, selection = 2, scalar_function = 3,
    window_function = 5, if_then = 6, switch_on = 7, singular_or_list = 8, multi_or_list = 9, cast = 11,
    subquery = 12, nested = 13, dynamic_parameter = 14, lambda = 15; }
// FieldReference
namespace selection { inline constexpr uint32_t direct = 1, expression = 3, root = 4, outer = 5; }
// OuterReference
namespace outer { inline constexpr uint32_t steps_out = 1, rel_reference = 2; }
// ReferenceSegment
namespace segment { inline constexpr uint32_t struct_field = 2, list_element = 3; }
// Each kind of segment
namespace step { inline constexpr uint32_t position = 1, child = 2; }
namespace scalar_function { inline constexpr uint32_t reference = 1, output_type = 3, arguments = 4, options = 5; }
namespace aggregate_function { inline constexpr uint32_t reference = 1, sorts = 3, phase = 4, output_type = 5,
    invocation = 6, arguments = 7, options = 8; }
namespace window_function { inline constexpr uint32_t reference = 1, partitions = 2, sorts = 3, upper_bound = 4,
    lower_bound = 5, phase = 6, output_type = 7, arguments = 9, invocation = 10, options = 11, bounds_type = 12; }
namespace bound { inline constexpr uint32_t preceding = 1, following = 2, current_row = 3, unbounded = 4; }
// Preceding and Following
namespace distance { inline constexpr uint32_t offset = 1, offset_expr = 2; }
// FunctionArgument
namespace argument { inline constexpr uint32_t word = 1, type = 2, value = 3; }
// FunctionOption
namespace option { inline constexpr uint32_t name = 1, preference = 2; }
// IfThen and SwitchExpression
namespace if_then { inline constexpr uint32_t clauses = 1, otherwise = 2, match = 3; }
// IfClause and IfValue
namespace clause { inline constexpr uint32_t condition = 1, result = 2; }
// SingularOrList and MultiOrList
namespace or_list { inline constexpr uint32_t value = 1, options = 2; }
namespace cast { inline constexpr uint32_t type = 1, input = 2, failure_behavior = 3; }
namespace nested { inline constexpr uint32_t nullable = 1, type_variation = 2, row = 3, list = 4; }
// DynamicParameter
namespace parameter { inline constexpr uint32_t type = 1, reference = 2; }
namespace subquery { inline constexpr uint32_t scalar = 1, in_predicate = 2, set_predicate = 3, set_comparison = 4; }
namespace in_predicate { inline constexpr uint32_t needles = 1, haystack = 2; }
namespace set_predicate { inline constexpr uint32_t op = 1, tuples = 2; }
namespace set_comparison { inline constexpr uint32_t reduction = 1, comparison = 2, left = 3, right = 4; }
// The alternatives that Type and Literal number alike
namespace kind { inline constexpr uint32_t boolean = 1, i8 = 2, i16 = 3, i32 = 5, i64 = 7, fp32 = 10, fp64 = 11,
    string = 12, binary = 13, timestamp = 14, date = 16, time = 17, interval_year = 19, interval_day = 20,
    fixed_char = 21, varchar = 22, fixed_binary = 23, decimal = 24, row = 25; }
namespace type { inline constexpr uint32_t list = 27, map = 28, timestamp_tz = 29, user_defined = 30, uuid = 32,
    precision_timestamp = 33, precision_timestamp_tz = 34, interval_compound = 35, precision_time = 36; }
namespace literal { inline constexpr uint32_t timestamp_tz = 27, uuid = 28, null = 29, list = 30, empty_list = 31,
    precision_timestamp = 34, precision_timestamp_tz = 35, interval_compound = 36, precision_time = 37,
    nullable = 50, type_variation = 51; }
// Type.Decimal
namespace decimal_type { inline constexpr uint32_t scale = 1, precision = 2; }
// Literal.Decimal
namespace decimal { inline constexpr uint32_t value = 1, precision = 2, scale = 3; }
// PrecisionTime and PrecisionTimestamp
namespace instant { inline constexpr uint32_t precision = 1, value = 2; }
// IntervalYearToMonth
namespace months { inline constexpr uint32_t years = 1, months = 2; }
// IntervalDayToSecond
namespace days { inline constexpr uint32_t days = 1, seconds = 2, microseconds = 3, precision = 4, subseconds = 5; }
// IntervalCompound
namespace interval { inline constexpr uint32_t months = 1, days = 2; }
// clang-format on

enum Nullability : uint8_t { Nullable = 1, Required = 2 };
enum Direction : uint8_t { AscendingNullsFirst = 1, AscendingNullsLast, DescendingNullsFirst, DescendingNullsLast };
enum Phase : uint8_t { InitialToIntermediate = 1, InitialToResult = 3, IntermediateToResult = 4 };
enum Invocation : uint8_t { AllValues = 1, DistinctValues = 2 };
enum BoundsType : uint8_t { Rows = 1, Range = 2 };
enum Predicate : uint8_t { Exists = 1 };
enum Reduction : uint8_t { Any = 1, All = 2 };
enum VariableEvaluation : uint8_t { PerPlan = 1 };
enum KeyComparison : uint8_t { KeysEqual = 1, KeysNotDistinct = 2 };
enum FailureBehavior : uint8_t { ReturnNull = 1, ThrowException = 2 };

// As JoinRel numbers them.
enum class JoinType : uint8_t {
  Inner = 1,
  Outer,
  Left,
  Right,
  LeftSemi,
  LeftAnti,
  LeftSingle,
  RightSemi,
  RightAnti,
  RightSingle,
  LeftMark,
  RightMark,
};

enum class SetOp : uint8_t {
  MinusPrimary = 1,
  MinusMultiset,
  IntersectionPrimary,
  IntersectionMultiset,
  UnionDistinct,
  UnionAll,
  MinusPrimaryAll,
  IntersectionMultisetAll,
};

}  // namespace tufa::core::substrait::pb
