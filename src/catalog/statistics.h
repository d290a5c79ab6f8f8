#pragma once

#include <optional>
#include <string_view>

#include "types/value.h"

// What is known of a column's values. It serves estimates alone, so a stale figure costs speed and never rows.
namespace tufa::core {

// A value as estimates compare it: text by its bytes, and any other as a number.
struct ValuePoint {
  double number = 0;
  std::string_view text = {};

  static ValuePoint of(const Value& value) {
    return value.kind == Value::Kind::Text ? ValuePoint{0, value.text} : ValuePoint{value.to_double()};
  }
  bool operator==(const ValuePoint&) const = default;
  bool operator<(const ValuePoint& other) const {
    return number != other.number ? number < other.number : text < other.text;
  }
};

struct CommonValue {
  ValuePoint value;
  double share;  // Of all the table's rows.
};

struct ValueDistribution {
  List<CommonValue> common;  // By value.
  double common_share = 0;   // Of all those together.
  // Ascending. Between each two lie equally many of the rows whose value is neither NULL nor common.
  List<ValuePoint> bounds;
  std::string_view alphabet;  // The bytes in which neighbouring bounds of text differ, ascending.
};

struct ColumnStatistics {
  std::optional<double> distinct;
  std::optional<double> nulls;
  // Numbers as they are, dates in days and timestamps in microseconds.
  std::optional<double> min;
  std::optional<double> max;
  double width = 0;  // The average bytes of a value that is not NULL, or 0 if that is not known.
  const ValueDistribution* distribution = nullptr;
};

// The two kinds of type whose values a ValuePoint can stand for.
inline bool has_text_points(Type type) {
  return type.is(TypeId::Varchar) || type.is(TypeId::Uuid) || type.is(TypeId::Enum);
}
inline bool has_number_points(Type type) {
  return type.is_number() || type.has_date() || type.is(TypeId::TimestampTz) || type.is(TypeId::Time) ||
         type.is(TypeId::Boolean);
}

}  // namespace tufa::core
