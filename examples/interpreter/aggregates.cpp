// Groups rows and aggregates them: in one step, or as a LEAF and a FINAL with an intermediate value between.
#include <algorithm>
#include <cmath>
#include <set>

#include "interpreter.h"

namespace interpreter {
namespace {

// The formats MOMENTS and CO_MOMENTS. Of two arguments, the first is y and the second x.
struct Moments {
  double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;

  void merge(const Moments& other) {
    if (other.n == 0) return;
    const double share = other.n / (n + other.n), dx = other.x - x, dy = other.y - y;
    xx += other.xx + dx * dx * n * share;
    yy += other.yy + dy * dy * n * share;
    xy += other.xy + dx * dy * n * share;
    x += dx * share;
    y += dy * share;
    n += other.n;
  }

  double& field(std::string_view name) {
    return *std::map<std::string_view, double*>{{"n", &n}, {"x", &x}, {"y", &y}, {"xx", &xx}, {"yy", &yy}, {"xy", &xy}}
                .at(name);
  }
};

Moments moments_of(const Rows& arguments) {
  Moments moments;
  for (const Row& args : arguments) moments.merge({1, to_double(args.back()), to_double(args.front())});
  return moments;
}

Value statistic(std::string_view name, const Moments& it) {
  const double divisor = name.ends_with("_SAMP") ? it.n - 1 : it.n;
  if (divisor <= 0) return {};
  if (name.starts_with("VAR_")) return it.xx / divisor;
  if (name.starts_with("STDDEV_")) return std::sqrt(it.xx / divisor);
  if (name.starts_with("COVAR_")) return it.xy / divisor;
  if (name == "CORR") return it.xy / std::sqrt(it.xx * it.yy);
  if (name == "REGR_AVGX") return it.x;
  if (name == "REGR_AVGY") return it.y;
  if (name == "REGR_SXX") return it.xx;
  if (name == "REGR_SYY") return it.yy;
  if (name == "REGR_SXY") return it.xy;
  refuse(name);
}

// One step of a function that gives the whole when it is applied to its own partial results.
Value combine(std::string_view name, const Value& a, const Value& b) {
  if (name == "SUM") return arithmetic(view::ExprKind::Add, a, b);
  if (name == "MIN" || name == "BOOL_AND") return std::is_lt(compare(b, a)) ? b : a;
  if (name == "MAX" || name == "BOOL_OR") return std::is_gt(compare(b, a)) ? b : a;
  if (name == "ANY_VALUE") return a;
  if (name == "BIT_AND") return a.as<int64_t>() & b.as<int64_t>();
  if (name == "BIT_OR") return a.as<int64_t>() | b.as<int64_t>();
  if (name == "BIT_XOR") return a.as<int64_t>() ^ b.as<int64_t>();
  refuse(name);
}

Value fold(std::string_view name, const Row& values, const view::Type& type) {
  Value result;
  for (const Value& value : values) {
    if (value.is_null()) continue;
    const Value widened = name == "SUM" ? cast(value, type) : value;
    result = result.is_null() ? widened : combine(name, result, widened);
  }
  return result;
}

Row column_of(const Rows& rows, size_t ordinal) {
  Row column;
  for (const Row& row : rows) column.push_back(row.at(ordinal));
  return column;
}

// For each row that the call reads, its arguments.
Rows arguments_of(const view::Call& call, const Rows& group) {
  if (call.sketch || call.function.is_declared) refuse(call.function.name);
  Rows arguments;
  std::set<Row, RowLess> seen;
  for (const Row& row : sorted_by(call.within_group, group)) {
    if (call.filter && !evaluate(*call.filter, row).is_true()) continue;
    const Row args = evaluate_all(call.args, row);
    if (call.function.name != "ARRAY_AGG" && std::ranges::any_of(args, &Value::is_null)) continue;
    if (!call.distinct || seen.insert(args).second) arguments.push_back(args);
  }
  return arguments;
}

// The arguments are sorted, and each is a value and the fraction.
Value percentile(const Rows& sorted, bool interpolates) {
  const double fraction = to_double(sorted[0][1]), count = static_cast<double>(sorted.size());
  const auto at = [&](double index) { return sorted[static_cast<size_t>(index)][0]; };
  if (!interpolates) return at(std::max(std::ceil(fraction * count) - 1, 0.0));
  const double index = fraction * (count - 1), below = std::floor(index);
  return std::lerp(to_double(at(below)), to_double(at(std::ceil(index))), index - below);
}

Value result_of(const view::Signature& function, const Rows& arguments) {
  static const std::set<std::string_view> folds{"SUM",     "MIN",     "MAX",    "ANY_VALUE", "BOOL_AND",
                                                "BOOL_OR", "BIT_AND", "BIT_OR", "BIT_XOR"};
  const std::string_view name = function.name;
  if (name == "COUNT" || name == "REGR_COUNT") return std::ssize(arguments);
  if (folds.contains(name)) return fold(name, column_of(arguments, 0), function.result);
  if (name.starts_with("DISTINCTCOUNT") || name.ends_with("MV") || name == "PERCENTILE") refuse(name);
  if (arguments.empty()) return {};
  if (name == "AVG")
    return fold("SUM", column_of(arguments, 0), function.result).as<double>() / static_cast<double>(arguments.size());
  if (name == "ARRAY_AGG") return column_of(arguments, 0);
  if (name == "PERCENTILE_CONT" || name == "PERCENTILE_DISC") return percentile(arguments, name == "PERCENTILE_CONT");
  if (name != "STRING_AGG") return statistic(name, moments_of(arguments));
  std::string text = to_text(arguments[0][0]);
  for (const Row& args : std::span(arguments).subspan(1))
    text += (args.size() > 1 ? to_text(args[1]) : ",") + to_text(args[0]);
  return text;
}

Value aggregate_leaf(const view::Call& call, const Rows& group) {
  const Rows arguments = arguments_of(call, group);
  if (call.intermediate == "VALUE_SET") return column_of(arguments, 0);
  if (call.intermediate == "SUM_COUNT")
    return Row{fold("SUM", column_of(arguments, 0), call.type.fields()[0].type), std::ssize(arguments)};
  if (!call.intermediate.ends_with("MOMENTS")) return result_of(call.function, arguments);
  Moments moments = moments_of(arguments);
  Row fields;
  for (const view::Field field : call.type.fields())
    fields.push_back(field.name == "n" ? Value(std::ssize(arguments)) : moments.field(field.name));
  return fields;
}

Value aggregate_final(const view::Call& call, const Rows& group) {
  const view::Expr intermediate = call.args[0];
  Row partials;
  for (const Row& row : group) partials.push_back(evaluate(intermediate, row));
  if (call.intermediate == "COUNT") return partials.empty() ? int64_t{0} : fold("SUM", partials, call.type);
  if (call.intermediate == call.function.name) return fold(call.function.name, partials, call.type);
  // The other formats are arrays and rows.
  Rows parts;
  for (const Value& partial : partials) parts.push_back(partial.as<Row>());
  if (call.intermediate == "VALUE_SET") {
    std::set<Row, RowLess> distinct;
    for (const Row& items : parts) {
      for (const Value& item : items) distinct.insert(Row{item});
    }
    return result_of(call.function, Rows(distinct.begin(), distinct.end()));
  }
  const view::Items<view::Field> fields = intermediate.type.fields();
  if (call.intermediate == "SUM_COUNT") {
    const Value total = fold("SUM", column_of(parts, 0), fields[0].type);
    return total.is_null() ? total : to_double(total) / to_double(fold("SUM", column_of(parts, 1), fields[1].type));
  }
  if (!call.intermediate.ends_with("MOMENTS")) refuse(call.intermediate);
  Moments all;
  for (const Row& values : parts) {
    Moments part;
    for (size_t index = 0; index < values.size(); ++index) part.field(fields[index].name) = to_double(values[index]);
    all.merge(part);
  }
  return statistic(call.function.name, all);
}

bool contains(view::Ordinals set, uint32_t ordinal) { return std::ranges::find(set, ordinal) != set.end(); }

// One bit for each argument, the last lowest, which is set if the grouping set lacks that key.
Value grouping(const view::Call& call, view::Ordinals set) {
  int64_t bits = 0;
  for (const view::Expr key : call.args) bits = bits * 2 + (contains(set, key.index) ? 0 : 1);
  return bits;
}

Value run_call(const view::Call& call, view::AggregateMode mode, view::Ordinals set, const Rows& group) {
  if (call.function.name == "GROUPING") return grouping(call, set);
  switch (mode) {
    case view::AggregateMode::Direct: return aggregate_directly(call, group);
    case view::AggregateMode::Leaf: return aggregate_leaf(call, group);
    case view::AggregateMode::Final: return aggregate_final(call, group);
  }
  refuse("this mode of aggregation");
}

}  // namespace

Value aggregate_directly(const view::Call& call, const Rows& group) {
  return result_of(call.function, arguments_of(call, group));
}

Rows run_aggregate(const view::Aggregate& aggregate, const Rows& input) {
  std::vector<view::Ordinals> sets(aggregate.grouping_sets.begin(), aggregate.grouping_sets.end());
  if (sets.empty()) sets.push_back(aggregate.keys);
  Rows output;
  for (const view::Ordinals set : sets) {
    std::map<Row, Rows, RowLess> groups;
    // The empty set has its one group even if there are no rows.
    if (set.empty()) groups.try_emplace(Row(aggregate.keys.size()));
    for (const Row& row : input) {
      Row key;
      for (const uint32_t ordinal : aggregate.keys) key.push_back(contains(set, ordinal) ? row.at(ordinal) : Value());
      groups[key].push_back(row);
    }
    for (const auto& [key, group] : groups) {
      Row& made = output.emplace_back(key);
      for (const view::Call call : aggregate.calls) made.push_back(run_call(call, aggregate.mode, set, group));
    }
  }
  return output;
}

}  // namespace interpreter
