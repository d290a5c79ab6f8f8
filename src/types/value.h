#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace tufa::core {

__extension__ using Int128 = __int128;

struct Interval {
  int32_t months;
  int32_t days;
  int64_t micros;

  bool operator==(const Interval&) const = default;
};

// A constant that is never NULL. Text and lists point into an arena.
struct Value {
  enum class Kind : uint8_t { Exact, Floating, Text, Boolean, Date, Time, Timestamp, Interval, Many };

  Kind kind = Kind::Exact;
  uint8_t scale = 0;
  bool has_point = false;  // Written as 5. or 5.0 and so a DECIMAL, whatever its value.
  union {
    Int128 exact = 0;  // Unscaled. Also a truth value, days since 1970, or microseconds.
    double floating;
    std::string_view text;
    Interval interval;
    List<Value> items;
  };

  Value() : exact(0) {}
  static Value of(Kind kind, Int128 count) {
    Value value;
    value.kind = kind;
    value.exact = count;
    return value;
  }
  static Value of_integer(Int128 integer) { return of(Kind::Exact, integer); }
  static Value of_decimal(Int128 unscaled, int scale);
  static Value of_boolean(bool truth) { return of(Kind::Boolean, truth ? 1 : 0); }
  static Value of_floating(double number);
  static Value of_text(std::string_view text);
  static Value of_interval(Interval interval);
  static Value of_items(List<Value> items);

  // Exact numbers are rounded; dates and times give their count.
  double to_double() const;
};

Int128 power_of_ten(int exponent);

// The same constant, down to scale and sign of zero.
bool identical(const Value& a, const Value& b);

// Negative, zero or positive. Both have one type, and it is neither an interval nor an array.
int compare(const Value& a, const Value& b);

// The type that a constant has when nothing around it asks for another.
Type natural_type(const Value& value);

// Reads an optionally signed SQL number. One with an exponent, or too long for a DECIMAL, is floating.
std::optional<Value> parse_number(std::string_view text);

// Digits, a date as ISO 8601 writes it, or the text itself: no quotes and no type.
std::string to_string(const Value& value, Type type);

}  // namespace tufa::core
