#include <algorithm>

#include "emit/dialects/engine_writer.h"
#include "types/date_part.h"
#include "types/registry.h"

// Calls of scalar, aggregate and window functions.
namespace tufa::core {
namespace {

Variant variant_for(Type argument) {
  if (argument.is_floating()) return Variant::OfFloating;
  return argument.is(TypeId::BigInt)    ? Variant::OfBigInt
         : argument.is(TypeId::Varchar) ? Variant::OfText
         : argument.is(TypeId::Boolean) ? Variant::OfBoolean
                                        : Variant::Any;
}

// The dialects' rows go by name, and are written for numbers, text and dates. They say nothing of a function's other
// overloads, nor of another function of the same name.
bool is_other_overload(const Function& function, Exprs args) {
  const List<const Function*> namesakes = find_functions(function.name);
  if (!namesakes.empty() && &builtin(function.name) != &function) return true;
  if (args.empty() || function.signatures[0].empty()) return false;
  const Type first = args[0]->type;
  const TypeClass usual = function.signatures[0][0].accepts;
  return (usual == TypeClass::Text && !first.is(TypeId::Varchar)) ||
         (usual == TypeClass::Number && first.is_temporal()) ||
         (usual == TypeClass::DateOrTimestamp && !first.has_date() && !first.is(TypeId::Varchar)) ||
         (function.is_exact_quantile && args.size() > 1 && args[1]->type.is_array());
}

bool has_code(std::string_view pattern, std::string_view code) { return pattern.find(code) != std::string_view::npos; }

// Whether the frame of FIRST_VALUE always has the partition's first row, or that of LAST_VALUE its last.
bool has_partitions_own_value(const Call& call) {
  using enum FrameEdge;
  const bool is_first = call.function->name == "FIRST_VALUE";
  if (call.frame == nullptr) return is_first || call.window_order.empty();
  const auto [unit, start, end, exclusion] = *call.frame;
  return is_first ? start == UnboundedPreceding && end != Preceding : end == UnboundedFollowing && start != Following;
}

std::string with_collated_value(std::string pattern, std::string_view collation) {
  if (const size_t at = pattern.find("$<$1$>"); at != std::string::npos) return pattern.insert(at + 4, collation);
  if (const size_t at = pattern.find("$<$1, "); at != std::string::npos) return pattern.insert(at + 4, collation);
  return pattern;
}

// What $S stands for. The keys are the arguments from $2 on.
std::string sorted_values_pattern(List<SortKey> order) {
  std::string fields = "$1 AS v";
  std::string comparisons;
  for (size_t i = 0; i < order.size(); ++i) {
    const int null_side = order[i].nulls_first ? -1 : 1;
    const int lesser_side = order[i].descending ? 1 : -1;
    fields += format(", ${} AS k{}", i + 2, i);
    comparisons += format(
        " WHEN NOT (a.k{0} <=> b.k{0}) THEN CASE WHEN a.k{0} IS NULL THEN {1} WHEN b.k{0} IS NULL THEN {2} "
        "WHEN a.k{0} < b.k{0} THEN {3} ELSE {4} END",
        i, null_side, -null_side, lesser_side, -lesser_side);
  }
  return format("transform(array_sort(collect_list(struct({}))$@, (a, b) -> CASE{} ELSE 0 END), a -> a.v)", fields,
                comparisons);
}

// The same by a sort key, which has one direction. So numbers are reversed where they go against it, and any other
// key that does gives nothing.
std::string values_by_key_pattern(List<SortKey> order) {
  if (order.empty()) return "arrayMap(a -> a.1, groupArray(tuple(toNullable($1)))$@)";
  const auto fixed = std::ranges::find_if(order, [](const SortKey& key) { return !key.value->type.is_exact(); });
  const bool descends = (fixed == order.end() ? order[0] : *fixed).descending;
  std::string keys;
  for (size_t i = 0; i < order.size(); ++i) {
    const Type type = order[i].value->type;
    const bool is_reversed = order[i].descending != descends;
    if (is_reversed && !type.is_exact()) return "";
    const std::string_view reversal = !is_reversed ? "" : type.is_integer() ? "-toInt128" : "negate";
    keys += format("{0}${1} IS {2}NULL, {3}(${1})", i > 0 ? ", " : "", i + 2,
                   order[i].nulls_first == descends ? "" : "NOT ", reversal);
  }
  return format("arrayMap(a -> a.1, {}(a -> a.2, groupArray(tuple(toNullable($1), tuple({})))$@))",
                descends ? "arrayReverseSort" : "arraySort", keys);
}

}  // namespace

std::string EngineWriter::pattern_for_call(const Pattern& pattern, const Function& function, Exprs args) const {
  std::string written = is_other_overload(function, args) ? "" : pattern_text(pattern, args);
  if (written.empty()) cannot_say(format("{} of these arguments", function.name));
  return written;
}

Variant EngineWriter::variant_of(const Expr& call) const {
  const Signature signature = call.function->signatures[0];
  if (call.args.empty() || signature.empty()) return Variant::Any;
  if (signature[0].accepts != TypeClass::Text || signature[0].literal != LiteralRule::None) {
    const bool has_digits = call.args.size() == 2 && call.arg(0).type.is_floating() && call.arg(1).type.is_integer();
    return has_digits ? Variant::OfFloatingWithDigits : variant_for(call.arg(0).type);
  }
  for (size_t i = 0; i < call.args.size(); ++i) {
    const Expr& arg = call.arg(i);
    if (!arg.type.is_integer()) continue;
    const int least = i < signature.size() && signature[i].is_position ? 1 : 0;
    if (arg.op != Op::Literal || value_of(arg).exact < least || value_of(arg).exact >= INT32_MAX) return Variant::Any;
  }
  return Variant::WithPlainCounts;
}

// Dialects have a row for each part of a date, under the name of the function that gives it, if there is one.
std::string EngineWriter::date_part_sql(const Expr& expr) {
  const Function& function = *expr.function;
  const Type date = expr.args.back()->type;
  if (!date.has_date()) cannot_say(format("{} of {}", function.name, to_string(date)));
  const std::string_view word = function.date_part.empty() ? value_of(expr.arg(0)).text : function.date_part;
  return spelled(date_part_named(word).value_or(DatePart{word}).name, expr.args.last(1), expr.type);
}

// The engines' own functions count whole units, or start weeks on different days. So it is made of the parts of dates.
std::string EngineWriter::date_diff_sql(const Expr& expr) {
  const std::string_view word = value_of(expr.arg(0)).text;
  const Exprs ends = expr.args.last(2);
  const std::optional<IntervalUnit> unit = date_part_named(word).value_or(DatePart{word}).unit;
  if (!unit || is_shorter(*unit, IntervalUnit::Second) || !ends[0]->type.has_date() || !ends[1]->type.has_date())
    cannot_say(format("DATE_DIFF of {} in units of a {}", to_string(ends[0]->type), excerpt(word)));
  const auto difference = [&](IntervalUnit part) {
    return format("({} - {})", spelled(name_of(part), ends.last(1), expr.type),
                  spelled(name_of(part), ends.first(1), expr.type));
  };
  if (size_of(*unit).months > 0) {
    const std::string years = difference(IntervalUnit::Year);
    return *unit == IntervalUnit::Year ? years
                                       : format("({} * {} + {})", years, 12 / size_of(*unit).months, difference(*unit));
  }
  const Exprs days = keep({make_cast(ends[1], TypeId::Date), make_cast(ends[0], TypeId::Date)});
  std::string sql = spelled("MINUS", days, expr.type, Variant::OfDates);
  if (*unit == IntervalUnit::Week) return format("({} {} 7)", sql, dialect_.integer_division);
  for (const IntervalUnit part : {IntervalUnit::Hour, IntervalUnit::Minute, IntervalUnit::Second}) {
    if (is_shorter(part, *unit)) break;
    sql = format("({} * {} + {})", sql, part == IntervalUnit::Hour ? 24 : 60, difference(part));
  }
  return sql;
}

std::string EngineWriter::function_sql(const Expr& expr) {
  const Function& function = *expr.function;
  if (function.declaration != nullptr) return expand(own_name.text, expr);
  if (function.same_as) return operator_sql(*make_expr(*function.same_as, expr.type, expr.args));
  if (function.date_use == DateUse::Extracts) return date_part_sql(expr);
  if (&function == &builtin("DATE_DIFF")) return date_diff_sql(expr);
  const Pattern* found = find_pattern(dialect_, function.name, expr.args.size(), variant_of(expr));
  if (found == nullptr) {
    const bool needs_literals =
        find_pattern(dialect_, function.name, expr.args.size(), Variant::WithPlainCounts) != nullptr;
    cannot_say(function.name, needs_literals ? "its positions and counts must be positive literals" : "");
  }
  const std::string pattern = pattern_for_call(*found, function, expr.args);
  Parts parts{.name = function.name};
  if (has_code(pattern, "$U")) {
    // Engines spell the finer units differently, and start decades and centuries in different years.
    const std::string_view word = value_of(expr.arg(0)).text;
    const std::optional<IntervalUnit> unit = interval_unit_named(word);
    if (!unit || is_shorter(*unit, IntervalUnit::Second))
      cannot_say(format("{} to a {}", function.name, excerpt(word)));
    parts.unit = name_of(*unit);
  }
  return expand(pattern, &function, expr.args, expr.type, parts);
}

// One bit for each key. Engines differ on the order of keys that they take, and on the width of the result.
std::string EngineWriter::grouping_sql(const Call& call) {
  size_t later_keys = call.args.size();
  return format("({})", join(call.args, " + ", [&](const Expr* key) {
                  const uint64_t weight = uint64_t{1} << --later_keys;
                  return format("CAST(grouping({}) AS BIGINT){}", text(*key),
                                weight > 1 ? format(" * {}", weight) : "");
                }));
}

void EngineWriter::check_window_limits(const Call& call) const {
  const std::string_view name = call.function->name;
  const Frame* frame = call.frame;
  if (!dialect_.has_variable_offsets && call.function->kind == Function::Kind::Window && call.args.size() > 1 &&
      !call.args[1]->is_constant())
    cannot_say(format("{} with an offset that is no literal", name));
  if (call.function->kind == Function::Kind::Aggregate && !dialect_.window_aggregates.empty() &&
      (std::ranges::count(dialect_.window_aggregates, name) == 0 ||
       (call.function->compares_values && call.args[0]->type.is(TypeId::Varchar))))
    cannot_say(format("{} as a window function", name));
  if (frame != nullptr && frame->unit == FrameUnit::Range && !dialect_.has_range_offsets &&
      (call.frame_start != nullptr || call.frame_end != nullptr))
    cannot_say("a RANGE frame with an offset");
  const auto varies = [](const Expr* offset) { return offset != nullptr && offset->op != Op::Literal; };
  if (frame != nullptr && !dialect_.has_variable_offsets && (varies(call.frame_start) || varies(call.frame_end)))
    cannot_say("a frame whose offset is not a literal");
  if (call.window_order.empty() && !dialect_.ranks_without_order &&
      (name == "RANK" || name == "DENSE_RANK" || name == "NTILE"))
    cannot_say(format("{} without ORDER BY", name));
  if (call.function->reads_frame && !dialect_.values_follow_frame && !has_partitions_own_value(call))
    cannot_say(format("{} over a part of a partition", name), format("{} ignores its frame", dialect_.title));
}

Call EngineWriter::as_window_call(Call call) {
  const bool is_aggregate = call.function->kind == Function::Kind::Aggregate;
  if (!is_aggregate && !call.function->reads_frame) call.frame = nullptr;
  const bool has_groups = call.frame != nullptr && call.frame->unit == FrameUnit::Groups;
  if (call.distinct || !call.order.empty()) cannot_say("DISTINCT or ORDER BY among the arguments of a window function");
  if (has_groups && !dialect_.has_groups_frames) cannot_say("a frame of GROUPS");
  if (call.frame != nullptr && call.frame->exclusion != FrameExclusion::None && !dialect_.has_frame_exclusion)
    cannot_say("EXCLUDE in a frame");
  if (call.ignore_nulls && !dialect_.has_ignore_nulls) cannot_say("IGNORE NULLS");
  const auto is_interval = [](const Expr* offset) { return offset != nullptr && offset->type.is(TypeId::Interval); };
  if ((is_interval(call.frame_start) || is_interval(call.frame_end)) && !dialect_.has_interval_frames)
    cannot_say("a frame of an interval");
  check_window_limits(call);
  // An order in which all rows tie is as good as none.
  if (call.window_order.empty() && (!is_aggregate || call.frame != nullptr) && dialect_.needs_window_order)
    call.window_order = keep({SortKey{make_truth(true)}});
  if (call.filter == nullptr || dialect_.has_window_filter) return call;
  if (call.function->intermediate.decomposition == nullptr)
    cannot_say(format("FILTER on the window function {}", call.function->name));
  // These skip NULL, so it can stand for a row that the filter drops.
  const Expr* value = call.args.empty() ? make_truth(true) : call.args[0];
  call.args = concat(keep({make_expr(Op::Case, value->type, {call.filter, value, make_null(value->type)})}),
                     call.args.subspan(call.args.empty() ? 0 : 1));
  call.filter = nullptr;
  return call;
}

// For a distinct count or a percentile whose sketch the engine lacks. Null for any other aggregate.
const Pattern* EngineWriter::exact_stand_in(const Function& function, Type argument) {
  const bool merges_sketches = argument.is(TypeId::Varbinary) && function.intermediate.growth == Growth::Sketch &&
                               function.estimates == Estimate::Nothing;
  const bool is_measure = function.measures != Estimate::Nothing && !function.is_ordered_set;
  if (function.takes_only_arrays || (is_measure && (function.returns_sketch || argument.is_array() || merges_sketches)))
    cannot_say(function.name);
  if (!is_measure) return nullptr;
  replaced_a_sketch_ = true;
  if (function.measures == Estimate::DistinctCount) return find_pattern(dialect_, "DISTINCTCOUNT", 1);
  return find_pattern(dialect_, function.takes_percent() ? "PERCENTILE" : function.name, 2, Variant::Exact);
}

std::string EngineWriter::aggregate_pattern(const Call& call, bool is_window) {
  const Function& function = *call.function;
  if (function.engine_sql) return std::string(sketch_pattern(function));
  if (function.declaration != nullptr) return std::string(own_name.text);
  const Type argument = call.args.empty() ? Type() : call.args[0]->type;
  const auto find_for = [&](Variant variant) {
    return find_pattern(dialect_, function.name, call.args.size(), variant);
  };
  if (is_window && find_for(Variant::Any) != nullptr && find_for(Variant::OverWindow) == nullptr)
    cannot_say(format("{} as a window function", function.name));
  const bool takes_first_in_order = function.takes_first_value && !call.order.empty();
  const Pattern* found = find_for(takes_first_in_order ? Variant::Ordered : variant_for(argument));
  if (function.order_matters && argument.is_array() && !dialect_.has_nested_arrays) found = nullptr;
  if (found == nullptr) found = exact_stand_in(function, argument);
  if (found == nullptr && call.args.size() > 1 && find_pattern(dialect_, function.name, 1) != nullptr &&
      !argument.is_array())
    cannot_say(format("{} with {} arguments", function.name, call.args.size()));
  if (found == nullptr)
    cannot_say(call.args.empty() ? std::string(function.name) : format("{} of {}", function.name, to_string(argument)));
  std::string pattern = pattern_for_call(*found, function, call.args);
  if (call.distinct && !function.ignores_duplicates &&
      (!has_code(pattern, "$<") || (dialect_.only_counts_distinct && !function.counts_values)))
    cannot_say(format("{}(DISTINCT)", function.name));
  // There are codes for nine arguments, and the value takes one.
  const bool says_order = has_code(pattern, "$>") || (has_code(pattern, "$S") && call.order.size() < 9);
  // Engines take the one key of WITHIN GROUP for the value.
  const bool has_other_keys = function.may_be_ordered_set && std::ranges::any_of(call.order, [&](const SortKey& key) {
                                return call.order.size() > 1 || text(*key.value) != text(*call.args[0]);
                              });
  if (has_other_keys || (takes_first_in_order && !says_order)) cannot_say(format("{} with ORDER BY", function.name));
  return pattern;
}

std::string EngineWriter::call_sql(const lowered::Call& lowered, std::optional<Columns> partition) {
  const Call& call = *lowered.applied;
  if (call.is_grouping()) return grouping_sql(call);
  const Call said = partition ? as_window_call(call) : call;
  const Parts parts{said.function->name, said.distinct ? "DISTINCT " : "",
                    said.order.empty() ? "" : " ORDER BY " + keys(said.order),
                    (said.ignore_nulls ? " IGNORE NULLS" : "") + call_suffix(said, partition), said.order};
  std::string pattern = aggregate_pattern(said, partition.has_value());
  // With DISTINCT, a sort key must be written as the value is.
  if (said.distinct && !said.order.empty() && sorts_by_locale(said.args[0]->type))
    pattern = with_collated_value(pattern, dialect_.bytewise_collation);
  Exprs args = said.args;
  if (has_code(pattern, "$S")) {
    const std::string values =
        (dialect_.sorts_arrays_by_key ? values_by_key_pattern : sorted_values_pattern)(said.order);
    if (values.empty() || said.order.size() > 8) cannot_say(format("{} with this ORDER BY", said.function->name));
    pattern.replace(pattern.find("$S"), 2, values);
    args = args.first(1);
    for (const SortKey& key : said.order) args = concat(args, keep({key.value}));
  }
  return expand(pattern, said.function, args, lowered.type, parts);
}

}  // namespace tufa::core
