#pragma once

#include <tufa/physical.h>

// The JSON fields of each struct, in the order in which they are written. Reading and writing both go by these.
namespace tufa::physical {

// Calls `field(name, member)` for each, on a T that may be const.
template <class T, class Field>
void for_each_field(T& it, Field&& field) {
  using Plain = std::remove_const_t<T>;
#define TUFA_FIELDS(Struct, ...) \
  if constexpr (std::is_same_v<Plain, Struct>) (__VA_ARGS__)
#define F(name, member) field(name, it.member)
  // clang-format off
  TUFA_FIELDS(Expression, F("column", column), F("parameter", parameter), F("literal", literal), F("call", call),
              F("args", args), F("type", type));
  TUFA_FIELDS(Column, F("name", name), F("type", type), F("nullable", nullable));
  TUFA_FIELDS(SortKey, F("value", value), F("descending", descending), F("nullsFirst", nulls_first));
  TUFA_FIELDS(Sketch, F("size", size), F("threshold", threshold), F("expectedError", expected_error),
              F("errorKind", error_kind));
  TUFA_FIELDS(Frame, F("unit", unit), F("start", start), F("startOffset", start_offset), F("end", end),
              F("endOffset", end_offset), F("exclude", exclude));
  TUFA_FIELDS(Call, F("function", function), F("name", name), F("type", type), F("args", args),
              F("distinct", distinct), F("filter", filter), F("withinGroup", within_group), F("params", params),
              F("intermediate", intermediate), F("sketch", sketch), F("maxValueBytes", max_value_bytes),
              F("ignoreNulls", ignore_nulls), F("orderBy", order_by), F("frame", frame));
  TUFA_FIELDS(Scan, F("table", table), F("columns", columns), F("filter", filter), F("limit", limit));
  TUFA_FIELDS(Values, F("columns", columns), F("rows", rows));
  TUFA_FIELDS(Receive, F("stage", stage), F("name", name));
  TUFA_FIELDS(Filter, F("condition", condition));
  TUFA_FIELDS(Project::Item, F("name", name), F("value", value));
  TUFA_FIELDS(Project, F("columns", columns));
  TUFA_FIELDS(Aggregate::Memory, F("bounded", bounded), F("groups", groups), F("bytesPerGroup", bytes_per_group),
              F("bytes", bytes), F("maxKeyBytes", max_key_bytes));
  TUFA_FIELDS(Aggregate, F("mode", mode), F("keys", keys), F("groupingSets", grouping_sets), F("calls", calls),
              F("memory", memory));
  TUFA_FIELDS(Window, F("partitionBy", partition_by), F("calls", calls));
  TUFA_FIELDS(Sort, F("keys", keys), F("limit", limit), F("offset", offset));
  TUFA_FIELDS(Unnest, F("arrays", arrays), F("ordinality", ordinality));
  TUFA_FIELDS(Join::Key, F("left", left), F("right", right), F("nullsMatch", nulls_match));
  TUFA_FIELDS(Join, F("type", type), F("keys", keys), F("condition", condition));
  TUFA_FIELDS(SetOp, F("type", type), F("all", all), F("columns", columns), F("sources", sources));
  TUFA_FIELDS(Node, F("op", op), F("inputs", inputs),
              std::visit([&](auto& op) { for_each_field(op, field); }, it.op), F("hints", hints));
  TUFA_FIELDS(Stage::Input, F("stage", stage), F("name", name), F("distribution", distribution), F("keys", keys));
  TUFA_FIELDS(Stage, F("id", id), F("parallel", parallel), F("inputs", inputs), F("schema", schema), F("root", root),
              F("estimatedRows", estimated_rows), F("sql", sql), F("accumulatorSql", accumulator_sql));
  TUFA_FIELDS(Approximation, F("original", original), F("function", function), F("level", level),
              F("threshold", threshold), F("expectedError", expected_error), F("errorKind", error_kind));
  TUFA_FIELDS(Memory::Blame, F("call", call), F("remedy", remedy));
  TUFA_FIELDS(Memory, F("bounded", bounded), F("bytes", bytes), F("unbounded", unbounded),
              F("numGroupsLimit", num_groups_limit), F("errorOnNumGroupsLimit", error_on_num_groups_limit),
              F("maxValueBytes", max_value_bytes), F("maxAggregationBytes", max_aggregation_bytes));
  TUFA_FIELDS(Option, F("name", name), F("value", value));
  TUFA_FIELDS(Plan, F("version", version), F("resultSchema", result_schema), F("parameters", parameters),
              F("approximateFunctionApplied", approximate_function_applied), F("approximations", approximations),
              F("memory", memory), F("warnings", warnings), F("options", options), F("stages", stages));
  // clang-format on
#undef F
#undef TUFA_FIELDS
}

}  // namespace tufa::physical
