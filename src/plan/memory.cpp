#include "plan/memory.h"

#include <algorithm>

#include "plan/text_lengths.h"
#include "plan/traverse.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

constexpr int64_t no_bound = INT64_MAX;
// A hash table's slot, hash and spare capacity, for each entry.
constexpr int64_t entry_overhead = 16;
// The pointer and length of anything whose size varies.
constexpr int64_t header = 16;

// Both saturate at no_bound.
int64_t plus(int64_t a, int64_t b) { return __builtin_add_overflow(a, b, &a) ? no_bound : a; }
int64_t times(int64_t a, int64_t b) { return __builtin_mul_overflow(a, b, &a) ? no_bound : a; }

int64_t fixed_bytes(Type type) {
  if (type.is_array()) return header;
  switch (type.id) {
    case TypeId::Map:
    case TypeId::Json:
    case TypeId::Enum:
    case TypeId::Opaque:
    case TypeId::Varchar:
    case TypeId::Varbinary: return header;
    case TypeId::Decimal: return type.precision > 18 ? 16 : 8;
    case TypeId::Uuid:
    case TypeId::Interval: return 16;
    case TypeId::Row: {
      int64_t bytes = 0;
      for (const Field& field : type.fields()) bytes += fixed_bytes(field.type);
      return bytes;
    }
    default: return 8;
  }
}

// A value that an aggregate holds. `source` gives that value, or an array of which it is an item.
struct KeptValue {
  Type type;
  const Expr* source;  // Null for a field of a row.
};

// What comes on top of fixed_bytes.
int64_t varying_bytes(KeptValue value, TextLengths& lengths, const Options& options) {
  const Type type = value.type;
  if (type.is_array() || type.is(TypeId::Map) || type.is(TypeId::Json) || type.is(TypeId::Opaque))
    return options.value_bytes;
  // An engine may hold an enum's value as its label.
  if (!type.labels().empty())
    return static_cast<int64_t>(
        std::ranges::max(type.labels(), {}, [](const Field& label) { return label.name.size(); }).name.size());
  if (type.is(TypeId::Row)) {
    int64_t bytes = 0;
    for (const Field& field : type.fields())
      bytes = plus(bytes, varying_bytes({field.type, nullptr}, lengths, options));
    return bytes;
  }
  if (!type.is(TypeId::Varchar) && !type.is(TypeId::Varbinary)) return 0;
  const std::optional<int64_t> length = type.length > 0           ? std::optional<int64_t>(type.length)
                                        : value.source != nullptr ? lengths.longest(*value.source)
                                                                  : std::nullopt;
  return length ? std::max<int64_t>(*length, 1) * (type.is(TypeId::Varchar) ? 4 : 1) : options.value_bytes;
}

bool takes_items(const Call& call) {
  return !call.args.empty() && call.args[0]->type.is_array() && call.function->intermediate.type != nullptr &&
         !call.function->takes_first_value && !call.distinct;
}

// Visits a call's fixed state, or else what it keeps of each row or item.
void for_each_kept(const Call& call, const Query& query, FunctionRef<void(KeptValue)> visit) {
  const Intermediate& state = intermediate_of(call);
  const Expr* first = call.args.empty() ? nullptr : call.args[0];
  const Type argument = first == nullptr ? Type() : first->type;
  if (state.growth == Growth::Sketch) return;
  if (state.growth == Growth::Fixed) {
    if (call.function->declaration != nullptr) return;
    const Type result = query.column(call.output).type;
    const Type kept = call.function->compares_values ? call.args.back()->type : argument;
    return visit({state.type == nullptr ? result : state.type(kept, result), query.reference(call.output)});
  }
  visit({takes_items(call) ? argument.element() : argument, first});
  // A separator, or a key to compare by.
  const bool keeps_others = call.function->order_matters || call.function->compares_values;
  for (const Expr* other : keeps_others ? call.args.subspan(1) : Exprs()) visit({other->type, other});
  for (const SortKey& key : call.order) visit({key.value->type, key.value});
}

int64_t bytes_noted(const Vec<int64_t>& by_column, ColumnId column) {
  return column < by_column.size() ? by_column[column] : 0;
}

// How many values the type has, counting NULL.
int64_t possible_values(Type type) {
  return type.is(TypeId::Boolean) ? 3 : type.is(TypeId::TinyInt) ? 257 : type.is(TypeId::SmallInt) ? 65'537 : no_bound;
}

int64_t most_rows(const Node& node, Query& query);

int64_t most_groups(const Aggregate& aggregate, int64_t input_rows, const Query& query) {
  const auto groups_of = [&](Columns keys) {
    int64_t groups = 1;
    for (const ColumnId key : keys) groups = times(groups, possible_values(query.column(key).type));
    return keys.empty() ? 1 : std::min(groups, input_rows);
  };
  int64_t groups = aggregate.sets.empty() ? groups_of(aggregate.keys) : 0;
  for (const ColumnSet& set : aggregate.sets) groups = plus(groups, groups_of(set.list()));
  return groups;
}

int64_t most_joined_rows(const Join& join, Query& query) {
  const int64_t left = most_rows(*join.left(), query);
  if (left == no_bound || !yields_right_columns(join.type)) return left;
  const int64_t right = most_rows(*join.right(), query);
  if (join.type == JoinType::Inner) return times(left, right);
  return plus(times(left, std::max<int64_t>(right, 1)), join.type == JoinType::Full ? right : 0);
}

// A table's statistics prove nothing: it may have grown.
int64_t most_rows(const Node& node, Query& query) {
  if ((node.kinds & mask_of(Kind::Values, Kind::Sort, Kind::Aggregate, Kind::ConnectorScan)) == 0) return no_bound;
  Workspace::check_stack();
  switch (node.kind) {
    case Kind::Values: return static_cast<int64_t>(node.to<Values>().rows.size());
    case Kind::Scan:
    case Kind::SharedScan:
    case Kind::Receive:
    case Kind::Unnest:
    case Kind::Recursion:
    case Kind::Custom:
    case Kind::WorkingScan:
    case Kind::Apply: return no_bound;
    case Kind::Barrier: return most_rows(*node.input(), query);
    case Kind::ConnectorScan: return most_rows(*node.to<ConnectorScan>().pushed, query);
    case Kind::Join: return most_joined_rows(node.to<Join>(), query);
    case Kind::Aggregate:
      return node.to<Aggregate>().partial ? no_bound : proven_bounds(node.to<Aggregate>(), query).groups;
    case Kind::Sort: {
      const Expr* limit = node.to<Sort>().limit;
      if (limit == nullptr || limit->op != Op::Literal || node.to<Sort>().partial)
        return most_rows(*node.input(), query);
      const auto count = static_cast<int64_t>(query.literals.pin(limit->id, "its value, which bounds memory").exact);
      return std::clamp<int64_t>(count, 0, most_rows(*node.input(), query));
    }
    case Kind::SetOp: {
      int64_t rows = 0;
      for (const Node* input :
           node.inputs.first(node.to<SetOp>().type == SetOp::Type::Union ? node.inputs.size() : 1)) {
        if (rows != no_bound) rows = plus(rows, most_rows(*input, query));
      }
      return rows;
    }
    case Kind::Filter:
    case Kind::Project:
    case Kind::Window: break;
  }
  return most_rows(*node.input(), query);
}

List<Call> unsplit_calls_of(const Node& node) {
  return node.kind == Kind::Aggregate ? node.to<Aggregate>().unsplit_calls() : calls_of(node);
}

struct CallMemory {
  int64_t per_group;          // Or no_bound.
  int64_t per_input_row = 0;  // Where it is also bounded by the rows that it sees.
};

CallMemory memory_of(const Call& call, const Query& query, std::optional<int64_t> threshold) {
  const Options& options = query.options;
  const Function* replacement = threshold ? bounded_form_of(call) : nullptr;
  const Intermediate& state = replacement != nullptr ? replacement->intermediate : intermediate_of(call);
  Tuning tuning = replacement != nullptr ? tuning_for(*replacement, options) : call.tuning;
  if (threshold) tuning.threshold = *threshold;
  int64_t each = max_value_bytes(call, query);
  for_each_kept(call, query, [&](KeptValue kept) { each = plus(each, fixed_bytes(kept.type)); });
  if (state.growth == Growth::Fixed)
    return {call.function->declaration != nullptr ? call.function->declaration->state_bytes : each};
  if (state.growth == Growth::Sketch && state.sketch == nullptr) return {no_bound};
  if (state.growth == Growth::Sketch) return {state.sketch->bytes(tuning.size)};

  const Type argument = call.args.empty() ? Type() : call.args[0]->type;
  const Type value = takes_items(call) ? argument.element() : argument;
  // A value that is too large for a slot of the set is kept behind a pointer.
  if (state.growth == Growth::DistinctValues && each == 16) each += header;
  // A list doubles as it grows.
  each = state.growth == Growth::AllValues ? times(each, 2) : plus(each, entry_overhead);
  int64_t values = state.growth == Growth::DistinctValues ? possible_values(value) : no_bound;
  if (state.sketch == nullptr || tuning.threshold == 0)
    return {plus(accumulator_bytes, times(values, each)), takes_items(call) ? 0 : each};
  // The value that passes the threshold is held too, and so is the sketch that they are poured into.
  values = std::min(values, tuning.threshold + 1);
  return {plus(state.sketch->bytes(tuning.size), times(values, each))};
}

int64_t largest_threshold_within(int64_t budget, const Query& query) {
  int64_t low = 0;
  for (int64_t high = INT32_MAX; low < high;) {
    const int64_t middle = (low + high + 1) / 2;
    if (memory_of(query, middle).bytes <= budget) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

}  // namespace

const Intermediate& intermediate_of(const Call& call) {
  static constexpr Intermediate whole_group{.growth = Growth::AllValues};
  const Intermediate& own = call.function->intermediate;
  // To put values in order, an engine may hold them all.
  if (!call.order.empty() && own.growth == Growth::Fixed) return whole_group;
  if (!call.distinct) return own;
  return call.args.size() == 1 && own.growth == Growth::Fixed && call.function->declaration == nullptr
             ? builtins::value_set
             : whole_group;
}

const Function* bounded_form_of(const Call& call) {
  if (!std::ranges::all_of(call.args, is_hashable, &Expr::type)) return nullptr;
  if (!call.distinct) return call.function->bounded_form.empty() ? nullptr : &builtin(call.function->bounded_form);
  // Given an array, the SMART form would count its items, not arrays.
  if (!call.function->counts_values || call.args[0]->type.is_nested()) return nullptr;
  return &builtin(builtin("DISTINCTCOUNT").bounded_form);
}

std::string_view params_for(const Function& bounded_form, const Options& options) {
  return bounded_form.intermediate.growth == Growth::DistinctValues ? options.distinct_count_params
                                                                    : options.percentile_params;
}

Tuning tuning_for(const Function& bounded_form, const Options& options) {
  return parse_tuning(params_for(bounded_form, options), *bounded_form.intermediate.sketch,
                      bounded_form.intermediate.tuning, {});
}

ProvenBounds proven_bounds(const Aggregate& aggregate, Query& query) {
  const auto is_fixed = [](const Call& call) { return intermediate_of(call).growth == Growth::Fixed; };
  // The input's rows do not matter here. Bounding them would tie the cached plan to the value of a LIMIT below.
  if (aggregate.keys.empty() && std::ranges::all_of(aggregate.calls, is_fixed)) return {no_bound, 1};
  const int64_t rows = most_rows(*aggregate.input(), query);
  return {times(rows, std::max<int64_t>(static_cast<int64_t>(aggregate.sets.size()), 1)),
          most_groups(aggregate, rows, query)};
}

void bound_value_sizes(Query& query) {
  TextLengths lengths(query);
  const auto note = [&](Vec<int64_t>& by_column, ColumnId column, int64_t bytes) {
    if (bytes == 0) return;
    by_column.resize(query.column_count(), 0);
    by_column[column] = bytes;
  };
  const auto note_node = [&](const Node& node) {
    for (const ColumnId key : node.kind == Kind::Aggregate ? node.to<Aggregate>().keys : Columns())
      note(query.staged->key_bytes, key,
           varying_bytes({query.column(key).type, query.reference(key)}, lengths, query.options));
    // A FINAL keeps what its LEAF does.
    if (node.kind == Kind::Aggregate && node.to<Aggregate>().mode == Aggregate::Mode::Final) return;
    for (const Call& call : unsplit_calls_of(node)) {
      if (call.function->kind != Function::Kind::Aggregate) continue;
      int64_t bytes = 0;
      for_each_kept(call, query,
                    [&](KeptValue kept) { bytes = plus(bytes, varying_bytes(kept, lengths, query.options)); });
      note(query.staged->kept_bytes, call.output, bytes);
    }
  };
  for (const Stage* stage : query.stages())
    for_each_node(*stage->root, mask_of(Kind::Aggregate, Kind::Window), note_node);
}

int64_t max_value_bytes(const Call& call, const Query& query) {
  return bytes_noted(query.staged->kept_bytes, call.output);
}

NodeMemory memory_of(const Node& node, const Query& query, std::optional<int64_t> threshold) {
  const auto* aggregate = node.as<Aggregate>();
  // A window has the state of one frame at a time.
  const ProvenBounds bounds = aggregate != nullptr ? aggregate->bounds : ProvenBounds{no_bound, 1};
  NodeMemory memory{std::min(bounds.groups, query.options.groups_limit), 0, 0};
  if (aggregate != nullptr && !aggregate->keys.empty()) memory.bytes_per_group = entry_overhead;
  for (const ColumnId key : aggregate != nullptr ? aggregate->keys : Columns()) {
    memory.bytes_per_group = plus(memory.bytes_per_group, fixed_bytes(query.column(key).type));
    memory.max_key_bytes = plus(memory.max_key_bytes, bytes_noted(query.staged->key_bytes, key));
  }
  memory.bytes_per_group = plus(memory.bytes_per_group, memory.max_key_bytes);
  // A FINAL holds the same kind of state as its LEAF.
  for (const Call& call : unsplit_calls_of(node)) {
    if (call.function->kind != Function::Kind::Aggregate) continue;
    const CallMemory state =
        memory_of(call, query, aggregate != nullptr || call.tuning.threshold > 0 ? threshold : std::nullopt);
    const int64_t by_rows = state.per_input_row > 0 ? times(bounds.rows, state.per_input_row) : no_bound;
    if (by_rows != no_bound && by_rows < times(memory.groups, state.per_group)) {
      memory.bytes_per_group = plus(memory.bytes_per_group, accumulator_bytes);
      memory.bytes = plus(memory.bytes, by_rows);
    } else if (state.per_group != no_bound) {
      memory.bytes_per_group = plus(memory.bytes_per_group, state.per_group);
    } else if (memory.groups > 0) {
      memory.unbounded_calls.push_back(&call);
    }
  }
  memory.bytes = plus(memory.bytes, times(memory.groups, memory.bytes_per_group));
  return memory;
}

// All stages may run at once on one worker.
PlanMemory memory_of(const Query& query, std::optional<int64_t> threshold) {
  PlanMemory total;
  for (const Stage* stage : query.stages()) {
    for_each_node(*stage->root, mask_of(Kind::Aggregate, Kind::Window), [&](const Node& node) {
      const NodeMemory memory = memory_of(node, query, threshold);
      total.bytes = plus(total.bytes, memory.bytes);
      if (node.kind == Kind::Window || node.to<Aggregate>().mode != Aggregate::Mode::Final)
        total.unbounded_calls.append(memory.unbounded_calls.list());
    });
    for_each_node(*stage->root, mask_of(Kind::Custom), [&](const Node& node) {
      const CustomTraits& traits = *node.to<Custom>().traits;
      total.bytes = plus(total.bytes, traits.memory_bytes.value_or(0));
      if (!traits.memory_bytes) total.unbounded_operator = traits.name;
    });
  }
  return total;
}

std::string remedy_for(const Call& call, const Query& query) {
  if (call.function->declaration != nullptr && !call.distinct) return "declare the size of its state";
  if (call.function->intermediate.sketch != nullptr) return "give it a threshold above 0";
  const Function* bounded = bounded_form_of(call);
  if (bounded == nullptr) {
    const Function& function = *call.function;
    const bool is_quantile = function.measures == Estimate::Quantile || function.is_exact_quantile;
    if (is_quantile && call.args[0]->type.element().is_number()) return "use APPROX_PERCENTILE";
    if (function.measures == Estimate::DistinctCount) return "use APPROX_COUNT_DISTINCT";
    if (function.takes_first_value && call.args.size() == 1 && call.order.size() == 1)
      return "use ARG_MIN or ARG_MAX, if the rows with a NULL can be skipped";
    return "it has no bounded form: limit its input, or set maxAggregationBytes";
  }
  const std::string_view by_name =
      bounded->intermediate.growth == Growth::DistinctValues ? "APPROX_COUNT_DISTINCT" : "APPROX_PERCENTILE";
  // If the approximate rewrite is on already, it has left this call exact, so suggesting it would not help.
  return format("{}use {}", query.options.use_approximate_function ? "" : "SET useApproximateFunction = true, or ",
                by_name);
}

void require_bounded_memory(const Query& query) {
  const PlanMemory memory = memory_of(query);
  if (!memory.unbounded_operator.empty())
    fail(Code::MemoryBound, {0, 0}, format("{} keeps values without bound", memory.unbounded_operator),
         remedy_for_operators);
  const int64_t budget = query.options.aggregation_bytes;
  if (memory.unbounded_calls.empty() && (budget == 0 || memory.bytes <= budget)) return;
  std::string hint = memory.unbounded_calls.empty() ? "" : remedy_for(*memory.unbounded_calls[0], query);
  if (const PlanMemory least = memory_of(query, 1); budget > 0 && least.unbounded_calls.empty()) {
    if (!hint.empty()) hint += "; ";
    hint += least.bytes <= budget
                ? format("the largest threshold that fits is {}", largest_threshold_within(budget, query))
                : "no threshold fits: lower numGroupsLimit, maxValueBytes or the sketches' sizes";
  }
  if (memory.unbounded_calls.empty()) {
    fail(Code::MemoryBound, {0, 0},
         format("aggregation may take {} bytes on a worker, over the budget of {}", memory.bytes, budget), hint);
  }
  const Call& call = *memory.unbounded_calls[0];
  fail(Code::MemoryBound, call.span.known() ? call.span : Span{0, 0},
       format("{}{} keeps values without bound", call.function->name, call.distinct ? "(DISTINCT)" : ""), hint);
}

}  // namespace tufa::core
