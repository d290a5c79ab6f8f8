#include "plan/series.h"

#include <algorithm>
#include <cmath>

#include "types/calendar.h"
#include "types/registry.h"

namespace tufa::core {
namespace {

double size_of_step(const Value& step) {
  if (step.kind != Value::Kind::Interval) return step.to_double();
  constexpr double days_per_month = 30;
  return (step.interval.months * days_per_month + step.interval.days) * static_cast<double>(micros_per_day) +
         static_cast<double>(step.interval.micros);
}

// Its logarithm.
int64_t probe_series_length(List<Value> args, Type /*type*/, const void* /*subject*/) {
  const double distance = args.size() == 1 ? args[0].to_double() : args[1].to_double() - args[0].to_double();
  const double step = args.size() == 3 ? size_of_step(args[2]) : 1;
  return step == 0 ? 0 : std::llround(std::log2(std::max(distance / step, 1.0)));
}

}  // namespace

bool is_series(const Expr& array) {
  static const Function& generate_series = builtin("GENERATE_SERIES");
  return array.function == &generate_series || excludes_end(array);
}

bool excludes_end(const Expr& series) {
  static const Function& range = builtin("RANGE");
  return series.function == &range;
}

std::optional<double> estimate_series_length(const Expr& series, Query& query) {
  Vec<Slot> slots;
  for (const Expr* arg : series.args) {
    if (arg->op != Op::Literal) return std::nullopt;
    slots.push_back(arg->id);
  }
  return std::ldexp(
      1, static_cast<int>(query.literals.observe(probe_series_length, slots.list(), "the rough length of the series")));
}

}  // namespace tufa::core
