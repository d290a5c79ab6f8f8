#pragma once

#include <cmath>

#include "plan/estimates.h"

// Selectivity from a column's most common values and histogram.
namespace tufa::core {

constexpr double unknown_selectivity = 0.33;
constexpr double pattern_selectivity = 0.1;

// Magnitudes are rounded to a power of two.
inline int64_t bucket_of(double magnitude) { return std::lround(std::log2(std::max(magnitude, 1e-12))); }
inline double middle_of(int64_t bucket) { return std::ldexp(1, static_cast<int>(bucket)); }

// Nothing unless `condition` compares a column that has them with literals.
std::optional<double> measured_share(const Expr& condition, ShareOf counted, Query& query);
// The same for a lower and an upper bound on one column.
std::optional<double> measured_share_between(const Expr& low, const Expr& high, Query& query);

}  // namespace tufa::core
