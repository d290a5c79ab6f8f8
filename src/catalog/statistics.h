#pragma once

#include <optional>

// What is known of a column's values. It serves estimates alone, so a stale figure costs speed and never rows.
namespace tufa::core {

struct ColumnStatistics {
  std::optional<double> distinct;
  std::optional<double> nulls;
  // Numbers as they are, dates in days and timestamps in microseconds.
  std::optional<double> min;
  std::optional<double> max;
};

}  // namespace tufa::core
