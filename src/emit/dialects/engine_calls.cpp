#include <algorithm>

#include "emit/dialects/engine_writer.h"
#include "emit/dialects/spellings.h"
#include "types/calendar.h"
#include "types/registry.h"

// Calls of scalar, aggregate and window functions.
namespace tufa::core {
namespace {

// The function that gives that part of a date. It may be one that only the table of spellings has.
std::string part_function(std::string_view unit) {
  constexpr std::array units{"YEAR", "QUARTER", "MONTH",  "WEEK",        "DAY",
                             "HOUR", "MINUTE",  "SECOND", "MILLISECOND", "MICROSECOND"};
  if (const std::optional<IntervalUnit> known = interval_unit_named(unit)) return units[static_cast<size_t>(*known)];
  const std::string name = upper(unit);
  return name == "DOY" ? "DAYOFYEAR" : name == "DAYOFWEEK" ? "DOW" : name;
}

bool is_pinots_own(const Function& function) {
  constexpr std::array prefixes{"TOEPOCH", "FROMEPOCH",     "DATETRUNC",    "DATETIMECONVERT", "TIMECONVERT",
                                "DATEBIN", "TODATETIME",    "FROMDATETIME", "TIMESTAMP",       "NOW",
                                "AGO",     "DISTINCTCOUNT", "COUNTMV",      "PERCENTILE"};
  return !function.name.starts_with("PERCENTILE_") &&
         std::ranges::any_of(prefixes, [&](const char* prefix) { return function.name.starts_with(prefix); });
}

std::string_view variant_for(Type argument) {
  if (argument.is_floating()) return "floating";
  return argument.is(TypeId::BigInt)    ? "wide"
         : argument.is(TypeId::Varchar) ? "text"
         : argument.is(TypeId::Boolean) ? "boolean"
                                        : "";
}

}  // namespace

std::string EngineWriter::function_sql(const Expr& expr) {
  const Function& function = *expr.function;
  const std::string_view name = function.name;
  if (function.declaration != nullptr || (target == Target::Pinot && is_pinots_own(function)))
    return expand(lower(name) + "($*)", expr);
  if (name == "MOD") return operator_sql(*make_expr(Op::Modulo, expr.type, expr.args));
  // Pinot's epoch functions are integer arithmetic.
  if (function.sql.pattern.starts_with("($1 ")) {
    std::string pattern(function.sql.pattern);
    for (size_t at = 0; (at = pattern.find("//")) != std::string::npos;)
      pattern.replace(at, 2, target == Target::Spark ? "DIV" : "/");
    return expand(pattern, expr);
  }
  if (function.signature.find('w') != std::string_view::npos && !expr.args.back()->type.has_date())
    cannot_say(format("{} of {}", name, to_string(expr.args.back()->type)));
  if (name == "EXTRACT") return spelled(part_function(value_of(expr.arg(0)).text), expr.args.subspan(1), expr.type);
  std::string_view variant = expr.args.empty() ? "" : variant_for(expr.arg(0).type);
  if (name == "ROUND" && variant == "floating" && expr.args.size() == 2) variant = "floating digits";
  if (function.signature.starts_with('s')) {
    const auto is_plain = [&](const Expr* const& arg) {
      const bool is_position = name == "SUBSTRING" && &arg == &expr.args[1];
      return !arg->type.is_integer() || (arg->op == Op::Literal && value_of(*arg).exact >= (is_position ? 1 : 0) &&
                                         value_of(*arg).exact < INT32_MAX);
    };
    variant = std::ranges::all_of(expr.args, is_plain) ? "counted" : "";
  }
  std::string pattern = spelling_in(target, name, expr.args.size(), variant);
  if (pattern.empty())
    cannot_say(name, spelling_in(target, name, expr.args.size(), "counted").empty()
                         ? ""
                         : "its positions and counts must be positive literals");
  if (name == "DATE_TRUNC") {
    // Engines spell the finer units differently, and start decades and centuries in different years.
    const std::optional<IntervalUnit> unit = interval_unit_named(value_of(expr.arg(0)).text);
    if (!unit || *unit > IntervalUnit::Second)
      cannot_say(format("DATE_TRUNC to a {}", excerpt(value_of(expr.arg(0)).text)));
    const std::string word = quote(lower(part_function(value_of(expr.arg(0)).text)), '\'');
    pattern.replace(pattern.find("$1"), 2, word);
  }
  return expand(pattern, expr);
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

Call EngineWriter::as_window_call(Call call) {
  const bool is_aggregate = call.function->kind == Function::Kind::Aggregate;
  if (!is_aggregate && !call.function->reads_frame) call.frame = nullptr;
  const bool has_groups = call.frame != nullptr && call.frame->unit == FrameUnit::Groups;
  if (call.distinct || !call.order.empty()) cannot_say("DISTINCT or ORDER BY among the arguments of a window function");
  if (has_groups && target != Target::Trino && target != Target::Postgres) cannot_say("a frame of GROUPS");
  if (call.frame != nullptr && call.frame->exclusion != FrameExclusion::None && target != Target::Postgres)
    cannot_say("EXCLUDE in a frame");
  if (call.ignore_nulls && (target == Target::Postgres || target == Target::Druid)) cannot_say("IGNORE NULLS");
  const auto is_interval = [](const Expr* offset) { return offset != nullptr && offset->type.is(TypeId::Interval); };
  if ((is_interval(call.frame_start) || is_interval(call.frame_end)) && target != Target::Postgres)
    cannot_say("a frame of an interval");
  // Some insist on an order. One in which all rows tie is as good as none.
  if (call.window_order.empty() && (!is_aggregate || call.frame != nullptr) && target <= Target::Trino)
    call.window_order = keep({SortKey{make_truth(true)}});
  if (call.filter == nullptr || target == Target::Postgres) return call;
  if (call.function->intermediate.decomposition == nullptr)
    cannot_say(format("FILTER on the window function {}", call.function->name));
  // These skip NULL, so it can stand for a row that the filter drops.
  const Expr* value = call.args.empty() ? make_truth(true) : call.args[0];
  call.args = concat(keep({make_expr(Op::Case, value->type, {call.filter, value, make_null(value->type)})}),
                     call.args.subspan(call.args.empty() ? 0 : 1));
  call.filter = nullptr;
  return call;
}

std::string EngineWriter::aggregate_pattern(const Call& call) {
  const Function& function = *call.function;
  if (function.engine_sql) return std::string(engine_pattern(function, name_of(target)));
  if (function.declaration != nullptr || (target == Target::Pinot && is_pinots_own(function)))
    return lower(function.name) + "($<$*$>)$@";
  const Type argument = call.args.empty() ? Type() : call.args[0]->type;
  const bool counts = function.ignores_duplicates && function.nulls == Nulls::Never;
  const bool is_pinots = is_pinots_own(function);
  const bool has_plain_values =
      !argument.is_array() && (!argument.is(TypeId::Varbinary) || function.intermediate.growth != Growth::Sketch);
  if (is_pinots && (function.is_raw() || !has_plain_values)) cannot_say(function.name);
  std::string pattern = spelling_in(target, function.name, call.args.size(), variant_for(argument));
  if (pattern.empty() && (is_pinots || function.estimates != Estimate::Nothing)) {
    replaced_a_sketch_ = true;
    pattern = spelling_in(target, counts ? "DISTINCTCOUNT" : is_pinots ? "PERCENTILE" : function.name, 0, "exact");
  }
  if (pattern.empty())
    cannot_say(call.args.empty() ? std::string(function.name) : format("{} of {}", function.name, to_string(argument)));
  if (call.distinct && !function.ignores_duplicates && pattern.find("$<") == std::string::npos)
    cannot_say(format("{}(DISTINCT)", function.name));
  if (function.takes_first_value && !call.order.empty() && pattern.find("$>") == std::string::npos)
    cannot_say(format("{} with ORDER BY", function.name));
  return pattern;
}

std::string EngineWriter::call_sql(const lowered::Call& lowered, std::optional<Columns> partition) {
  const Call& call = *lowered.applied;
  if (call.is_grouping()) return grouping_sql(call);
  const Call said = partition ? as_window_call(call) : call;
  const Parts parts{said.distinct ? "DISTINCT " : "", said.order.empty() ? "" : " ORDER BY " + keys(said.order),
                    (said.ignore_nulls ? " IGNORE NULLS" : "") + call_suffix(said, partition), said.order};
  return expand(aggregate_pattern(said), said.function, said.args, lowered.type, parts);
}

}  // namespace tufa::core
