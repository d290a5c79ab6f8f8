#include <array>
#include <set>

#include "substrait/reader.h"

// Aggregates and windows.
namespace tufa::core::substrait {
namespace {

constexpr std::string_view calls_of_the_same_name =
    "count sum avg min max any_value bool_and bool_or bit_and bit_or bit_xor product corr string_agg "
    "approx_count_distinct "
    "stddev stddev_pop stddev_samp var_pop var_samp covar_pop covar_samp array_agg grouping "
    "row_number rank dense_rank percent_rank cume_dist ntile first_value last_value nth_value lag lead";

constexpr auto renamed_calls = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"sum0", "SUM"},
    {"var", "VAR_SAMP"},
    {"approx_distinct", "APPROX_COUNT_DISTINCT"},
});

}  // namespace

FunctionCall Reader::to_call(const Invoked& call, int64_t phase, int64_t invocation,
                             std::vector<Ordering> order) const {
  // tufa splits an aggregate itself, and cannot know what another planner's intermediate values are.
  if (phase != 0 && phase != pb::InitialToResult) call.refuse_it(" in a phase other than INITIAL_TO_RESULT");
  if (invocation < 0 || invocation > pb::DistinctValues) call.refuse_it(format(" with the invocation {}", invocation));
  FunctionCall made{.function = call.function->name,
                    .args = call.args,
                    .distinct = invocation == pb::DistinctValues,
                    .order = std::move(order)};
  const std::string& name = call.function->name;
  const auto* renamed = std::ranges::find(renamed_calls, name, &std::pair<std::string_view, std::string_view>::first);
  if (call.function->origin == Origin::Unknown) {
    require_declared_by_engine(call);
    return made;
  }
  if (call.function->origin == Origin::Tufa) {
    // Its order has the value too.
    const List<const Function*> found = handles_.query().catalog->functions_named(name);
    if (!found.empty() && found[0]->is_ordered_set && !made.args.empty()) made.args.erase(made.args.begin());
  } else if (name == "std_dev" || name == "variance") {
    made.function = std::string(name == "std_dev" ? "STDDEV" : "VAR") +
                    (call.asks_for("distribution", "POPULATION") ? "_POP" : "_SAMP");
  } else if (name == "median" && call.words == std::vector<std::string>{"EXACT"}) {
    made.function = name;
  } else if (renamed != renamed_calls.end()) {
    made.function = renamed->second;
  } else if (!has_word(calls_of_the_same_name, name) || !call.words.empty()) {
    require_declared_by_engine(call);
  }
  return made;
}

Expression Reader::finish_call(const Expression& column, const Invoked& call) {
  return as_declared(
      call.function->name == "sum0" ? builder_.call("COALESCE", {column, builder_.literal(int64_t{0})}) : column, call);
}

// Older plans list each grouping's expressions, newer ones refer to one list, and some do both.
Reader::Groupings Reader::read_groupings(const Fields& rel, Rows& input) {
  constexpr int64_t first_without_own_expressions = 88;
  // DataFusion repeats a key in the one list, but not in its result.
  const List<std::string_view> listed = is_from_datafusion_ && version_ < first_without_own_expressions
                                            ? List<std::string_view>()
                                            : rel.all_bytes(pb::aggregate::grouping_expressions);
  std::map<std::string_view, size_t> places;
  Groupings groupings;
  for (const std::string_view key : listed) groupings.keys.push_back(read_expression(Fields(key), input));
  for (const Fields& grouping : rel.messages(pb::aggregate::groupings)) {
    std::vector<size_t>& set = groupings.sets.emplace_back();
    const bool refers = !listed.empty() || grouping.all_bytes(pb::grouping::expressions).empty();
    for (const int64_t place : refers ? grouping.numbers(pb::grouping::references) : List<int64_t>()) {
      if (place < 0 || std::cmp_greater_equal(place, listed.size())) fail_malformed("a grouping refers to no key");
      set.push_back(static_cast<size_t>(place));
    }
    for (const std::string_view key :
         listed.empty() ? grouping.all_bytes(pb::grouping::expressions) : List<std::string_view>()) {
      const auto [entry, is_new] = places.try_emplace(key, groupings.keys.size());
      if (is_new) groupings.keys.push_back(read_expression(Fields(key), input));
      set.push_back(entry->second);
    }
  }
  return groupings;
}

// `absent` is GROUPING of all the keys.
Expression Reader::number_of_set(const Groupings& groupings, const Expression& absent) {
  Values parts;
  std::set<int64_t> seen;
  for (const std::vector<size_t>& set : groupings.sets) {
    int64_t bits = 0;
    for (size_t key = 0; key < groupings.keys.size(); ++key)
      bits = bits * 2 + (std::ranges::find(set, key) == set.end() ? 1 : 0);
    parts.push_back(builder_.call("=", {absent, builder_.literal(bits)}));
    parts.push_back(constant(Value::of_integer(seen.size()), TypeId::Integer));
    if (!seen.insert(bits).second) refuse({}, "an AggregateRel that has one grouping twice");
  }
  parts.erase(parts.end() - 2);
  return builder_.call("CASE", parts);
}

Reader::Rows Reader::read_aggregate(const Fields& rel, Rows input) {
  using namespace pb::aggregate_function;
  Groupings groupings = read_groupings(rel, input);
  const bool has_sets = groupings.sets.size() > 1;
  if (has_sets && groupings.keys.empty()) refuse({}, "an AggregateRel that has one grouping twice");
  // GROUPING takes the keys themselves, so each becomes a column first.
  if (has_sets) {
    const auto width = static_cast<ptrdiff_t>(input.fields.size());
    input.fields.insert(input.fields.end(), groupings.keys.begin(), groupings.keys.end());
    input = computed(input);
    groupings.keys.assign(input.fields.begin() + width, input.fields.end());
    input.fields.erase(input.fields.begin() + width, input.fields.end());
  }
  std::vector<Invoked> invoked;
  std::vector<FunctionCall> calls;
  for (const Fields& measure : rel.messages(pb::aggregate::measures)) {
    const Fields function =
        measure.message(pb::measure::function)
            .only("AggregateFunction", {reference, sorts, phase, output_type, invocation, arguments, options});
    invoked.push_back(read_invocation(function.number(reference), function.messages(arguments),
                                      function.messages(options), function.message(output_type), input));
    calls.push_back(to_call(invoked.back(), function.number(phase), function.number(invocation),
                            read_order(function.messages(sorts), input)));
    if (has_word("first_value last_value nth_value", calls.back().function))
      invoked.back().refuse_it(" as an aggregate");
    if (measure.has(pb::measure::filter))
      calls.back().filter = read_expression(measure.message(pb::measure::filter), input);
  }
  if (has_sets) calls.push_back({"GROUPING", groupings.keys});
  Rows rows = all_of(builder_.aggregate(input.op, {groupings.keys.begin(), groupings.keys.end()}, calls,
                                        groupings.keys.empty() ? std::vector<std::vector<size_t>>() : groupings.sets));
  const size_t first_call = groupings.keys.size();
  for (size_t i = 0; i < invoked.size(); ++i)
    rows.fields[first_call + i] = finish_call(rows.fields[first_call + i], invoked[i]);
  // DataFusion has GROUPING itself, and before the measures.
  if (has_sets && is_from_datafusion_)
    std::rotate(rows.fields.begin() + static_cast<ptrdiff_t>(first_call), rows.fields.end() - 1, rows.fields.end());
  if (has_sets && !is_from_datafusion_) rows.fields.back() = number_of_set(groupings, rows.fields.back());
  return computed(rows);
}

std::pair<view::FrameEdge, std::optional<Expression>> Reader::read_bound(const Fields& bound, view::FrameEdge unbounded,
                                                                         Rows& input) {
  using enum view::FrameEdge;
  const uint32_t kind =
      bound.only("Bound", {pb::bound::preceding, pb::bound::following, pb::bound::current_row, pb::bound::unbounded})
          .choice();
  if (kind == 0 || kind == pb::bound::unbounded) return {unbounded, {}};
  if (kind == pb::bound::current_row) return {CurrentRow, {}};
  const Fields distance = bound.message(kind);
  return {kind == pb::bound::preceding ? Preceding : Following,
          distance.has(pb::distance::offset_expr) ? read_expression(distance.message(pb::distance::offset_expr), input)
                                                  : builder_.literal(distance.number(pb::distance::offset))};
}

Expression Reader::read_window_function(const Fields& function, const Fields& window, uint32_t partition_field,
                                        uint32_t sort_field, Rows& input) {
  using namespace pb::window_function;
  function.only("WindowFunction", {reference, partitions, sorts, upper_bound, lower_bound, phase, output_type,
                                   arguments, invocation, options, bounds_type});
  const Invoked invoked = read_invocation(function.number(reference), function.messages(arguments),
                                          function.messages(options), function.message(output_type), input);
  FunctionCall call = to_call(invoked, function.number(phase), function.number(invocation), {});
  call.window_order = read_order(window.messages(sort_field), input);
  const List<const Function*> found = handles_.query().catalog->functions_named(call.function);
  if (!found.empty() && (found[0]->kind == Function::Kind::Aggregate || found[0]->reads_frame)) {
    const int64_t unit = function.number(bounds_type);
    if (unit < 0 || unit > pb::Range) refuse({}, format("Substrait's bounds type {}", unit));
    WindowFrame& frame = call.frame.emplace();
    frame.unit =
        unit == pb::Rows || (unit == 0 && call.window_order.empty()) ? view::FrameUnit::Rows : view::FrameUnit::Range;
    std::tie(frame.start, frame.start_offset) =
        read_bound(function.message(lower_bound), view::FrameEdge::UnboundedPreceding, input);
    std::tie(frame.end, frame.end_offset) =
        read_bound(function.message(upper_bound), view::FrameEdge::UnboundedFollowing, input);
  }
  const Values partition = read_all(window.messages(partition_field), input);
  input.op = builder_.window(input.op, partition, {call});
  return finish_call(input.op.columns().back(), invoked);
}

}  // namespace tufa::core::substrait
