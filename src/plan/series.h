#pragma once

#include "plan/query.h"

namespace tufa::core {

// A call of RANGE or GENERATE_SERIES: an end; or a start, an end and perhaps a step.
bool is_series(const Expr& array);
bool excludes_end(const Expr& series);

// To the nearest power of two. Nothing unless all its arguments are literals.
std::optional<double> estimate_series_length(const Expr& series, Query& query);

inline bool is_zero_step(const Value& step) {
  return step.kind == Value::Kind::Interval ? step.interval == Interval{} : step.exact == 0;
}

}  // namespace tufa::core
